"""Compares a tensor's elements with those in an array, in raw bytes or in a typed field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..spec.storage import divide_up, entry_count, from_entries, from_raw, to_entries, to_raw
from ..spec.tensor import Tensor, Words
from ..spec.types import STRING, ElementType
from ..spec.values import is_nan, numbers, readable
from .diagnosis import differing, explain, explain_entries, explain_raw
from .mismatch import Excerpt, Mismatch
from .patterns import UNEXPLAINED
from .positions import Position, Probe
from .structure import Context

NAN_QUESTION = "a NaN that passes through a host float or a cast"
PADDING_QUESTION = "the unused bits of a last 4-bit or 2-bit byte"
# A prediction of this many wrong bits, in this many different values, is more than chance.
CONCLUSIVE_BITS = 64
CONCLUSIVE_VALUES = 8
WIDEST_SWAP = 16  # bytes

# For a lane of a tensor: where it is in words, and a probe for the value that it has there.
Locate = Callable[[Tensor, int], tuple[str, Probe]]


@dataclass(frozen=True)
class Elements:
    tensor: Tensor
    any_nan: bool = False  # a NaN may come back as any other
    cast_from: Tensor | None = None

    def has_free_nans(self) -> bool:
        return self.any_nan and bool(is_nan(self.tensor.type, self.tensor.words).any())

    def compare(self, actual: Tensor, locate: Locate, context: Context) -> list[Mismatch]:
        expected, type = self.tensor, self.tensor.type
        same = actual.bits == expected.bits
        if self.has_free_nans():
            context.choices[NAN_QUESTION] = "keeps its bits" if same else "becomes another NaN"
        if same:
            return []
        wrong = differing(type, expected.words, actual.words, self.any_nan)
        if not wrong.any():
            return []
        lane = int(wrong.argmax())
        element = lane // type.lanes
        where, probe = locate(expected, lane)
        if self.any_nan and is_nan(type, expected.words[lane : lane + 1]).all():
            probe = locate(actual, lane)[1]._replace(equal=False)
        first = str([int(index) for index in np.unravel_index(element, expected.shape)])
        if self.cast_from:
            first += f" (cast from {readable(self.cast_from.window(element, 1))[0]})"
        count = np.count_nonzero(wrong.reshape(-1, type.lanes).any(axis=1))
        above, below = excerpts_at(expected, actual, element)
        mismatch = Mismatch(
            patterns=explain(expected, actual, self.any_nan, self.cast_from) or (UNEXPLAINED,),
            detail=f"first at element {first}, {where}; {count} of {expected.size} elements differ",
            expected=above,
            actual=below,
            probes=(probe,),
            element=element,
            conclusive=_is_conclusive(type, actual.words[wrong]),
        )
        return [mismatch]

    def in_raw(self, raw: bytes, at: Position, holder: str, context: Context) -> list[Mismatch]:
        """`holder` names where the bytes are, such as "raw_data"."""
        tensor, type = self.tensor, self.tensor.type
        right = to_raw(tensor)

        def locate(held: Tensor, lane: int) -> tuple[str, Probe]:
            start, stop = span(type, lane // type.lanes)
            probe = Probe(at.then("hex", start, stop), to_raw(held)[start:stop].hex(" "))
            return f"{holder} offset {start}", probe

        if len(raw) == len(right):
            mismatches = self.compare(from_raw(type, tensor.shape, raw), locate, context)
            only_padding_differs = not mismatches and type.packed and raw != right
            if not only_padding_differs:
                return mismatches
            if type.per_entry > 1:  # onnx.proto asks for zero padding of the 6-bit types only
                context.choices[PADDING_QUESTION] = "are not zero"
                return []
        start = _first_difference(np.frombuffer(right, np.uint8), np.frombuffer(raw, np.uint8))
        due = right[start : start + 8].hex(" ")
        mismatch = Mismatch(
            patterns=explain_raw(tensor, raw) or (UNEXPLAINED,),
            detail=f"first at {holder} offset {start}; {len(raw)} bytes where {len(right)} are due",
            expected=Excerpt(due, f"{len(right)} bytes"),
            actual=Excerpt(raw[start : start + 8].hex(" "), f"{len(raw)} bytes"),
            probes=(Probe(at.then("hex", start, start + 8), due),),
            conclusive=8 * len(right) >= CONCLUSIVE_BITS,
        )
        return [mismatch]

    def in_entries(self, entries: Words, at: Position, context: Context) -> list[Mismatch]:
        tensor, type = self.tensor, self.tensor.type

        def locate(held: Tensor, lane: int) -> tuple[str, Probe]:
            index = lane // type.per_entry
            values = _entry_values(type, to_entries(held)[index : index + 1])
            probe = Probe(at.then("entries", index, index + 1), repr(values))
            return f"{type.field} entry {index}", probe

        if len(entries) == entry_count(type, tensor.shape):
            actual = from_entries(type, tensor.shape, entries)
            if np.array_equal(to_entries(actual), entries):
                return self.compare(actual, locate, context)
            if type.per_entry > 1 and (entries <= 0xFF).all():
                context.choices[PADDING_QUESTION] = "are not zero"
                return self.compare(actual, locate, context)
        # The count is wrong, or an entry has bits that the type has no room for.
        right = to_entries(tensor)
        start = _first_difference(right, entries)
        where, probe = locate(tensor, start * type.per_entry)
        element = start * type.per_entry // type.lanes

        def excerpt(field: Words) -> Excerpt:
            shown = _entry_values(type, field[start : start + 1])
            return Excerpt("", f"{shown} of {len(field)} entries")

        mismatch = Mismatch(
            patterns=explain_entries(tensor, entries) or (UNEXPLAINED,),
            detail=f"first at {where}",
            expected=excerpt(right),
            actual=excerpt(entries),
            probes=(probe,),
            element=min(element, max(tensor.size - 1, 0)),
            conclusive=tensor.size * type.bits >= CONCLUSIVE_BITS,
        )
        return [mismatch]


def span(type: ElementType, element: int) -> tuple[int, int]:
    """The bytes of raw_data that hold an element."""
    bits = type.bits * type.lanes
    return element * bits // 8, divide_up((element + 1) * bits, 8)


def _is_conclusive(type: ElementType, wrong: Words) -> bool:
    """A few values over and over fit too many patterns: 1, -1 negated looks like a swap."""
    sample = wrong[:256].tolist()
    if type is STRING:
        return len(set(sample)) >= CONCLUSIVE_VALUES
    varied = len(set(sample)) >= min(CONCLUSIVE_VALUES, type.mask + 1)
    return varied and len(sample) * type.bits >= CONCLUSIVE_BITS


def excerpts_at(expected: Tensor, actual: Tensor, element: int) -> tuple[Excerpt, Excerpt]:
    shown = _as_wide_as_the_fault(expected, actual, element)
    return _excerpt(expected, shown), _excerpt(actual, shown)


def _as_wide_as_the_fault(expected: Tensor, actual: Tensor, element: int) -> range:
    """The element, or the smallest group round it within which bytes have only changed places."""
    type = expected.type
    size = type.width * type.lanes
    groups = () if type is STRING or type.packed else (1, 2, 4, 8, 16)
    for count in (count for count in groups if count * size <= WIDEST_SWAP):
        start = element - element % count
        above, below = (tensor.window(start, count) for tensor in (expected, actual))
        if sorted(above.bits) == sorted(below.bits):
            return range(start, start + above.size)
    return range(element, element + 1)


def _excerpt(tensor: Tensor, elements: range) -> Excerpt:
    shown = tensor.window(elements.start, len(elements))
    if tensor.type is STRING:
        return Excerpt(shown.strings[0][:16].hex(" "), repr(readable(shown)[0][:40]))
    if int(shown.words.max()) > tensor.type.mask:  # which no packing could hold
        return Excerpt(shown.words.tobytes().hex(" "), "not a pattern of the type")
    start, stop = span(tensor.type, elements[0])[0], span(tensor.type, elements[-1])[1]
    return Excerpt(to_raw(tensor)[start:stop].hex(" "), ", ".join(readable(shown)))


def _entry_values(type: ElementType, entries: Words) -> list[object]:
    """As protobuf gives them in Python."""
    if type.in_host_floats:
        entries = numbers(type, entries)
    elif type.field in ("int32_data", "int64_data"):
        entries = entries.view(np.int64)
    return list(entries.tolist())


def _first_difference(expected: Words, actual: Words) -> int:
    shared = min(len(expected), len(actual))
    [differences] = np.nonzero(expected[:shared] != actual[:shared])
    return int(differences[0]) if len(differences) else shared
