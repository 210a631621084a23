"""Run a Python command on each target and on a control, and say what differs.

examples:
  onnx-conformance compare --target s390x -- python -m pytest tests
  onnx-conformance compare --target s390x --with ./project -- python export.py {out}/model.onnx

{out} becomes an empty folder of each target's own, and what is written there is compared."""

from __future__ import annotations

import argparse

from ..comparing.study import compare
from ..errors import CannotRun
from ..reports.model import Study
from ..runner.settings import DEFAULTS
from .guests import python_arguments, variables_for_guests
from .studies import add_settings, conduct


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, "target", "with", "without", "stack", "report")


def main(options: argparse.Namespace) -> int:
    def study() -> Study:
        settings = DEFAULTS.given(vars(options))
        if not set(settings.target) - {"native"}:
            raise CannotRun("compare needs a target other than native, such as --target s390x.")
        arguments = python_arguments(options.rest)
        with variables_for_guests(with_package=True) as variables:
            return compare(settings, arguments, variables)

    return conduct(study, options.report)
