"""Between a tensor's bits, as `Tensor.bits` has them, and a NumPy array."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

import numpy as np

from ..spec.types import STRING, ElementType

# Made once, since parsing a dtype's name is a good part of a small case's cost under emulation.
_UNSIGNED = {(order, n): np.dtype(f"{order}u{n}") for order in "<>=|" for n in (1, 2, 4, 8)}


def dtype_of(type: ElementType) -> np.dtype:
    if not type.in_numpy:
        importlib.import_module("ml_dtypes")  # which teaches NumPy its names
    return np.dtype(type.dtype)


def array_from_bits(
    type: ElementType, shape: Sequence[int], bits: bytes | Sequence[bytes], dtype: np.dtype
) -> np.ndarray:
    if not isinstance(bits, bytes):
        return np.array([text.decode() for text in bits], object).reshape(shape)
    words = np.frombuffer(bits, _UNSIGNED[">", type.width]).astype(_UNSIGNED["=", type.width])
    if type.packed and dtype.kind == "i":  # a tagged int8, which needs its sign extended
        unused = 8 - type.bits
        words = (words << unused).view(np.int8) >> unused
    return words.view(dtype).reshape(shape)


def bits_from_array(type: ElementType, array: np.ndarray) -> bytes | list[bytes]:
    if type is STRING:
        return [_utf8(text) for text in array.ravel().tolist()]
    words = array.ravel().view(_UNSIGNED[array.dtype.byteorder, type.width])
    if type.packed and not type.format:
        words = words & type.mask  # the unused bits of a sub-byte integer mean nothing
    return words.astype(_UNSIGNED[">", type.width], copy=False).tobytes()


def _utf8(element: object) -> bytes:
    if isinstance(element, bytes):
        return element
    if isinstance(element, str):
        return element.encode(errors="backslashreplace")
    return f"<{element.__class__.__name__}>".encode()
