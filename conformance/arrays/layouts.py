"""The same elements, laid out in memory in each way that users really pass them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np

from ..spec.types import STRING, ElementType

Layout = Literal[
    "c", "fortran", "transposed", "sliced", "reversed", "broadcast", "read-only", "unaligned",
    "swapped", "high-bits", "unicode", "bytes", "fixed-bytes", "scalar", "list",
]  # fmt: skip


def fortran(array: np.ndarray) -> np.ndarray:
    return array.copy(order="F")


def transposed(array: np.ndarray) -> np.ndarray:
    """With the first axis last in memory."""
    if array.ndim == 0:
        return array.copy()
    return np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0)


def sliced(array: np.ndarray) -> np.ndarray:
    wider = np.zeros((*array.shape, 2), array.dtype)
    wider[..., 1] = array
    return wider[..., 1]


def reverse(array: np.ndarray) -> np.ndarray:
    """With a negative stride on every axis."""
    if array.ndim == 0:
        return array.copy()
    return np.flip(np.flip(array).copy())


def broadcast(array: np.ndarray) -> np.ndarray:
    """Only for an array that repeats along its first axis."""
    return np.broadcast_to(array[:1] if array.ndim else array, array.shape)


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def unaligned(array: np.ndarray) -> np.ndarray:
    return np.ndarray(array.shape, array.dtype, bytearray(b"\0" + array.tobytes()), offset=1)


def swapped(array: np.ndarray) -> np.ndarray:
    """The other byte order. Swapped as integers, since a dtype's own swap is under test."""
    width = array.itemsize // 2 if array.dtype.kind == "c" else array.itemsize
    words = array.reshape(-1).view(f"u{width}").byteswap()
    return words.view(array.dtype.newbyteorder()).reshape(array.shape)


def high_bits(array: np.ndarray) -> np.ndarray:
    """Negative sub-byte integers as a view of int8 has them, with the unused bits set."""
    return array.astype(np.int8).view(array.dtype)


def unicode(array: np.ndarray) -> np.ndarray:
    return array.astype(str)


def encoded(array: np.ndarray) -> np.ndarray:
    return np.array([text.encode() for text in array.flat], object).reshape(array.shape)


def fixed_bytes(array: np.ndarray) -> np.ndarray:
    return encoded(array).astype(bytes)


def scalar(array: np.ndarray) -> object:
    return array[()]


def as_list(array: np.ndarray) -> object:
    return array.reshape(-1).tolist()


LAYOUTS: dict[Layout, Callable[[np.ndarray], object]] = {
    "c": np.asarray,
    "fortran": fortran,
    "transposed": transposed,
    "sliced": sliced,
    "reversed": reverse,
    "broadcast": broadcast,
    "read-only": read_only,
    "unaligned": unaligned,
    "swapped": swapped,
    "high-bits": high_bits,
    "unicode": unicode,
    "bytes": encoded,
    "fixed-bytes": fixed_bytes,
    "scalar": scalar,
    "list": as_list,
}


def layouts_of(type: ElementType) -> list[Layout]:
    """Those that every conversion is given. The others are for the rules that name them."""
    layouts: list[Layout] = [
        "c", "fortran", "transposed", "sliced", "reversed", "broadcast", "read-only",
    ]  # fmt: skip
    if type.width > 1:
        layouts += ["unaligned", "swapped"]
    if type.packed and type.kind == "int":
        layouts += ["high-bits"]
    if type is STRING:
        layouts += ["unicode", "bytes"]
    return layouts
