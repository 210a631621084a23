"""Expectations about a result that is an array, or bare bytes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..protocol.answers import ReturnedArray, array_in
from ..spec.rounding import round_to
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, STRING, TYPES, ElementType
from ..spec.values import numbers, readable
from .elements import Elements, span
from .mismatch import Mismatch, differs, garbled
from .positions import Position, Probe
from .structure import Context, Expectation


@dataclass(frozen=True)
class ArrayOf(Elements, Expectation):
    """An array with the tensor's type, shape and elements."""

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        array = array_in(actual)
        if array is None:
            return [garbled(at.then("is", "array"), "an array", actual)]
        widened = context.widened and not self.tensor.type.in_numpy
        carrier = FLOAT if widened else self.tensor.type
        if array.type != carrier.name:
            mismatch = differs("type", at.then("dtype"), carrier.name, array.type)
            # A right array may be of a tagged dtype, so the probe rules out the wrong one.
            wrong = TYPES[array.type].dtype if array.type in TYPES else array.type
            return [replace(mismatch, probes=(Probe(at.then("dtype"), wrong, equal=False),))]
        mismatches = []
        if array.shape != list(self.tensor.shape):
            mismatches = [differs("shape", at.then("shape"), list(self.tensor.shape), array.shape)]
        if not _has_room_for(array, carrier, self.tensor.size):
            wanted = f"the bits of {self.tensor.size} {carrier} elements"
            return mismatches or [garbled(at.then("is", "array"), wanted, array.bits)]
        found = Tensor(carrier, self.tensor.shape, array.bits)
        compare = self._compare_values if widened else self._compare_bits
        return mismatches + [replace(part, verb="read") for part in compare(found, at, context)]

    def _compare_bits(self, found: Tensor, at: Position, context: Context) -> list[Mismatch]:
        type = self.tensor.type

        def locate(held: Tensor, lane: int) -> tuple[str, Probe]:
            if type is STRING:
                probe = Probe(at.then("string", lane), held.strings[lane])
                return "byte offset 0 of the string", probe
            bits = at.then("bits", lane, type.width, type.mask if type.packed else 0)
            return _offset(type, lane), Probe(bits, hex(int(held.words[lane])))

        return self.compare(found, locate, context)

    def _compare_values(self, found: Tensor, at: Position, context: Context) -> list[Mismatch]:
        """For a reader that returns a narrow type's values as float32."""
        type = self.tensor.type

        def locate(held: Tensor, lane: int) -> tuple[str, Probe]:
            value = float(numbers(type, held.words[lane : lane + 1])[0])
            return _offset(type, lane), Probe(at.then("number", lane), repr(value))

        values = numbers(FLOAT, found.words)
        if type.format:
            words = round_to(type, values, saturate=False)
        else:
            words = np.nan_to_num(values).clip(-256, 256).astype(np.int64) & type.mask
        nearest = numbers(type, words)
        foreign = (nearest != values) & ~(np.isnan(nearest) & np.isnan(values))
        if foreign.any():
            mismatch = garbled(at, f"values of {type}", readable(found.window(0, 8)))
            return [replace(mismatch, probes=(locate(self.tensor, int(foreign.argmax()))[1],))]
        narrowed = Tensor.from_words(type, found.shape, words)
        return replace(self, any_nan=True).compare(narrowed, locate, context)


@dataclass(frozen=True)
class RawDataOf(Elements, Expectation):
    """The tensor's bytes, as raw_data has them."""

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if not isinstance(actual, bytes):
            return [garbled(at.then("is", "bytes"), "bytes", actual)]
        return self.in_raw(actual, at, "byte", context)


def _has_room_for(array: ReturnedArray, type: ElementType, size: int) -> bool:
    if type is STRING:
        return isinstance(array.bits, tuple) and len(array.bits) == size
    due = size * type.lanes * type.width
    return isinstance(array.bits, bytes) and len(array.bits) == due


def _offset(type: ElementType, lane: int) -> str:
    start, _ = span(type, lane // type.lanes)
    return f"byte offset {start}"
