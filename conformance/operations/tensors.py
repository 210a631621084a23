"""Operations on single tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from ..arrays.array import Array
from .call import Call
from .operation import (
    TensorProto,
    operation,
)


@operation("from_array")
class FromArray(Protocol):
    """Store an array under this name."""

    def __call__(self, *, array: Array, name: str) -> Call[TensorProto]: ...


@operation("from_array.malformed", checks_stored_bytes=False)
class FromZeros(Protocol):
    """Store an array of two zeros with this dtype, which must be refused."""

    def __call__(self, *, dtype: str) -> Call[TensorProto]: ...


@operation("make_tensor.typed")
class MakeTypedFromList(Protocol):
    """Store values in the typed field. They arrive as a flat list."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: Array
    ) -> Call[TensorProto]: ...


@operation("make_tensor.typed.array", builds_on=("make_tensor.typed",))
class MakeTypedFromArray(Protocol):
    """Store an array of the tensor's own type in the typed field."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: Array
    ) -> Call[TensorProto]: ...


@operation("make_tensor.raw_bytes")
class MakeRawFromBytes(Protocol):
    """Store little-endian bytes as `raw_data`."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: bytes
    ) -> Call[TensorProto]: ...


@operation("make_tensor.raw_strings", checks_stored_bytes=False)
class MakeRawStrings(Protocol):
    """Store bytes as the `raw_data` of a STRING tensor, which must be refused."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: bytes
    ) -> Call[TensorProto]: ...


@operation("make_tensor.raw_array")
class MakeRawFromArray(Protocol):
    """Store an array as `raw_data`."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: Array
    ) -> Call[TensorProto]: ...


@operation(
    "round_trip",
    builds_on=("from_array", "to_array.raw", "to_array.typed"),
    checks_stored_bytes=False,
)
class RoundTrip(Protocol):
    """Store an array and read it back."""

    def __call__(self, *, array: Array) -> Call[Array]: ...


@operation("to_array.raw")
class ToArrayRaw(Protocol):
    """Read a tensor that has `raw_data`."""

    def __call__(self, *, message: TensorProto) -> Call[Array]: ...


@operation("to_array.typed")
class ToArrayTyped(Protocol):
    """Read a tensor that has a typed field."""

    def __call__(self, *, message: TensorProto) -> Call[Array]: ...


@operation("to_array.twice", builds_on=("to_array.raw", "to_array.typed"))
class ToArrayTwice(Protocol):
    """Read a tensor twice. Return the `message` after the first read, and the `second` array."""

    def __call__(self, *, message: TensorProto) -> Call[dict[str, object]]: ...


@operation("to_bytes")
class ToBytes(Protocol):
    """Return the tensor's elements as `raw_data` would hold them."""

    def __call__(self, *, message: TensorProto) -> Call[bytes]: ...


@operation("type_map", checks_stored_bytes=False)
class TypeMap(Protocol):
    """Return the name of the type's `dtype`, the `data_type` of that dtype, the name of the
    typed `field`, and the number of that field's `storage` type.
    """

    def __call__(self, *, data_type: int) -> Call[dict[str, object]]: ...


@operation("cast.make_tensor")
class MakeTypedByCast(Protocol):
    """Cast a float32 or float64 array, and store it in the typed field."""

    def __call__(
        self, *, name: str, data_type: int, dims: Sequence[int], values: Array
    ) -> Call[TensorProto]: ...


@operation("cast.saturate", checks_stored_bytes=False)
class SaturateCast(Protocol):
    """Cast an array with saturation."""

    def __call__(self, *, array: Array, data_type: int) -> Call[Array]: ...


@operation("cast.e8m0", checks_stored_bytes=False)
class CastToE8M0(Protocol):
    """Cast an array to FLOAT8E8M0."""

    def __call__(
        self, *, array: Array, saturate: bool = True, round_mode: str = "up"
    ) -> Call[Array]: ...
