"""Check the golden vectors against the spec's codec, or write them anew.

examples:
  onnx-conformance vectors check
  onnx-conformance exec --target s390x -- python -m onnx_conformance vectors check"""

from __future__ import annotations

import argparse

from ..common import files
from ..golden import writing
from ..spec.types import TYPES
from .console import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["check", "write"])


def main(options: argparse.Namespace) -> int:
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
