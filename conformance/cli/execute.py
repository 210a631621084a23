"""Run a Python command inside a target.

examples:
  onnx-conformance exec --target s390x -- python -m pytest -n2
  onnx-conformance exec --target s390x --with onnx==1.19.1 -- python script.py"""

from __future__ import annotations

import argparse
import shlex
import subprocess

from ..common.programs import IN_GUEST, this_program
from ..errors import CannotRun
from ..runner.settings import DEFAULTS
from ..targets.environments import prepare
from .guests import python_arguments, variables_for_guests
from .studies import add_settings

SIGNALLED = 128  # a shell's status for a death by signal is this plus its number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, "target", "with", "without", "stack")


def main(options: argparse.Namespace) -> int:
    settings = DEFAULTS.given(vars(options))
    if len(settings.target) != 1:
        raise CannotRun("exec runs in one place, so give one --target.")
    arguments = python_arguments(options.rest)
    [environment] = prepare(
        settings.target,
        settings.requirement,
        settings.stack,
        without=settings.without,
        control=False,
        pytest=True,
    )
    is_prepared = bool(environment.versions) or settings.stack == "debian"
    with variables_for_guests(with_package=is_prepared) as variables:
        variables[IN_GUEST] = shlex.join([*this_program(), "exec", *settings.arguments(), "--"])
        status = subprocess.call([*environment.command, *arguments], env=variables)
    return status if status >= 0 else SIGNALLED - status
