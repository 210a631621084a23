"""Just enough of FlatBuffers ("Internals") to find an initializer in ONNX Runtime's .ort format."""

from __future__ import annotations

import struct

# The number of each field, in the order of its table in ort.fbs.
_SESSION_MODEL = 1
_MODEL_GRAPH = 7
_GRAPH_INITIALIZERS = 0
_TENSOR_RAW_DATA = 4
_WORD = 4


def first_raw_data(file: bytes) -> bytes:
    """That of the main graph's first initializer. Raises ValueError."""
    try:
        model = _field(file, _follow(file, 0), _SESSION_MODEL)
        initializers = _field(file, _field(file, model, _MODEL_GRAPH), _GRAPH_INITIALIZERS)
        vector = _field(file, _follow(file, initializers + _WORD), _TENSOR_RAW_DATA)
        return file[vector + _WORD : vector + _WORD + _number("<I", file, vector)]
    except struct.error as error:
        raise ValueError("an offset leads out of the file") from error


def _number(format: str, file: bytes, position: int) -> int:
    return int(struct.unpack_from(format, file, position)[0])


def _follow(file: bytes, position: int) -> int:
    return position + _number("<I", file, position)


def _field(file: bytes, table: int, number: int) -> int:
    """Where the table, vector or string is that this field leads to."""
    vtable = table - _number("<i", file, table)
    slot = 4 + 2 * number
    offset = _number("<H", file, vtable + slot) if slot < _number("<H", file, vtable) else 0
    if not offset:
        raise ValueError(f"a table lacks field {number}")
    return _follow(file, table + offset)
