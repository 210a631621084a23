"""Writing files without losing any."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import CannotRun

PACKAGE_FOLDER = Path(__file__).parents[1]
VENDORED = not __name__.startswith("onnx_conformance.")


def write(path: Path | str, content: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    path = Path(path)
    try:
        if is_special(path):  # renaming would destroy it
            path.write_bytes(content)
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{final.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                if final.exists():
                    shutil.copymode(final, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from error


def write_all(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Fill a folder that has nothing to lose."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def is_special(path: Path) -> bool:
    """Whether it is a device, a pipe or a folder."""
    return os.path.exists(path) and not os.path.isfile(path)


def require_replaceable(path: Path | str, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Output may replace only an empty file or one of its own kind."""
    path = Path(path)
    if os.path.isdir(path):
        raise CannotRun(f"Cannot write {path}: it is a folder.")
    if os.path.isfile(path) and path.stat().st_size and not is_of_kind(path):
        raise CannotRun(f"{path} is not {kind}, and would be lost. Delete it, or choose another.")
