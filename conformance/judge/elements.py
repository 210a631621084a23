"""Expectations about a tensor's elements: in an array, in raw bytes or in a typed field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..reports.model import Excerpt
from ..spec.rounding import round_to
from ..spec.storage import entry_count, from_entries, from_raw, to_entries, to_raw
from ..spec.tensor import Tensor, Words
from ..spec.types import FLOAT, STRING, ElementType
from ..spec.values import is_nan, numbers, readable
from .diagnosis import differing, explain, explain_entries, explain_raw
from .mismatch import Mismatch, differs
from .structure import Context, Expectation, garbled

NAN_QUESTION = "a NaN that passes through a host float or a cast"
PADDING_QUESTION = "the unused bits of a last 4-bit or 2-bit byte"
Locate = Callable[
    [int], tuple[str, str, Any]
]  # a lane's index to its place, probe and wanted value


@dataclass(frozen=True)
class Elements:
    tensor: Tensor
    any_nan: bool = False  # a NaN may come back as any other
    source: Tensor | None = None  # the input, where the tensor is the result of a cast
    verb: ClassVar[str] = "written"

    def has_free_nans(self) -> bool:
        type = self.tensor.type
        return self.any_nan and bool(type.format) and bool(is_nan(type, self.tensor.words).any())

    def compare(self, actual: Tensor, locate: Locate, context: Context) -> Mismatch | None:
        expected, type = self.tensor, self.tensor.type
        same = actual.bits == expected.bits
        if self.has_free_nans():
            context.choices[NAN_QUESTION] = "keeps its bits" if same else "becomes another NaN"
        if same:
            return None
        wrong = differing(type, expected.words, actual.words, self.any_nan)
        if not wrong.any():
            return None
        lane = int(wrong.argmax())
        element = lane // type.lanes
        index = [int(i) for i in np.unravel_index(element, expected.shape)]
        count = np.count_nonzero(wrong.reshape(-1, type.lanes).any(axis=1))
        place, probe, wanted = locate(lane)
        cast = f" (cast from {readable(self.source.window(element, 1))[0]})" if self.source else ""
        return Mismatch(
            tuple(explain(expected, actual, self.any_nan, self.source)) or ("unexplained",),
            f"first at element {index}{cast}, {place}; {count} of {expected.size} elements differ",
            _excerpt(expected, element),
            _excerpt(actual, element),
            probe,
            wanted,
            element,
            self.verb,
        )

    def in_raw(self, raw: bytes, at: str, place: str, context: Context) -> Mismatch | None:
        tensor, type = self.tensor, self.tensor.type
        right = to_raw(tensor)

        def locate(lane: int) -> tuple[str, str, Any]:
            start, stop = _span(type, lane // type.lanes)
            return (
                f"{place} offset {start}",
                f"{at}[{start}:{stop}].hex(' ')",
                right[start:stop].hex(" "),
            )

        if len(raw) == len(right):
            mismatch = self.compare(from_raw(type, tensor.shape, raw), locate, context)
            if mismatch or raw == right or not type.packed:
                return mismatch
            if type.per_entry > 1:  # onnx.proto asks for zero padding of the 6-bit types only
                context.choices[PADDING_QUESTION] = "are not zero"
                return None
        start = _first_difference(np.frombuffer(right, np.uint8), np.frombuffer(raw, np.uint8))
        shown = [
            Excerpt(data[start : start + 8].hex(" "), f"{len(data)} bytes") for data in (right, raw)
        ]
        return Mismatch(
            tuple(explain_raw(tensor, raw)) or ("unexplained",),
            f"first at {place} offset {start}; {len(raw)} bytes where {len(right)} are due",
            shown[0],
            shown[1],
            f"{at}[{start}:{start + 8}].hex(' ')",
            shown[0].hex,
        )

    def in_entries(self, entries: Words, at: str, context: Context) -> Mismatch | None:
        tensor, type = self.tensor, self.tensor.type
        right = to_entries(tensor)

        def locate(lane: int) -> tuple[str, str, Any]:
            index = lane // type.per_entry
            probe = f"repr({at}[{index}:{index + 1}])"
            return (
                f"{type.field} entry {index}",
                probe,
                repr(_entry_values(type, right[index : index + 1])),
            )

        if len(entries) == entry_count(type, tensor.shape):
            actual = from_entries(type, tensor.shape, entries)
            if type.per_entry > 1 and (entries <= 0xFF).all():
                mismatch = self.in_raw(entries.astype(np.uint8).tobytes(), at, type.field, context)
                return mismatch and self.compare(actual, locate, context)
            if np.array_equal(to_entries(actual), entries):
                return self.compare(actual, locate, context)
        start = _first_difference(right, entries)
        place, probe, wanted = locate(start * type.per_entry)
        shown = [
            Excerpt("", f"{_entry_values(type, field[start : start + 1])} of {len(field)} entries")
            for field in (right, entries)
        ]
        patterns = tuple(explain_entries(tensor, entries)) or ("unexplained",)
        element = min(start * type.per_entry // type.lanes, max(tensor.size - 1, 0))
        return Mismatch(patterns, f"first at {place}", shown[0], shown[1], probe, wanted, element)


@dataclass(frozen=True)
class Holds(Elements, Expectation):
    """An array with this type, shape and elements."""

    verb = "read"

    def check(self, actual: Any, at: str, context: Context) -> Mismatch | None:
        tensor, type = self.tensor, self.tensor.type
        if not isinstance(actual, dict) or not {"type", "shape", "bits"} <= actual.keys():
            return garbled(at, "an array", actual)
        widened = context.widened and not type.in_numpy
        given = FLOAT if widened else type
        if actual["type"] != given.name:
            mismatch = differs("type", f"{at}.dtype", given.name, actual["type"])
            return replace(mismatch, probe=f"{at}.dtype.name", wanted=given.dtype)
        if actual["shape"] != list(tensor.shape):
            return differs("shape", f"list({at}.shape)", list(tensor.shape), actual["shape"])
        bits = tuple(actual["bits"]) if isinstance(actual["bits"], list) else actual["bits"]
        if bits == tensor.bits and not (widened or self.any_nan):
            return None
        if not _fills(given, tensor.size, bits):
            return garbled(at, f"the bits of {tensor.size} {given} elements", bits)

        def locate(lane: int) -> tuple[str, str, Any]:
            item, pattern = f"np.ravel({at})", tensor.words[lane : lane + 1]
            place = f"byte offset {_span(type, lane // type.lanes)[0]}"
            if type is STRING:
                return "byte offset 0 of the string", f"{item}[{lane}]", pattern[0].decode()
            if widened:
                return place, f"repr(float({item}[{lane}]))", repr(float(numbers(type, pattern)[0]))
            return place, f"hex(int({item}.view('u{type.width}')[{lane}]))", hex(int(pattern[0]))

        found = Tensor(given, tensor.shape, bits)
        if not widened:
            return self.compare(found, locate, context)
        if narrowed := _narrow(type, found):
            return replace(self, any_nan=True).compare(narrowed, locate, context)
        return garbled(at, f"values of {type}", readable(found.window(0, 8)))


@dataclass(frozen=True)
class Bytes(Elements, Expectation):
    """The tensor as raw_data has it."""

    def check(self, actual: Any, at: str, context: Context) -> Mismatch | None:
        if not isinstance(actual, bytes):
            return garbled(at, "bytes", actual)
        return self.in_raw(actual, at, "byte", context)


def _fills(type: ElementType, size: int, bits: Any) -> bool:
    if type is STRING:
        return isinstance(bits, tuple) and [isinstance(b, bytes) for b in bits] == [True] * size
    return isinstance(bits, bytes) and len(bits) == size * type.lanes * type.width


def _narrow(type: ElementType, wide: Tensor) -> Tensor | None:
    """The patterns of float32 values, if the type has every one of them exactly."""
    values = numbers(FLOAT, wide.words)
    if type.format:
        words = round_to(type, values, saturate=False)
    else:
        words = np.nan_to_num(values).clip(-256, 256).astype(np.int64) & type.mask
    exact = np.array_equal(numbers(type, words), values, equal_nan=True)
    return Tensor.from_words(type, wide.shape, words) if exact else None


def _span(type: ElementType, element: int) -> tuple[int, int]:
    """The bytes of raw_data that hold an element."""
    bits = type.bits * type.lanes
    return element * bits // 8, -(-(element + 1) * bits // 8)


def _excerpt(tensor: Tensor, element: int) -> Excerpt:
    shown = tensor.window(element, 1)
    if tensor.type is STRING:
        return Excerpt(shown.patterns[0][:16].hex(" "), repr(readable(shown)[0][:40]))
    if shown.patterns[0] > tensor.type.mask:  # which no packing could hold
        return Excerpt(shown.words.tobytes().hex(" "), "not a pattern of the type")
    start, stop = _span(tensor.type, element)
    return Excerpt(to_raw(tensor)[start:stop].hex(" "), readable(shown)[0])


def _entry_values(type: ElementType, entries: Words) -> list[Any]:
    if type.field in ("float_data", "double_data"):
        entries = numbers(type, entries)
    elif type.field in ("int32_data", "int64_data"):
        entries = entries.view(np.int64)
    return list(entries.tolist())


def _first_difference(expected: Words, actual: Words) -> int:
    shared = min(len(expected), len(actual))
    return int(np.append(expected[:shared] != actual[:shared], True).argmax())
