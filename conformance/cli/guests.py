"""What a user's Python command needs to run in a prepared environment."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..common import files
from ..common.variables import appended
from ..errors import CannotRun
from . import package


def python_arguments(command: list[str]) -> list[str]:
    if command[:1] == ["pytest"]:
        return ["-m", *command]
    if command[:1] not in (["python"], ["python3"]):
        raise CannotRun("Give a Python command after --, such as: -- python -m pytest")
    return command[1:]


@contextmanager
def variables_for_guests(with_package: bool) -> Iterator[dict[str, str]]:
    """With this package, users' tests can import the strategies, and --pyargs finds the suite."""
    variables = dict(os.environ)
    if Path("VERSION_NUMBER").is_file() and Path("onnx/__init__.py").is_file():
        # Or the sources of an onnx checkout would hide the built package.
        variables |= {"PYTHONSAFEPATH": "1", "PY_IGNORE_IMPORTMISMATCH": "1"}
        variables = appended(variables, "PYTEST_PLUGINS", ",", "onnx_conformance.built_onnx")
    with tempfile.TemporaryDirectory() as scratch:
        if with_package:
            files.write_all(Path(scratch, "onnx_conformance"), package.contents())
            variables = appended(variables, "PYTHONPATH", os.pathsep, scratch)
            variables = appended(variables, "PYTEST_PLUGINS", ",", "onnx_conformance.autoload")
        yield variables
