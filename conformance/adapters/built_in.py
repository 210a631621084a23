"""The implementations whose adapters ship with the suite."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import CannotRun


class BuiltIn(NamedTuple):
    module: str  # in this package
    oldest: tuple[int, int]  # the first release that the adapter is known to call rightly
    also_needs: tuple[str, ...] = ()  # packages that some release imports without declaring


BUILT_IN = {
    "onnx": BuiltIn(module="onnx", oldest=(1, 12)),
    "onnx-ir": BuiltIn(module="onnx_ir", oldest=(1, 0), also_needs=("packaging",)),
    "onnxruntime": BuiltIn(module="onnxruntime", oldest=(1, 21)),
}


def supported_release(name: str, version: str) -> tuple[int, ...]:
    """The major and minor number. A worker may lack `packaging`, so they are read here."""
    release = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    major, minor = BUILT_IN[name].oldest
    if release < (major, minor):
        raise CannotRun(f"{name} {version} is not supported: the adapter needs {major}.{minor}")
    return release
