"""The command that runs a finding's operation and type again, in the way that this run began."""

from __future__ import annotations

import importlib.metadata
import os
import shlex
from dataclasses import replace
from functools import cache

from ..common.files import PACKAGE_FOLDER, VENDORED
from ..common.programs import IN_GUEST, program, this_program
from ..runner.settings import Settings
from .options import PREFIX


def rerun(settings: Settings) -> str:
    settings = replace(settings, report=None, baseline=None, update_baseline=False)
    way_in = os.environ.get(IN_GUEST)
    if is_installed() and not way_in:
        return shlex.join([*this_program(), "run", *settings.arguments()])
    if way_in:
        return f"{way_in} {shlex.join(['pytest', *_suite(), *settings.arguments(PREFIX)])}"
    return shlex.join([*program("pytest", "pytest"), *_suite(), *settings.arguments(PREFIX)])


@cache
def is_installed() -> bool:
    """A vendored copy and a clone run without that."""
    return not VENDORED and any(importlib.metadata.distributions(name="onnx-conformance"))


@cache
def _suite() -> list[str]:
    """What tells pytest where the suite is."""
    if VENDORED:
        return [os.path.relpath(PACKAGE_FOLDER.parent)]
    if (PACKAGE_FOLDER.parent / "conftest.py").exists():  # a clone
        return [os.path.relpath(PACKAGE_FOLDER / "suite")]
    return ["--pyargs", "onnx_conformance"]
