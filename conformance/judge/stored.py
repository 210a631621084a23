"""The expectation about a tensor that a tool may store in any valid way."""

from __future__ import annotations

from collections.abc import Mapping

from ..spec.decoding import payloads
from ..spec.messages import is_sparse
from ..spec.schema import Message
from ..spec.sparse import Sparse, per_axis, without_zeros
from ..spec.tensor import Tensor
from ..spec.types import INT64, TYPES
from ..spec.values import from_values, largest
from .messages import ExternalTensorOf, TensorProtoOf
from .structure import Expected, Fields

_INDEX_TYPES = {type.code: type for type in TYPES.values() if type.kind == "int" and type.in_numpy}


def stored_as(
    value: Tensor | Sparse, message: Message, files: Mapping[str, object], any_nan: bool = False
) -> Expected:
    """The value, in whichever way the message stores it. A sparse one may leave zeros out."""
    if is_sparse(message):
        if isinstance(value, Tensor):
            value = without_zeros(value)
        elif message["values"].get("dims") != [value.values.size]:
            value = without_zeros(value.dense())
        indices = message.get("indices", {})
        where = value.flat_indices()
        if len(indices.get("dims", [])) == 2:
            where = per_axis(where, value.dims)
        index_type = _INDEX_TYPES.get(indices.get("data_type"), INT64)
        if where.max(initial=0) > largest(index_type):
            index_type = INT64
        return Fields(
            values=stored_as(value.values, message["values"], files, any_nan),
            indices=stored_as(from_values(index_type, where), indices, files),
            dims=list(value.dims),
        )
    tensor = value.dense() if isinstance(value, Sparse) else value
    if "external_data" in payloads(message):
        return ExternalTensorOf(tensor, any_nan, files=files)
    return TensorProtoOf(tensor, any_nan)
