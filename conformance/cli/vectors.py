"""Check the golden vectors against the spec's codec, write them anew, or write golden models.

examples:
  onnx-conformance vectors check
  onnx-conformance vectors models golden-models
  onnx-conformance exec --target s390x -- python -m onnx_conformance vectors check"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..common import files
from ..errors import CannotRun
from ..golden import models, writing
from ..spec.types import TYPES
from .console import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("check", help="compare the committed vectors with what the codec gives")
    actions.add_parser("write", help="write those that differ")
    actions.add_parser("models", help="write whole models").add_argument("folder", type=Path)


def main(options: argparse.Namespace) -> int:
    if options.action == "models":
        return _write_models(options.folder)
    stale = writing.stale()
    if not stale:
        show(f"The vectors of all {len(TYPES)} types are up to date.")
        return 0
    for path in stale:
        if options.action == "write":
            files.write(path, writing.render(TYPES[path.stem]))
            show(f"wrote {path}")
        else:
            show(f"differs: {path}")
    return 1 if options.action == "check" else 0


def _write_models(folder: Path) -> int:
    if folder.exists() and any(folder.iterdir()):
        raise CannotRun(f"{folder} is not empty. Choose a new folder.")
    files.write_all(folder, models.files())
    show(f"wrote the models of {len(TYPES)} types to {folder}")
    return 0
