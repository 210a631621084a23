"""What a Python adapter provides. It need not import this: any object of this shape will do."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Protocol


class Adapter(Protocol):
    """Two more attributes are optional.

    `lacks` maps an operation to those of `types` that it does not take. `dtypes` maps a type to
    the NumPy dtype that carries it, where that is not NumPy's or ml_dtypes' own.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def types(self) -> Collection[str]:
        """ONNX type names, such as "FLOAT"."""

    @property
    def operations(self) -> Mapping[str, Callable[..., object]]:
        """A function for each operation id. docs/operations.md has their signatures."""
