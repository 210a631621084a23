"""A tensor as a file has it: its elements, a block at a time, and whether they are valid."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..spec.decoding import (
    MalformedTensor,
    check_indices,
    has_indices,
    header_of,
    pointer,
    raw_bytes,
)
from ..spec.messages import is_sparse
from ..spec.schema import ENUMS, Message
from ..spec.storage import from_entries, raw_size, regroup, to_entries
from ..spec.tensor import Words
from ..spec.types import BOOL, STRING, TYPES, ElementType
from ..spec.wire import Buffer
from .data_files import DataFiles
from .mapping import pieces
from .parsing import Entries

BLOCK = 3 * 2**16  # lanes; a whole number of elements, bytes and entries of every type
_WITH_SPARE_BITS = {type.code for type in TYPES.values() if type is BOOL or type.bits == 6}


class Span(NamedTuple):
    """Bytes of a data file."""

    location: str
    start: int
    stop: int


class FileTensor(NamedTuple):
    message: Message  # a TensorProto or a SparseTensorProto
    data: DataFiles
    is_attribute: bool = False  # a node's numbers, which no library reads as a tensor

    @property
    def type(self) -> ElementType:
        return header_of(self.message)[0]

    @property
    def shape(self) -> tuple[int, ...]:
        return header_of(self.message)[1]

    @property
    def lanes(self) -> int:
        type, shape = header_of(self.message)
        return math.prod(shape) * type.lanes

    @property
    def raw(self) -> Buffer | None:
        """None if the elements are in a typed field."""
        return raw_bytes(self.message, self.data)

    @property
    def is_external(self) -> bool:
        return bool(self.message.get("data_location") == ENUMS["EXTERNAL"])

    @property
    def is_segment(self) -> bool:
        """Then it has only some of the elements that its shape calls for."""
        return "segment" in self.message

    @property
    def data_file(self) -> Buffer:
        return self.data[pointer(self.message)["location"]]

    @property
    def span(self) -> Span:
        """Of a well-formed external tensor."""
        where = pointer(self.message)
        start = int(where.get("offset", 0))
        stop = start + raw_size(*header_of(self.message))
        return Span(os.path.normpath(where["location"]), start, stop)

    def parts(self, name: str) -> dict[str, FileTensor]:
        """The values and the indices of a sparse tensor, or a dense one as it is."""
        if not is_sparse(self.message):
            return {name: self}
        present = [part for part in ("values", "indices") if part in self.message]
        return {f"{name} ({part})": FileTensor(self.message[part], self.data) for part in present}

    def blocks(self, lanes: int = BLOCK) -> Iterator[Words]:
        """The patterns of a dense tensor, in this host's byte order. Raises MalformedTensor."""
        type, raw, left = self.type, self.raw, self.lanes
        if raw is not None:
            for piece in pieces(raw, lanes * type.bits // 8):
                yield _from_raw(type, piece, min(left, lanes))
                left -= lanes
            return
        entries = self.message.get(type.field, [])
        dtype = object if type is STRING else np.uint64
        blocks = entries.blocks() if isinstance(entries, Entries) else [np.asarray(entries, dtype)]
        for block in _regrouped(blocks, lanes // type.per_entry):
            yield _from_entries(type, block, min(left, lanes))
            left -= lanes

    def flaw(self) -> str:
        """How the tensor breaks onnx.proto, or nothing if it is well formed."""
        try:
            self._check()
        except MalformedTensor as error:
            return str(error)
        return ""

    def _check(self) -> None:
        if is_sparse(self.message):
            is_indexed = has_indices(self.message)
            FileTensor(self.message["values"], self.data)._check()
            if is_indexed:
                check_indices(self.message, FileTensor(self.message["indices"], self.data).blocks())
            return
        raw = self.raw
        # In any other raw bytes, every pattern is valid.
        if raw is None or self.message["data_type"] in _WITH_SPARE_BITS:
            for _ in self.blocks():
                pass


def _from_raw(type: ElementType, raw: Buffer, lanes: int) -> Words:
    words = np.frombuffer(raw, f"<u{type.width}")
    if type is BOOL and words.max() > 1:
        raise MalformedTensor(f"it has a BOOL of {words.max()}, which is neither 0 nor 1")
    if not type.packed:
        return words.astype(f"u{type.width}", copy=False)
    unused = 8 * len(raw) - lanes * type.bits
    # onnx.proto asks for zero padding of the 6-bit types only.
    if type.per_entry == 1 and raw[-1] >> (8 - unused):
        raise MalformedTensor("the padding bits after its last element are not zero")
    return regroup(words, 8, type.bits, lanes)


def _from_entries(type: ElementType, entries: Words, lanes: int) -> Words:
    if type is STRING:
        for text in entries:
            try:
                text.decode()
            except UnicodeDecodeError:
                raise MalformedTensor(f"its string {text[:40]!r} is not UTF-8") from None
        return entries
    if type.in_host_floats or type.bits == 64:
        return entries.astype(f"u{type.width}")
    tensor = from_entries(type, [lanes // type.lanes], entries)
    fits = entries <= 0xFF if type.per_entry > 1 else entries == to_entries(tensor)
    if not fits.all():
        entry = entries.view(np.int64)[fits.argmin()]
        raise MalformedTensor(f"its {type.field} has the entry {entry}, which no {type} fits")
    return tensor.words.astype(f"u{type.width}")


def _regrouped(blocks: Iterable[Words], size: int) -> Iterator[Words]:
    """The same entries in blocks of one size, but for the last."""
    pending: list[Words] = []
    count = 0
    for block in blocks:
        pending.append(block)
        count += len(block)
        while count >= size:
            joined = np.concatenate(pending)
            yield joined[:size]
            pending, count = [joined[size:]], count - size
    if count:
        yield np.concatenate(pending)
