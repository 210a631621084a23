"""Run the suite, and say where conversions diverge.

examples:
  onnx-conformance run
  onnx-conformance run --target s390x --target i386 --with onnx==1.19.1
  onnx-conformance run --target s390x --with ../onnx
  onnx-conformance run --python "ssh ibm-z python3" --report z.json
  onnx-conformance run --impl my_package.adapter:adapter -- -k golden -v

Arguments after -- go to pytest."""

from __future__ import annotations

import argparse
from contextlib import suppress

from ..errors import CannotRun
from ..runner.preparing import check_and_build, void_report
from ..runner.settings import DEFAULTS, OPTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option in OPTIONS:
        parser.add_argument(f"--{option.name}", dest=option.setting, **option.for_argparse)


def void_report_in(arguments: list[str]) -> None:
    """For arguments that cannot be parsed as a whole."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--report", nargs="?")
    parser.add_argument("--baseline", nargs="?")
    options, _ = parser.parse_known_args(arguments)
    with suppress(CannotRun):
        void_report(options.report, options.baseline, "The command line was not understood.")


def main(options: argparse.Namespace) -> int:
    from .pytest_driver import run_pytest  # the other commands start faster without pytest

    void_report(options.report, options.baseline)
    try:
        return run_pytest(check_and_build(DEFAULTS.given(vars(options))), options.rest)
    except CannotRun as error:
        void_report(options.report, options.baseline, str(error))
        raise
