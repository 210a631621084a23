"""Tensors that several rules need."""

from __future__ import annotations

import zlib
from dataclasses import replace

import numpy as np

from .. import golden
from ..spec.messages import Form
from ..spec.sparse import Sparse, per_axis, scatter
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import INT64, STRING, ElementType
from ..spec.values import from_values


def six_elements(type: ElementType) -> Tensor:
    """A flat tensor of varied elements, for a rule that makes its own input."""
    [vector] = [vector for vector in golden.load(type) if vector.name == "rank-2"]
    return vector.tensor.window(0, 6)


def sibling(tensor: Tensor) -> Tensor:
    """Other elements in the same shape, so that two tensors of one case cannot be mixed up."""
    if tensor.type is STRING:
        return tensor.with_words(np.array([text + b"'" for text in tensor.strings], object))
    all_bits = tensor.words.dtype.type(tensor.type.mask)
    return tensor.with_words(tensor.words ^ all_bits)


def scattered(tensor: Tensor) -> dict[str, Sparse]:
    """The tensor's elements, spread over a shape that is not square, in both forms of index."""
    flat = scatter(tensor)
    rows = from_values(INT64, per_axis(flat.flat_indices(), flat.dims))
    return {"flat": flat, "per-axis": replace(flat, indices=rows)}


def checksum(tensor: Tensor) -> int:
    """32 bits that vary with the tensor, for a rule that needs a number and no elements."""
    return zlib.crc32(to_raw(tensor))


def through_host_floats(type: ElementType, form: Form) -> bool:
    """Whether a NaN passes through a host float in this form, and so may change."""
    return form == "typed" and type.in_host_floats
