"""The ways in which an array goes into a runtime. The model passes its input `x` on as `y`."""

from __future__ import annotations

from typing import Protocol

from ..arrays.array import Array
from .call import Call
from .operation import ModelProto, operation


@operation("runtime.input.feed", checks_stored_bytes=False)
class Feed(Protocol):
    """Run the model with the array as it is, and return the output."""

    def __call__(self, *, model: ModelProto, array: Array) -> Call[Array]: ...


@operation("runtime.input.ortvalue", builds_on=("runtime.input.feed",), checks_stored_bytes=False)
class FeedValue(Protocol):
    """Run the model with the runtime's own kind of value, made from the array."""

    def __call__(self, *, model: ModelProto, array: Array) -> Call[Array]: ...


@operation("runtime.input.dlpack", checks_stored_bytes=False)
class FeedDlpack(Protocol):
    """Run the model with a value that is taken from the array through DLPack."""

    def __call__(self, *, model: ModelProto, array: Array) -> Call[Array]: ...


@operation("runtime.input.update_inplace", checks_stored_bytes=False)
class UpdateInPlace(Protocol):
    """Make a value on a buffer of zeros with `guard` on both sides, update it from the array, and
    run the model with it. Return the `output`, and both `guards` as they are afterwards.
    """

    def __call__(
        self, *, model: ModelProto, array: Array, guard: bytes
    ) -> Call[dict[str, object]]: ...


@operation("runtime.input.binding", builds_on=("runtime.input.feed",), checks_stored_bytes=False)
class Bind(Protocol):
    """Bind the array as the input, and as the output a buffer with `guard` on both sides. Return
    the `output`, and both `guards` as they are afterwards.
    """

    def __call__(
        self, *, model: ModelProto, array: Array, data_type: int, guard: bytes
    ) -> Call[dict[str, object]]: ...
