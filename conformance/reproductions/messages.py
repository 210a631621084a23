"""A serialised message as the calls that build it, none of which converts a tensor."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..spec import wire
from ..spec.schema import ENUMS, SCHEMA, Field, Message
from ..spec.text import FLOAT_KINDS
from ..spec.types import FLOAT, TYPES_BY_CODE, ElementType
from .code import bytes_literal, call, list_of

LONGEST_LIST = 64  # elements
_TYPE_FIELDS = ("data_type", "key_type")
_STRUCT_LETTERS = {
    ("int", 1): "b", ("int", 2): "h", ("int", 4): "i", ("int", 8): "q",
    ("uint", 1): "B", ("uint", 2): "H", ("uint", 4): "I", ("uint", 8): "Q",
    ("float", 2): "e", ("float", 4): "f", ("float", 8): "d",
}  # fmt: skip
# The two enums share names and numbers.
_LOCATIONS = ("DEFAULT", "EXTERNAL")
_ATTRIBUTE_TYPES = {number: name for name, number in ENUMS.items() if name not in _LOCATIONS}


@lru_cache(maxsize=16)  # the findings of one model come together
def serialised(kind: str, data: bytes) -> str:
    """An expression for these bytes. Where their very spelling is the point, it gives just them."""
    try:
        message = wire.read(kind, data)
    except ValueError:
        return bytes_literal(data)
    if wire.write(kind, message) != data:
        return bytes_literal(data)
    return f"{_message(kind, message)}.SerializeToString()"


def _message(kind: str, message: Message) -> str:
    if kind == "ValueInfoProto" and "tensor_type" in message.get("type", {}):
        return _value_info(message)
    fields = {name: _field(SCHEMA[kind][name], message) for name in _in_reading_order(message)}
    # protobuf takes a dict for a message, which spares the long names of the small ones.
    is_small = kind.startswith(("TypeProto", "TensorShapeProto", "StringString", "OperatorSetId"))
    return call("dict" if is_small else f"onnx.{kind}", keywords=fields)


def _in_reading_order(message: Message) -> list[str]:
    first = ("name", "op_type", "domain", "type", "data_type", "opset_import")
    return sorted(message, key=lambda name: first.index(name) if name in first else len(first))


def _value_info(message: Message) -> str:
    type = message["type"]["tensor_type"]
    shape = [side.get("dim_value") for side in type["shape"].get("dim", [])]
    arguments = ascii(message["name"]), _type(type["elem_type"]), repr(shape)
    return call("onnx.helper.make_tensor_value_info", *arguments)


def _field(field: Field, message: Message) -> str:
    value = message[field.name]
    if field.name == "raw_data":
        return _raw_data(TYPES_BY_CODE.get(message.get("data_type", 0)), value)
    if field.packed:
        return _entries(field, value)
    if field.repeated:
        return list_of(_value(field, item) for item in value)
    return _value(field, value)


def _value(field: Field, value: Any) -> str:
    if field.kind in SCHEMA:
        return _message(field.kind, value)
    if field.name in _TYPE_FIELDS:
        return _type(value)
    if field.name == "data_location":
        return f"onnx.TensorProto.{_LOCATIONS[value]}"
    if field.kind == "enum":
        return f"onnx.AttributeProto.{_ATTRIBUTE_TYPES[value]}"
    if field.kind == "float":
        return f"{_floats(FLOAT, np.array([value], np.uint64))}[0]"
    return ascii(value)


def _type(code: int) -> str:
    return f"onnx.TensorProto.{TYPES_BY_CODE[code]}" if code in TYPES_BY_CODE else str(code)


def _entries(field: Field, entries: np.ndarray) -> str:
    if field.kind in FLOAT_KINDS:
        return _floats(FLOAT_KINDS[field.kind], entries)
    numbers = entries if field.kind == "uint64" else entries.view(np.int64)
    if len(numbers) <= LONGEST_LIST:
        return list_of(map(str, numbers.tolist()))
    dtype = numbers.dtype.newbyteorder("<")
    return (
        f"np.frombuffer({bytes_literal(numbers.astype(dtype).tobytes())}, {dtype.str!r}).tolist()"
    )


def _floats(type: ElementType, entries: np.ndarray) -> str:
    raw = entries.astype(f"<u{type.width}").tobytes()
    values = _plain_values(type, raw)
    if values is not None:
        return list_of(values)
    return f"np.frombuffer({_raw_data(type, raw)}, '<f{type.width}').tolist()"


def _raw_data(type: ElementType | None, raw: bytes) -> str:
    """By value where that loses nothing, and else by bit pattern.

    Not through NumPy, which would hand that array's memory to a reader that fails to fill its own.
    """
    width = type.width if type else 0
    if not (type and width and 0 < len(raw) <= LONGEST_LIST * width) or len(raw) % width:
        return bytes_literal(raw)
    values, letter = _plain_values(type, raw), _STRUCT_LETTERS.get((type.kind, width))
    if values is None:
        values = list(map(hex, np.frombuffer(raw, f"<u{width}").tolist()))
        letter = _STRUCT_LETTERS["uint", width]
    return call("struct.pack", f"'<{len(values)}{letter}'", *values)


def _plain_values(type: ElementType, raw: bytes) -> list[str] | None:
    if not type.in_numpy or type.kind == "bool" or len(raw) > LONGEST_LIST * type.width:
        return None
    values = np.frombuffer(raw, f"<{type.kind[0]}{type.width}").tolist()
    return list(map(repr, values)) if all(map(math.isfinite, values)) else None
