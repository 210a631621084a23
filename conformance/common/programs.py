"""How the user's shell starts a program of this environment, which need not be activated."""

from __future__ import annotations

import shutil
import sys
import sysconfig
from functools import cache
from pathlib import Path

IN_GUEST = "ONNX_CONFORMANCE_EXEC"  # a variable with the `exec` command that leads to this guest


@cache
def program(script: str, module: str) -> tuple[str, ...]:
    """By its name if that finds this environment's own, and else through the interpreter."""
    found = shutil.which(script)
    if found and Path(found).resolve().parent == Path(sysconfig.get_path("scripts")).resolve():
        return (script,)
    python = Path(sys.executable)
    if python.is_relative_to(Path.cwd()) and python.parent != Path.cwd():
        python = python.relative_to(Path.cwd())
    return python.as_posix(), "-m", module


def this_program() -> tuple[str, ...]:
    return program("onnx-conformance", "onnx_conformance")
