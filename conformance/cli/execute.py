"""Run a Python command inside a target.

examples:
  onnx-conformance exec --target s390x -- python -m pytest -n2
  onnx-conformance exec --target s390x --with onnx==1.19.1 -- python script.py"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from ..common import files
from ..errors import CannotRun
from ..runner.settings import DEFAULTS, OPTIONS
from ..targets.environments import prepare
from . import package

SIGNALLED = 128  # a shell's status for a death by signal is this plus its number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option in OPTIONS:
        if option.name in ("target", "with", "stack"):
            parser.add_argument(f"--{option.name}", dest=option.setting, **option.for_argparse)


def main(options: argparse.Namespace) -> int:
    settings = DEFAULTS.given(vars(options))
    if len(settings.target) != 1:
        raise CannotRun("exec runs in one place, so give one --target.")
    if options.rest[:1] not in (["python"], ["python3"]):
        raise CannotRun("Give a Python command after --, such as: -- python -m pytest")
    [environment] = prepare(
        settings.target, settings.requirement, settings.stack, control=False, pytest=True
    )
    with tempfile.TemporaryDirectory() as scratch:
        variables = dict(os.environ)
        if environment.versions or settings.stack == "debian":
            # So that users' tests can import the strategies there, and --pyargs finds the suite.
            files.write_all(Path(scratch, "onnx_conformance"), package.contents())
            _append(variables, "PYTHONPATH", os.pathsep, scratch)
            _append(variables, "PYTEST_PLUGINS", ",", "onnx_conformance.autoload")
        status = subprocess.call([*environment.command, *options.rest[1:]], env=variables)
    return status if status >= 0 else SIGNALLED - status


def _append(variables: dict[str, str], name: str, separator: str, value: str) -> None:
    variables[name] = f"{variables[name]}{separator}{value}" if variables.get(name) else value
