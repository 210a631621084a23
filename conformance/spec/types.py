"""The table of element types. Everything else derives from it, so a new type is a new row."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class FloatFormat:
    """How the bits of a floating-point type divide, and which patterns are not numbers."""

    exponent: int
    mantissa: int
    bias: int
    # ieee: infinities and NaNs at the top exponent. fn: all ones is NaN. fnuz: -0 is NaN.
    # finite: neither. scale: unsigned powers of two with no zero, and all ones is NaN.
    style: Literal["ieee", "fn", "fnuz", "finite", "scale"] = "ieee"


@dataclass(frozen=True, eq=False, repr=False)
class ElementType:
    name: str
    code: int  # TensorProto.DataType
    dtype: str  # its name in NumPy or ml_dtypes
    kind: Literal["float", "int", "uint", "bool", "string"]
    bits: int  # of one lane in raw_data
    field: str = "int32_data"  # the typed field
    format: FloatFormat | None = None
    lanes: int = 1  # numbers in one element: a complex element has two
    in_numpy: bool = True  # False for the narrow types, whose dtypes come from ml_dtypes
    # What a model must declare to hold the type. Opset 13 is the first in which Constant and
    # Transpose take all the older types.
    opset: int = 13
    ir_version: int = 7
    in_operators: bool = True  # whether Constant and Transpose take it

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def width(self) -> int:
        """Bytes that one lane takes in memory, where nothing is packed."""
        return math.ceil(self.bits / 8)

    @cached_property
    def mask(self) -> int:
        """The bits that a valid pattern may set."""
        return 1 if self.kind == "bool" else (1 << self.bits) - 1

    @cached_property
    def packed(self) -> bool:
        """Whether elements share bytes in raw_data."""
        return 0 < self.bits < 8

    @cached_property
    def in_host_floats(self) -> bool:
        """Whether the typed field holds numbers, and not bits, so that a NaN in it may change."""
        return self.field in ("float_data", "double_data")

    @cached_property
    def per_entry(self) -> int:
        """Lanes in one entry of the typed field."""
        return 8 // self.bits if self.packed else 1


_SINGLE = FloatFormat(exponent=8, mantissa=23, bias=127)
_DOUBLE = FloatFormat(exponent=11, mantissa=52, bias=1023)

# fmt: off
_ROWS = (
    ElementType("FLOAT", code=1, dtype="float32", kind="float", bits=32, field="float_data",
                format=_SINGLE),
    ElementType("UINT8", code=2, dtype="uint8", kind="uint", bits=8),
    ElementType("INT8", code=3, dtype="int8", kind="int", bits=8),
    ElementType("UINT16", code=4, dtype="uint16", kind="uint", bits=16),
    ElementType("INT16", code=5, dtype="int16", kind="int", bits=16),
    ElementType("INT32", code=6, dtype="int32", kind="int", bits=32),
    ElementType("INT64", code=7, dtype="int64", kind="int", bits=64, field="int64_data"),
    ElementType("STRING", code=8, dtype="object", kind="string", bits=0, field="string_data"),
    ElementType("BOOL", code=9, dtype="bool", kind="bool", bits=8),
    ElementType("FLOAT16", code=10, dtype="float16", kind="float", bits=16,
                format=FloatFormat(exponent=5, mantissa=10, bias=15)),
    ElementType("DOUBLE", code=11, dtype="float64", kind="float", bits=64, field="double_data",
                format=_DOUBLE),
    ElementType("UINT32", code=12, dtype="uint32", kind="uint", bits=32, field="uint64_data"),
    ElementType("UINT64", code=13, dtype="uint64", kind="uint", bits=64, field="uint64_data"),
    ElementType("COMPLEX64", code=14, dtype="complex64", kind="float", bits=32, lanes=2,
                field="float_data", format=_SINGLE),
    ElementType("COMPLEX128", code=15, dtype="complex128", kind="float", bits=64, lanes=2,
                field="double_data", format=_DOUBLE),
    ElementType("BFLOAT16", code=16, dtype="bfloat16", kind="float", bits=16,
                format=FloatFormat(exponent=8, mantissa=7, bias=127),
                in_numpy=False),
    ElementType("FLOAT8E4M3FN", code=17, dtype="float8_e4m3fn", kind="float", bits=8,
                format=FloatFormat(exponent=4, mantissa=3, bias=7, style="fn"),
                in_numpy=False, opset=19, ir_version=9),
    ElementType("FLOAT8E4M3FNUZ", code=18, dtype="float8_e4m3fnuz", kind="float", bits=8,
                format=FloatFormat(exponent=4, mantissa=3, bias=8, style="fnuz"),
                in_numpy=False, opset=19, ir_version=9),
    ElementType("FLOAT8E5M2", code=19, dtype="float8_e5m2", kind="float", bits=8,
                format=FloatFormat(exponent=5, mantissa=2, bias=15),
                in_numpy=False, opset=19, ir_version=9),
    ElementType("FLOAT8E5M2FNUZ", code=20, dtype="float8_e5m2fnuz", kind="float", bits=8,
                format=FloatFormat(exponent=5, mantissa=2, bias=16, style="fnuz"),
                in_numpy=False, opset=19, ir_version=9),
    ElementType("UINT4", code=21, dtype="uint4", kind="uint", bits=4,
                in_numpy=False, opset=21, ir_version=10),
    ElementType("INT4", code=22, dtype="int4", kind="int", bits=4,
                in_numpy=False, opset=21, ir_version=10),
    ElementType("FLOAT4E2M1", code=23, dtype="float4_e2m1fn", kind="float", bits=4,
                format=FloatFormat(exponent=2, mantissa=1, bias=1, style="finite"),
                in_numpy=False, opset=23, ir_version=11),
    ElementType("FLOAT8E8M0", code=24, dtype="float8_e8m0fnu", kind="float", bits=8,
                format=FloatFormat(exponent=8, mantissa=0, bias=127, style="scale"),
                in_numpy=False, opset=24, ir_version=12),
    ElementType("UINT2", code=25, dtype="uint2", kind="uint", bits=2,
                in_numpy=False, opset=25, ir_version=13),
    ElementType("INT2", code=26, dtype="int2", kind="int", bits=2,
                in_numpy=False, opset=25, ir_version=13),
    ElementType("FLOAT6E2M3", code=27, dtype="float6_e2m3fn", kind="float", bits=6,
                format=FloatFormat(exponent=2, mantissa=3, bias=1, style="finite"),
                in_numpy=False, opset=28, ir_version=14, in_operators=False),
    ElementType("FLOAT6E3M2", code=28, dtype="float6_e3m2fn", kind="float", bits=6,
                format=FloatFormat(exponent=3, mantissa=2, bias=3, style="finite"),
                in_numpy=False, opset=28, ir_version=14, in_operators=False),
)
# fmt: on
TYPES = {row.name: row for row in _ROWS}
TYPES_BY_CODE = {row.code: row for row in _ROWS}
BOOL = TYPES["BOOL"]
DOUBLE = TYPES["DOUBLE"]
FLOAT = TYPES["FLOAT"]
INT64 = TYPES["INT64"]
STRING = TYPES["STRING"]
UINT8 = TYPES["UINT8"]


def element_type(name: str | ElementType) -> ElementType:
    """Look a type up by its ONNX name, in any letter case."""
    if isinstance(name, ElementType):
        return name
    if str(name).upper() not in TYPES:
        raise ValueError(f"unknown element type {name!r}; choose from {', '.join(TYPES)}")
    return TYPES[name.upper()]
