"""Say whether a model or a tensor file is sound, and repair one whose bytes are swapped.

examples:
  onnx-conformance inspect model.onnx
  onnx-conformance inspect model.onnx --against good.onnx
  onnx-conformance inspect model.onnx --repair repaired.onnx
  onnx-conformance inspect model.onnx --target s390x --impl onnxruntime --stack debian"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import CannotRun
from ..inspecting import repairing
from ..inspecting.examining import conclusion, examine
from ..reports.model import Study
from ..spec.decoding import MalformedTensor
from ..tensor_files.opening import open_file
from .studies import add_settings, conduct

_READERS = ("target", "impl", "with", "stack", "python")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--against", type=Path, metavar="OTHER", help="a good copy to compare with")
    parser.add_argument("--repair", type=Path, metavar="OUT", help="write a repaired copy here")
    add_settings(parser, *_READERS, "report")


def main(options: argparse.Namespace) -> int:
    return conduct(lambda: _study(options), options.report)


def _study(options: argparse.Namespace) -> Study:
    file = open_file(options.file)
    good = open_file(options.against) if options.against else None
    if options.repair:
        repairing.check_room(file, options.repair)
    try:
        examination = examine(file, good)
    except MalformedTensor as error:  # those of the file itself are observations
        raise CannotRun(f"{options.against} is no good copy, since of a tensor {error}.") from None
    observations = examination.observations
    conclusions = [conclusion(examination)]
    if options.target or options.impl or options.requirement or options.python or options.stack:
        # Only here, since the runner takes longer to import than a model to inspect.
        from ..inspecting.reading import read_by
        from ..runner.settings import DEFAULTS

        misread, summary = read_by(DEFAULTS.given(vars(options)), file)
        observations += misread
        conclusions.append(summary)
    if options.repair:
        observations += repairing.repair(examination, options.repair)
    return Study("inspect", str(options.file), "; ".join(conclusions), observations)
