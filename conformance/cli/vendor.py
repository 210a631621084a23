"""Copy the suite into another project, or check such a copy for drift.

examples:
  onnx-conformance vendor tests/onnx_bytes
  onnx-conformance vendor tests/onnx_bytes --check
  onnx-conformance vendor third_party/onnx_vectors --vectors-only"""

from __future__ import annotations

import argparse
import hashlib
import importlib.metadata
import json
from pathlib import Path

from .. import __version__
from ..common import files
from ..errors import CannotRun
from . import package
from .console import show

STAMP = "VENDORED.json"
FORMAT = 1
# pytest loads the conftest.py of a test* folder below an argument at start-up, so the options work;
# and as a package, it cannot take the place of the project's own `conftest` module.
PACKAGE = "test_onnx_conformance"
CONFTEST = b"from .plugin.hooks import pytest_addoption, pytest_configure  # noqa: F401\n"
# What pytest cannot reach in a copy.
LEFT_OUT = (
    "__main__.py",
    "autoload.py",
    "built_onnx.py",
    "cli/",
    "common/stopping.py",
    "common/variables.py",
    "comparing/",
    "golden/models.py",
    "golden/recipes.py",
    "golden/writing.py",
    "inspecting/",
    "renderings/",
    "suite/conftest.py",
    "tensor_files/",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--check", action="store_true", help="change nothing; exit 1 if the copy has drifted"
    )
    parser.add_argument(
        "--vectors-only", action="store_true", help="just the JSON vectors, for other languages"
    )


def _contents(vectors_only: bool) -> dict[str, bytes]:
    contents = {}
    for name, content in package.contents().items():
        if not vectors_only and not name.startswith(LEFT_OUT):
            contents[f"{PACKAGE}/{name}"] = content
        elif vectors_only and name.startswith("golden/") and name.endswith(".json"):
            contents[name.removeprefix("golden/")] = content
    if not vectors_only:
        contents[f"{PACKAGE}/conftest.py"] = CONFTEST
    # In a clone, the first that is found may be an egg-info folder, which has none.
    installed = importlib.metadata.distributions(name="onnx-conformance")
    licence = next(filter(None, (each.read_text("licenses/LICENSE") for each in installed)), None)
    assert licence, "the installed package has no licence file"
    return contents | {"LICENSE": licence.encode(), ".gitattributes": b"* text eol=lf\n"}


def _digest(content: bytes) -> str:
    """Blind to line ends, which a checkout may have converted."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _stamp(folder: Path) -> tuple[dict[str, str], bool]:
    """The checksums of the copy as it was made, and whether it is the vectors alone."""
    try:
        stamp = json.loads((folder / STAMP).read_bytes())
        if stamp["format"] != FORMAT:
            raise ValueError(f"it has format {stamp['format']}, so upgrade onnx-conformance")
        checksums = dict(stamp["sha256"])
        for name in checksums:
            if folder.resolve() not in (folder / name).resolve().parents:
                raise ValueError(f"{name} is outside the folder")
        return checksums, bool(stamp["vectors_only"])
    except (ValueError, KeyError, TypeError) as error:
        raise CannotRun(f"Cannot use {folder / STAMP}: {error}") from error


def _drift(folder: Path, stamped: dict[str, str], wanted: dict[str, str]) -> dict[str, str]:
    """How each file differs from this release: it is added, edited, outdated or missing."""
    drift = {}
    for name in stamped | wanted:
        path = folder / name
        found = _digest(path.read_bytes()) if path.exists() else None
        if found == wanted.get(name):
            continue
        if found is None:
            drift[name] = "missing"
        else:
            drift[name] = "outdated" if found == stamped.get(name) else "edited"
    # The user's own files belong at the top. One further in could change what the suite does.
    for inner in (PACKAGE, "vectors"):
        for path in sorted((folder / inner).rglob("*")):
            name = path.relative_to(folder).as_posix()
            litter = any(part == "__pycache__" or part[0] == "." for part in Path(name).parts)
            if path.is_file() and not litter and name not in stamped and name not in wanted:
                drift[name] = "added"
    return drift


def main(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    stamped: dict[str, str] = {}
    vectors_only = options.vectors_only
    if (folder / STAMP).exists():
        stamped, vectors_only = _stamp(folder)
        if options.vectors_only and not vectors_only:
            raise CannotRun(f"{folder} has the whole suite. Use another folder for --vectors-only.")
    elif options.check or (folder.exists() and any(folder.iterdir())):
        raise CannotRun(
            f"{folder} is not a vendored copy: it has no {STAMP}. Use a new or empty folder."
        )
    contents = _contents(vectors_only)
    wanted = {name: _digest(content) for name, content in contents.items()}
    drift = _drift(folder, stamped, wanted)
    if options.check:
        for name, how in drift.items():
            show(f"{how}: {folder / name}")
        show(f"{folder} {'differs from' if drift else 'matches'} onnx-conformance {__version__}.")
        return 1 if drift else 0
    if theirs := [name for name, how in drift.items() if how in ("edited", "added")]:
        raise CannotRun(
            f"Nothing was changed. Restore or delete these edited files: {', '.join(theirs)}"
        )
    if not stamped:
        _write_stamp(folder, {}, vectors_only)  # so that an interrupted first copy can be finished
    for name in drift:
        if name in contents:
            files.write(folder / name, contents[name])
        else:
            (folder / name).unlink()
    _write_stamp(folder, wanted, vectors_only)
    show(f"{folder} has onnx-conformance {__version__}; {len(drift)} files changed.")
    return 0


def _write_stamp(folder: Path, checksums: dict[str, str], vectors_only: bool) -> None:
    stamp = {
        "format": FORMAT,
        "version": __version__,
        "vectors_only": vectors_only,
        "sha256": checksums,
    }
    files.write(folder / STAMP, (json.dumps(stamp, indent=2, sort_keys=True) + "\n").encode())
