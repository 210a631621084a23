"""The protobuf wire format, since protobuf itself is under test (protobuf.dev, "Encoding")."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from .schema import SCHEMA, UNKNOWN, Field, Message
from .tensor import Words

# Wire types.
VARINT = 0
FIXED64 = 1
LENGTH = 2
START_GROUP = 3
END_GROUP = 4
FIXED32 = 5

_FIXED_SIZES = {FIXED32: 4, FIXED64: 8}
_FLOAT_WIRE_TYPES = {"float": FIXED32, "double": FIXED64}
_MORE = 0x80  # set in each byte of a varint but the last
_UNFINISHED = bytes(range(_MORE, 256))
_LOW_SEVEN = 0x7F
_LONGEST_VARINT = 10
# Nearly every field has a tag of one byte, and then a length or a number.
_USUAL_TAGS = frozenset(tag for tag in range(8, _MORE) if tag & 7 in (VARINT, LENGTH))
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
        value = value.encode(errors="surrogateescape")
    elif isinstance(value, int):
        if field.kind == "float":
            return _varint((field.number << 3) | FIXED32), value.to_bytes(4, "little")
        return _varint((field.number << 3) | VARINT), _varint(value % 2**64)
    return _varint((field.number << 3) | LENGTH), _varint(len(value)), value


def tags_of(field: Field) -> list[int]:
    """Those under which a field may arrive. protobuf takes any other for an unknown field."""
    if field.kind in ("bytes", "string") or field.kind in SCHEMA:
        wire_types = [LENGTH]
    else:
        wire_types = [_FLOAT_WIRE_TYPES.get(field.kind, VARINT)]
        if field.repeated:  # any repeated number may be packed
            wire_types.append(LENGTH)
    return [(field.number << 3) | wire_type for wire_type in wire_types]


BY_TAG = {
    kind: {tag: field for field in fields.values() for tag in tags_of(field)}
    for kind, fields in SCHEMA.items()
}


class Reader:
    """Parses any valid spelling. From a memoryview, raw_data is a view too, and no copy."""

    def read(self, kind: str, data: Buffer, depth: int = 0) -> Message:
        """Raises ValueError."""
        return self.assemble(kind, fields_in(data), depth)

    def assemble(self, kind: str, fields: Iterable[tuple[int, Buffer]], depth: int) -> Message:
        if depth > DEEPEST:
            raise TooDeep(f"its messages are nested more than {DEEPEST} deep")
        message: Message = {}
        in_parts: dict[Field, list[Buffer]] = {}
        by_tag = BY_TAG[kind]
        for tag, content in fields:
            field = by_tag.get(tag)
            value: object
            if field is None:
                message.setdefault(UNKNOWN, []).append((tag, bytes(content)))
                continue
            if field.kind == "string":  # in proto2, it need not be UTF-8
                value = str(content, "utf-8", "surrogateescape")
            elif field.repeated and field.kind in SCHEMA:
                value = self.read(field.kind, content, depth + 1)
            elif field.packed or field.kind in SCHEMA:
                in_parts.setdefault(field, []).append(content)
                continue
            elif field.kind == "bytes":
                value = content if field.name == "raw_data" else bytes(content)
            elif field.kind == "float":
                value = int.from_bytes(content, "little")
            elif tag & 7 == VARINT:
                value = content[0] if len(content) == 1 else _signed(field, content)
            else:
                entries = unpack(field, bytes(content)).view(np.int64)
                message.setdefault(field.name, []).extend(entries.tolist())
                continue
            if not field.repeated:
                message[field.name] = value
            elif field.name in message:
                message[field.name].append(value)
            else:
                message[field.name] = [value]
        # Entries that are joined are packed, and a message that is sent twice is merged by joining.
        for field, parts in in_parts.items():
            if field.packed:
                message[field.name] = unpack(field, b"".join(parts))
            else:
                whole = parts[0] if len(parts) == 1 else b"".join(parts)
                message[field.name] = self.read(field.kind, whole, depth + 1)
        return message


read = Reader().read


def fields_in(data: Buffer) -> Iterator[tuple[int, Buffer]]:
    """The tag and the content of each field of a message. Raises ValueError."""
    position, size = 0, len(data)
    while position < size:
        tag, start = data[position], position + 1
        if not (tag in _USUAL_TAGS and start < size):
            tag, start, position = _field_at(data, position, depth=0)
        else:
            number, position = data[start], start + 1
            if number >= _MORE:
                number, position = _read_varint(data, start)
            if tag & 7 == LENGTH:
                start, position = position, position + number
        if position > size:
            raise CutShort(f"field {tag >> 3} runs {position - size:,} bytes past the end")
        yield tag, data[start:position]


def _field_at(data: Buffer, position: int, depth: int) -> tuple[int, int, int]:
    """Its tag, and where its content starts and stops."""
    tag, start = _read_varint(data, position)
    number, wire_type = divmod(tag, 8)
    if number == 0:
        raise ValueError(f"field number 0 at offset {position}")
    if wire_type == LENGTH:
        length, start = _read_varint(data, start)
        return tag, start, start + length
    if wire_type == VARINT:
        return tag, start, _read_varint(data, start)[1]
    if wire_type in _FIXED_SIZES:
        return tag, start, start + _FIXED_SIZES[wire_type]
    if wire_type != START_GROUP:
        raise ValueError(f"wire type {wire_type} at offset {position}")
    if depth > DEEPEST:
        raise TooDeep(f"its groups are nested more than {DEEPEST} deep")
    stop = start
    while True:
        inner, after = _read_varint(data, stop)
        if divmod(inner, 8) == (number, END_GROUP):
            return tag, start, after
        stop = _field_at(data, stop, depth + 1)[2]


def _signed(field: Field, varint: Buffer) -> int:
    """Parsers keep only as many bits as the field has."""
    half = 2**31 if field.kind == "int32" else 2**63
    return (_read_varint(varint, 0)[0] + half) % (2 * half) - half


@lru_cache(maxsize=2**12)  # most are tags and short lengths
def _varint(value: int) -> bytes:
    if value < _MORE:
        return bytes([value])
    return bytes([(value & _LOW_SEVEN) | _MORE]) + _varint(value >> 7)


def _read_varint(data: Buffer, start: int) -> tuple[int, int]:
    """The value, and the offset after it."""
    value = shift = 0
    position, size = start, len(data)
    while position < size and shift < 7 * _LONGEST_VARINT:
        byte = data[position]
        value |= (byte & _LOW_SEVEN) << shift
        position, shift = position + 1, shift + 7
        if byte < _MORE:
            return value, position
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


def count_entries(field: Field, pieces: Iterable[bytes]) -> int:
    """Of a packed field that is cut anywhere."""
    if field.kind in _FLOAT_WIRE_TYPES:
        return sum(map(len, pieces)) // _FIXED_SIZES[_FLOAT_WIRE_TYPES[field.kind]]
    return sum(len(piece.translate(None, _UNFINISHED)) for piece in pieces)


def unpack_pieces(field: Field, pieces: Iterable[bytes]) -> Iterator[Words]:
    """The entries of a packed field that is cut anywhere. Raises ValueError."""
    rest = b""
    for piece in pieces:
        data = rest + piece
        if field.kind in _FLOAT_WIRE_TYPES:
            whole = len(data) - len(data) % _FIXED_SIZES[_FLOAT_WIRE_TYPES[field.kind]]
        else:
            whole = len(data.rstrip(_UNFINISHED))
        rest = data[whole:]
        yield unpack(field, data[:whole])
        if len(rest) >= _LONGEST_VARINT:
            break
    if rest:
        raise ValueError(f"unfinished entry in {field.name}")


def unpack(field: Field, data: bytes) -> Words:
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
