"""Parses a mapped file, and leaves the elements of its large tensors where they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..spec import wire
from ..spec.decoding import MalformedTensor
from ..spec.schema import PAYLOAD_FIELDS, Field, Message
from ..spec.tensor import Words
from .mapping import passed, pieces

SMALL = 2**10  # bytes of a message that is copied, and parsed only once if it comes again
_PIECE = 2**16  # bytes of a typed field that are decoded at once, which takes 40 times as many
_TYPED = {
    tag: field
    for tag, field in wire.BY_TAG["TensorProto"].items()
    if field.name in PAYLOAD_FIELDS and field.repeated
}


class Entries:
    """A typed field that is still in its file."""

    def __init__(self, field: Field, tensor: wire.Buffer) -> None:
        self._field = field
        self._tensor = tensor

    def chunks(self) -> Iterator[wire.Buffer]:
        """The content of the field, each time that it occurs."""
        for tag, content in wire.fields_in(self._tensor):
            if _TYPED.get(tag) is self._field:
                yield content

    def blocks(self) -> Iterator[Words]:
        """The entries, some at a time. Raises MalformedTensor."""
        return self._numbers() if self._field.packed else self._strings()

    def __len__(self) -> int:
        return self._count

    def __array__(self, dtype: object = None, copy: object = None) -> Words:
        return np.concatenate([*self.blocks()])

    @cached_property
    def _count(self) -> int:
        if not self._field.packed:
            return sum(map(len, self._strings()))
        return wire.count_entries(self._field, self._joined())

    def _joined(self) -> Iterator[bytes]:
        """The packed form, in pieces of about one size."""
        pending = bytearray()
        for chunk in self.chunks():
            for piece in pieces(chunk, _PIECE):
                pending += piece
                if len(pending) >= _PIECE:
                    yield bytes(pending)
                    pending.clear()
        yield bytes(pending)

    def _numbers(self) -> Iterator[Words]:
        try:
            yield from wire.unpack_pieces(self._field, self._joined())
        except ValueError as error:
            raise MalformedTensor(f"its {self._field.name} cannot be parsed: {error}") from None

    def _strings(self) -> Iterator[Words]:
        pending, size = [], 0
        for chunk in self.chunks():
            pending.append(bytes(chunk))
            size += len(chunk) + 1
            passed(chunk)
            if size >= _PIECE:
                yield np.array(pending, object)
                pending, size = [], 0
        yield np.array(pending, object)


class InPlaceReader(wire.Reader):
    """Every payload is a view of the file."""

    def read(self, kind: str, data: wire.Buffer, depth: int = 0) -> Message:
        if kind != "TensorProto":
            return super().read(kind, data, depth)
        typed, others = set(), []
        for tag, content in wire.fields_in(data):
            if tag in _TYPED:
                typed.add(_TYPED[tag])
            else:
                others.append((tag, content))
            passed(content)
        return self.assemble(kind, others, depth) | {f.name: Entries(f, data) for f in typed}


class SharingReader(InPlaceReader):
    """Equal small messages are one object, in all the files that it reads. Do not change one."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, int, bytes], Message] = {}

    def read(self, kind: str, data: wire.Buffer, depth: int = 0) -> Message:
        if len(data) > SMALL:
            return super().read(kind, data, depth)
        key = kind, depth, bytes(data)
        message = self._seen.get(key)
        if message is None:
            message = self._seen[key] = self.assemble(kind, wire.fields_in(key[2]), depth)
        return message
