"""A sparse tensor, as onnx.proto's SparseTensorProto defines it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .messages import Form, tensor_message
from .schema import Message
from .tensor import Tensor, Words
from .types import INT64, STRING, ElementType
from .values import from_values


def has_zero(type: ElementType) -> bool:
    """Whether the type has a value for an absent element: zero, or the empty string."""
    return type.format is None or type.format.style != "scale"


@dataclass(frozen=True)
class Sparse:
    values: Tensor  # of shape [NNZ]
    indices: Tensor  # of shape [NNZ], or [NNZ, rank]
    dims: tuple[int, ...]

    def message(self, index_form: Form = "raw") -> Message:
        return {
            "values": tensor_message(self.values, name="w"),
            "indices": tensor_message(self.indices, index_form),
            "dims": list(self.dims),
        }

    @property
    def type(self) -> ElementType:
        return self.values.type

    def flat_indices(self) -> Words:
        indices = self.indices.words.astype(np.int64).reshape(self.indices.shape)
        if indices.ndim == 1:
            return indices
        return flattened(indices, self.dims)

    def dense(self) -> Tensor:
        type = self.values.type
        absent = b"" if type is STRING else 0
        words = np.full((math.prod(self.dims), type.lanes), absent, self.values.words.dtype)
        words[self.flat_indices()] = self.values.words.reshape(-1, type.lanes)
        return Tensor.from_words(type, self.dims, words)


def scatter(tensor: Tensor) -> Sparse:
    """The tensor's elements, spread over a shape that is not square."""
    indices = from_values(INT64, np.arange(tensor.size) * 3 + 1)
    return Sparse(tensor.window(0, tensor.size), indices, (3, tensor.size + 4))


def without_zeros(tensor: Tensor) -> Sparse:
    """The sparse tensor that stands for a dense one, with the fewest values."""
    elements = tensor.words.reshape(-1, tensor.type.lanes)
    [present] = np.nonzero((elements != (b"" if tensor.type is STRING else 0)).any(axis=1))
    values = Tensor.from_words(tensor.type, present.shape, elements[present])
    return Sparse(values, from_values(INT64, present), tensor.shape)


def flattened(rows: Words, dims: tuple[int, ...]) -> Words:
    """Rows of one index for each axis, as flat indices."""
    flat = np.zeros(len(rows), np.int64)
    for column, side in zip(rows.T, dims, strict=True):
        flat = flat * side + column
    return flat


def per_axis(flat: Words, dims: tuple[int, ...]) -> Words:
    """Flat indices as rows of one index for each axis."""
    return np.stack(np.unravel_index(flat, dims), axis=1)
