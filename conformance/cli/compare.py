"""Run a Python command on each target and on a control, and say what differs.

examples:
  onnx-conformance compare --target s390x -- python -m pytest tests
  onnx-conformance compare --target s390x --with ./project -- python export.py {out}/model.onnx
  onnx-conformance compare --target s390x --atol 1e-3 --ignore '*.log' -- python predict.py {out}

{out} becomes an empty folder of each target's own, and what is written there is compared."""

from __future__ import annotations

import argparse
import math

from ..comparing.attempts import UserCommand
from ..comparing.folders import CurrentFolder
from ..comparing.study import compare
from ..errors import CannotRun
from ..reports.studies import Study
from ..runner.settings import DEFAULTS
from ..tensor_files.differences import ToleranceFor
from ..tensor_files.tolerance import Tolerance, usual_tolerance
from .guests import python_arguments, variables_for_guests
from .studies import add_settings, conduct

_NUMPY_DEFAULTS = {"rtol": 1e-5, "atol": 1e-8}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, "target", "with", "without", "stack", "report")
    for name, kind in (("rtol", "relative"), ("atol", "absolute")):
        help = f"the {kind} tolerance for floats, as in numpy.isclose"
        parser.add_argument(f"--{name}", type=float, metavar=name[0].upper(), help=help)
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave these files of {out} unchecked, such as '*.log'",
    )


def main(options: argparse.Namespace) -> int:
    def study() -> Study:
        settings = DEFAULTS.given(vars(options))
        if not set(settings.target) - {"native"}:
            raise CannotRun("compare needs a target other than native, such as --target s390x.")
        arguments, tolerance_for = python_arguments(options.rest), _tolerance(options)
        folder = CurrentFolder()
        with variables_for_guests(with_package=True) as variables:
            command = UserCommand(arguments, variables, folder)
            return compare(settings, command, tolerance_for, options.ignore)

    return conduct(study, options.report)


def _tolerance(options: argparse.Namespace) -> ToleranceFor:
    given = {name: v for name in _NUMPY_DEFAULTS if (v := getattr(options, name)) is not None}
    for name, value in given.items():
        if not 0 <= value < math.inf:
            raise CannotRun(f"--{name} must be a finite number of 0 or more, not {value}.")
    if not given:
        return usual_tolerance
    return lambda type, values: Tolerance(**_NUMPY_DEFAULTS | given)
