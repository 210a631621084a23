"""The protobuf wire format, since protobuf itself is under test (protobuf.dev, "Encoding")."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from .schema import SCHEMA, Field, Message
from .tensor import Words

# Wire types.
VARINT = 0
FIXED64 = 1
LENGTH = 2
FIXED32 = 5

_FIXED_SIZES = {FIXED32: 4, FIXED64: 8}
_FLOAT_WIRE_TYPES = {"float": FIXED32, "double": FIXED64}
_BY_NUMBER = {
    kind: {field.number: field for field in fields.values()} for kind, fields in SCHEMA.items()
}
_MORE = 0x80  # set in each byte of a varint but the last
_LOW_SEVEN = 0x7F
_LONGEST_VARINT = 10
_SHIFTS = np.arange(0, 64, 7, dtype=np.uint64)


DEEPEST = 100  # messages within messages, as protobuf's own parsers allow

Buffer = bytes | memoryview


class CutShort(ValueError):
    """The bytes end within a field."""


class TooDeep(ValueError):
    pass


def write(kind: str, message: Message) -> bytes:
    parts: list[bytes] = []
    for name, field in SCHEMA[kind].items():
        if name not in message:
            continue
        given = message[name]
        if field.packed:
            values = [_pack(field, given)] if len(given) else []
        else:
            values = given if field.repeated else [given]
        for value in values:
            parts += _encoded(field, value)
    return b"".join(parts)


def _encoded(field: Field, value: int | bytes | str | Message) -> tuple[bytes, ...]:
    if isinstance(value, dict):
        value = write(field.kind, value)
    elif isinstance(value, str):
        value = value.encode()
    elif isinstance(value, int):
        if field.kind == "float":
            return _varint((field.number << 3) | FIXED32), value.to_bytes(4, "little")
        return _varint((field.number << 3) | VARINT), _varint(value % 2**64)
    return _varint((field.number << 3) | LENGTH), _varint(len(value)), value


def read(kind: str, data: Buffer, depth: int = 0) -> Message:
    """Parse any valid spelling, and skip fields that the schema lacks. Raises ValueError.

    From a memoryview, raw_data is a view too, and no copy.
    """
    if depth > DEEPEST:
        raise TooDeep(f"its messages are nested more than {DEEPEST} deep")
    chunks: dict[Field, list[Buffer]] = {}
    for number, wire_type, content in fields_in(data):
        if field := _BY_NUMBER[kind].get(number):
            if not _may_arrive_as(field, wire_type):
                raise ValueError(f"{field.name} has the wrong wire type")
            chunks.setdefault(field, []).append(content)
    return {field.name: _value(field, found, depth) for field, found in chunks.items()}


def fields_in(data: Buffer) -> Iterator[tuple[int, int, Buffer]]:
    """The number, wire type and content of each field of a message. Raises ValueError."""
    position = 0
    while position < len(data):
        tag, start = _read_varint(data, position)
        number, wire_type = divmod(tag, 8)
        if number == 0:
            raise ValueError(f"field number 0 at offset {position}")
        if wire_type == VARINT:
            _, position = _read_varint(data, start)
        elif wire_type == LENGTH:
            length, start = _read_varint(data, start)
            position = start + length
        elif wire_type in _FIXED_SIZES:
            position = start + _FIXED_SIZES[wire_type]
        else:
            raise ValueError(f"wire type {wire_type} at offset {position}")
        if position > len(data):
            raise CutShort(f"field {number} runs {position - len(data):,} bytes past the end")
        yield number, wire_type, data[start:position]


def _is_numeric(field: Field) -> bool:
    return field.kind not in ("bytes", "string") and field.kind not in SCHEMA


@cache
def _may_arrive_as(field: Field, wire_type: int) -> bool:
    if not _is_numeric(field):
        return wire_type == LENGTH
    if wire_type == LENGTH:  # any repeated number may be packed
        return field.repeated
    return wire_type == _FLOAT_WIRE_TYPES.get(field.kind, VARINT)


def _value(field: Field, chunks: list[Buffer], depth: int) -> object:
    values: list[object]
    if field.kind in SCHEMA:
        if not field.repeated and len(chunks) > 1:
            # A message that is sent twice is merged, which is the same as joining its bytes.
            chunks = [b"".join(chunks)]
        values = [read(field.kind, chunk, depth + 1) for chunk in chunks]
    elif field.kind == "string":
        values = [str(chunk, "utf-8") for chunk in chunks]
    elif field.kind == "bytes":
        values = [chunk if field.name == "raw_data" else bytes(chunk) for chunk in chunks]
    elif not (field.repeated or field.kind in _FLOAT_WIRE_TYPES):
        return _signed(field, _read_varint(chunks[-1], 0)[0])
    else:
        # Packed or not, the chunks joined are the packed form.
        entries = _unpack(field, b"".join(chunks))
        if field.packed:
            return entries
        values = entries.view(np.int64).tolist()
    return values if field.repeated else values[-1]


def _signed(field: Field, value: int) -> int:
    """Parsers keep only as many bits as the field has."""
    half = 2**31 if field.kind == "int32" else 2**63
    return (value + half) % (2 * half) - half


@lru_cache(maxsize=2**12)  # most are tags and short lengths
def _varint(value: int) -> bytes:
    if value < _MORE:
        return bytes([value])
    return bytes([(value & _LOW_SEVEN) | _MORE]) + _varint(value >> 7)


def _read_varint(data: Buffer, start: int) -> tuple[int, int]:
    """The value, and the offset after it."""
    if start < len(data) and data[start] < _MORE:  # as most are
        return data[start], start + 1
    value = 0
    for index, byte in enumerate(data[start : start + _LONGEST_VARINT]):
        value |= (byte & _LOW_SEVEN) << (7 * index)
        if byte < _MORE:
            return value, start + index + 1
    if start + _LONGEST_VARINT > len(data):
        raise CutShort(f"a number at offset {start} runs past the end")
    raise ValueError(f"unfinished varint at offset {start}")


def _little_endian_words(field: Field) -> str:
    return f"<u{_FIXED_SIZES[_FLOAT_WIRE_TYPES[field.kind]]}"


def _pack(field: Field, entries: Words) -> bytes:
    if field.kind in _FLOAT_WIRE_TYPES:
        return entries.astype(_little_endian_words(field)).tobytes()
    # One row for each entry, and one column for each byte that its varint may have.
    longest = len(_varint(int(entries.max())))
    remaining = entries[:, None] >> _SHIFTS[:longest]
    octets = remaining.astype(np.uint8) & _LOW_SEVEN
    octets[remaining > _LOW_SEVEN] |= _MORE
    used = remaining != 0
    used[:, 0] = True
    return bytes(octets[used])


def _unpack(field: Field, data: bytes) -> Words:
    if field.kind in _FLOAT_WIRE_TYPES:
        return np.frombuffer(data, _little_endian_words(field)).astype(np.uint64)
    octets = np.frombuffer(data, np.uint8)
    if data.isascii():  # each byte is a whole varint
        return octets.astype(np.uint64)
    ends = np.flatnonzero(octets < _MORE) + 1
    lengths = np.diff(ends, prepend=0)
    if octets[-1] >= _MORE or lengths.max() > _LONGEST_VARINT:
        raise ValueError(f"unfinished varint in {field.name}")
    starts = ends - lengths
    place_in_varint = np.arange(len(octets)) - np.repeat(starts, lengths)
    groups = (octets & _LOW_SEVEN).astype(np.uint64) << _SHIFTS[place_in_varint]
    entries: Words = np.bitwise_or.reduceat(groups, starts)
    if field.kind == "int32":  # parsers keep only the low 32 bits
        return entries.astype(np.int32).astype(np.uint64)
    return entries
