"""Look for damage in models and tensor files, and repair one whose bytes are swapped.

examples:
  onnx-conformance inspect model.onnx models/
  onnx-conformance inspect model.onnx --against good.onnx
  onnx-conformance inspect model.onnx --repair repaired.onnx
  onnx-conformance inspect model.onnx --repair repaired.onnx --swap '*'
  onnx-conformance inspect model.onnx --target s390x --impl onnxruntime --stack debian"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..common.wording import some
from ..errors import CannotRun
from ..inspecting.repairing import repair
from ..inspecting.study import Inspection, examine_one, inspect_all, inspect_one
from ..inspecting.swapping import check_room
from ..reports.studies import Reason, Study
from .studies import add_settings, conduct

_READERS = ("target", "impl", "with", "stack", "python")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a file or a folder")
    parser.add_argument("--against", type=Path, metavar="OTHER", help="a good copy to compare with")
    parser.add_argument("--repair", type=Path, metavar="OUT", help="write a repaired copy here")
    parser.add_argument(
        "--swap",
        action="append",
        default=[],
        metavar="NAME",
        help="with --repair: you know that these tensors are swapped; * is a wildcard",
    )
    add_settings(parser, *_READERS, "report")


def main(options: argparse.Namespace) -> int:
    return conduct(lambda: _study(options), options.report)


def _study(options: argparse.Namespace) -> Study:
    inspection = _inspect(options)
    results, conclusion = inspection.results, inspection.conclusion
    if options.target or options.impl or options.requirement or options.python or options.stack:
        # Only here, since the runner takes longer to import than a model to inspect.
        from ..inspecting.reading import read_by
        from ..runner.settings import DEFAULTS

        read, summary = read_by(DEFAULTS.given(vars(options)), inspection.files())
        results.extend(read)
        is_misread = read.with_reason(Reason.MISREAD)
        conclusion = (
            f"is misread: {summary}; it {conclusion}" if is_misread else f"{conclusion}; {summary}"
        )
    subject = some([str(path) for path in options.paths], "path")
    return Study(
        "inspect", subject, conclusion, results.observations, inspection.errors, results.same
    )


def _inspect(options: argparse.Namespace) -> Inspection:
    if options.swap and not options.repair:
        raise CannotRun("--swap goes with --repair OUT, which names the copy to write.")
    [path, *others] = options.paths
    if others or path.is_dir():
        if options.against or options.repair:
            raise CannotRun("--against and --repair take one file, and not several or a folder.")
        return inspect_all(options.paths)
    examination = examine_one(path, options.against)
    if not options.repair:
        return inspect_one(examination)
    check_room(examination.file, options.repair)
    results, conclusion = repair(examination, options.swap, options.repair)
    return Inspection(results, opened={options.repair: ""}, conclusion=conclusion)
