"""This package's own files, gathered into one folder however it is installed."""

from __future__ import annotations

from .. import golden
from ..common.files import PACKAGE_FOLDER


def contents() -> dict[str, bytes]:
    """Contents by path in the package. In a checkout, two of its folders lie beside it."""
    folders = {
        "": PACKAGE_FOLDER,
        "golden/": golden.FOLDER.parent,
        "strategies/": golden.FOLDER.parents[1] / "strategies",
    }
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for prefix, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.relative_to(folder).parts
    }
