"""A sparse tensor, as onnx.proto's SparseTensorProto defines it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .messages import Form, tensor_message
from .schema import Message
from .tensor import Tensor, Words
from .types import STRING, ElementType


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

    def flat_indices(self) -> Words:
        indices = self.indices.words.astype(np.int64).reshape(self.indices.shape)
        if indices.ndim == 1:
            return indices
        return np.asarray(np.ravel_multi_index(tuple(indices.T), self.dims))

    def dense(self) -> Tensor:
        type = self.values.type
        absent = b"" if type is STRING else 0
        words = np.full((math.prod(self.dims), type.lanes), absent, self.values.words.dtype)
        words[self.flat_indices()] = self.values.words.reshape(-1, type.lanes)
        return Tensor.from_words(type, self.dims, words)


def per_axis(flat: Words, dims: tuple[int, ...]) -> Words:
    """Flat indices as rows of one index for each axis."""
    return np.stack(np.unravel_index(flat, dims), axis=1)
