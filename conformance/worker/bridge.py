"""Between bit patterns, as requests and answers carry them, and an implementation's arrays."""

from __future__ import annotations

import importlib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ..spec.types import STRING, TYPES, ElementType
from .layouts import LAYOUTS, layouts_of

# Made once, since parsing a dtype's name is a good part of a small case's cost under emulation.
_WORDS = {(order, n): np.dtype(f"{order}u{n}") for order in "<>=|" for n in (1, 2, 4, 8)}


def dtype_of(type: ElementType) -> np.dtype[Any]:
    if not type.in_numpy:
        importlib.import_module("ml_dtypes")  # which teaches NumPy its names
    return np.dtype(type.dtype)


def array_from_bits(type: ElementType, shape: Any, bits: Any, dtype: np.dtype[Any]) -> Any:
    if type is STRING:
        return np.array([text.decode() for text in bits], object).reshape(shape)
    words = np.frombuffer(bits, _WORDS[">", type.width]).astype(_WORDS["=", type.width])
    if type.packed and dtype.kind == "i":
        words = (words << 8 - type.bits).view(np.int8) >> 8 - type.bits
    return words.view(dtype).reshape(shape)


def bits_from_array(type: ElementType, array: Any) -> Any:
    if type is STRING:
        return [text.encode() if isinstance(text, str) else text for text in array.ravel().tolist()]
    words = array.ravel().view(_WORDS[array.dtype.byteorder, type.width])
    words = words.astype(_WORDS[">", type.width])
    if type.packed and not type.format:
        words &= type.mask  # the unused bits of a sub-byte integer mean nothing
    return words.tobytes()


class Bridge:
    def __init__(self, types: Collection[str], dtypes: Mapping[str, Any]) -> None:
        self.dtypes = {
            name: np.dtype(dtypes[name]) if name in dtypes else dtype_of(type)
            for name, type in TYPES.items()
            if type.in_numpy or name in types
        }
        # An implementation that has no dtype for a narrow type returns its values as float32.
        self.widened = {n for n, dtype in self.dtypes.items() if dtype == "f4" and n != "FLOAT"}
        self._types = {
            (dtype, dtype.names): TYPES[name]
            for name, dtype in self.dtypes.items()
            if name not in self.widened
        }

    def array(self, described: Mapping[str, Any]) -> Any:
        name = described["type"]
        array = array_from_bits(
            TYPES[name], described["shape"], described["bits"], self.dtypes[name]
        )
        return LAYOUTS[described["layout"]](array)

    def describe(self, array: Any) -> dict[str, Any]:
        array = np.asarray(array)
        dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
        type = STRING if dtype.kind in "US" else self._types.get((dtype, dtype.names))
        if type is None:
            return {"type": str(dtype), "shape": list(array.shape), "bits": b""}
        return {"type": type.name, "shape": list(array.shape), "bits": bits_from_array(type, array)}

    def prove(self) -> None:
        """Check by value, so that a broken harness neither looks like a fault nor cancels one."""
        for name, dtype in self.dtypes.items():
            type = TYPES[name]
            if type is STRING or name in self.widened:
                continue
            # A tagged integer has no value but its bits.
            layout = None if dtype.names else type.format
            one = layout.bias << layout.mantissa if layout else 1
            bits = one.to_bytes(type.width, "big") + bytes(type.width * (type.lanes - 1))
            # NumPy reads its own types in any layout; ml_dtypes' swapping is under test.
            for layout_name in layouts_of(type) if type.in_numpy else ["c"]:
                array = self.array(
                    {"type": name, "shape": [1], "bits": bits, "layout": layout_name}
                )
                if array.tolist() != [1] or self.describe(array)["bits"] != bits:
                    raise RuntimeError(
                        f"the bridge to arrays is broken: the {name} pattern of 1 "
                        f"reads as {array.tolist()} with dtype {dtype}"
                    )
