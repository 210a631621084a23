"""Between arrays as requests and answers describe them, and an implementation's own."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..arrays.bits import array_from_bits, bits_from_array, dtype_of
from ..arrays.layouts import LAYOUTS, layouts_of
from ..errors import CannotRun
from ..spec.types import STRING, TYPES


class Bridge:
    def __init__(self, types: Collection[str], dtypes: Mapping[str, DTypeLike]) -> None:
        self.dtypes = {
            name: np.dtype(dtypes[name]) if name in dtypes else dtype_of(type)
            for name, type in TYPES.items()
            if type.in_numpy or name in types
        }
        # An implementation that has no dtype for a narrow type returns its values as float32.
        self.widened = {
            name for name, dtype in self.dtypes.items() if dtype == "f4" and name != "FLOAT"
        }
        # Tagged integers equal plain ones, so their tags are part of the key.
        self._types = {
            (dtype, dtype.names): TYPES[name]
            for name, dtype in self.dtypes.items()
            if name not in self.widened
        }

    def build(self, described: Mapping[str, Any]) -> object:
        name = described["type"]
        array = array_from_bits(
            TYPES[name], described["shape"], described["bits"], self.dtypes[name]
        )
        return LAYOUTS[described["layout"]](array)

    def describe(self, value: object) -> dict[str, object]:
        array = np.asarray(value)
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
            format = None if dtype.names else type.format
            one = (format.bias << format.mantissa) if format else 1
            imaginary_part = bytes(type.width * (type.lanes - 1))
            bits = one.to_bytes(type.width, "big") + imaginary_part
            # NumPy reads its own types in any layout; ml_dtypes' swapping is under test.
            for layout in layouts_of(type) if type.in_numpy else ["c"]:
                array = self.build({"type": name, "shape": [1], "bits": bits, "layout": layout})
                values = np.asarray(array).tolist()
                if values != [1] or self.describe(array)["bits"] != bits:
                    raise CannotRun(
                        f"the bridge to arrays is broken: the {name} pattern of 1 "
                        f"reads as {values} with dtype {dtype}"
                    )
