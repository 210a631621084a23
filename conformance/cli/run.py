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
import os
from contextlib import ExitStack

from ..errors import CannotRun
from ..runner.preparing import check_and_build, void_report
from ..runner.settings import DEFAULTS, OPTIONS
from ..runner.subjects import launch, workers_for
from .studies import add_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, *(option.name for option in OPTIONS))


def main(options: argparse.Namespace) -> int:
    void_report(options.report, options.baseline)
    try:
        preparation = check_and_build(DEFAULTS.given(vars(options)))
        workers = workers_for(preparation.settings)
        with ExitStack() as cleanup:
            launched = launch(preparation, [os.getcwd()], cleanup, workers)
            from .pytest_driver import run_pytest  # only now, so that guests start meanwhile

            return run_pytest(preparation, launched, options.rest)
    except CannotRun as error:
        void_report(options.report, options.baseline, str(error))
        raise
