"""Operations on sparse tensors, sequences, maps and optionals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from ..arrays.array import Array
from .call import Call
from .operation import (
    MapProto,
    ModelProto,
    OptionalProto,
    SequenceProto,
    SparseTensorProto,
    Value,
    operation,
)


@operation("sparse.write", builds_on=("from_array",))
class WriteSparse(Protocol):
    """Store a sparse tensor."""

    def __call__(
        self, *, values: Array, indices: Array, dims: Sequence[int]
    ) -> Call[SparseTensorProto]: ...


@operation("sparse.read", builds_on=("to_array.raw", "to_array.typed"))
class ReadSparse(Protocol):
    """Return the model's one output: as a dense array, or as a list of values, indices and dims."""

    def __call__(self, *, model: ModelProto) -> Call[Array | list[object]]: ...


@operation("sequence.write", builds_on=("from_array",))
class WriteSequence(Protocol):
    """Store a list."""

    def __call__(self, *, value: Value) -> Call[SequenceProto]: ...


@operation("sequence.read", builds_on=("to_array.raw", "to_array.typed"))
class ReadSequence(Protocol):
    """Read a sequence."""

    def __call__(self, *, message: SequenceProto) -> Call[Value]: ...


@operation("sequence.sparse", builds_on=("to_array.raw", "to_array.typed"))
class ReadSparseSequence(Protocol):
    """Read a sequence of sparse tensors as dense arrays."""

    def __call__(self, *, message: SequenceProto) -> Call[list[Array]]: ...


@operation("map.write", builds_on=("from_array",))
class WriteMap(Protocol):
    """Store a map. Its `keys` are an array or a list."""

    def __call__(self, *, value: Value) -> Call[MapProto]: ...


@operation("map.read", builds_on=("to_array.raw", "to_array.typed"))
class ReadMap(Protocol):
    """Read a map. Its `keys` are a list."""

    def __call__(self, *, message: MapProto) -> Call[Value]: ...


@operation("optional.write", builds_on=("from_array",))
class WriteOptional(Protocol):
    """Store an optional, of this `OptionalProto.DataType` if one is given."""

    def __call__(self, *, value: Value, elem_type: int | None = None) -> Call[OptionalProto]: ...


@operation("optional.read", builds_on=("to_array.raw", "to_array.typed"))
class ReadOptional(Protocol):
    """Read an optional."""

    def __call__(self, *, message: OptionalProto) -> Call[Value]: ...
