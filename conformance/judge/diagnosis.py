"""Which patterns fit a wrong answer. One fits only if it accounts for every byte."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..common.grouping import unique
from ..spec.rounding import ladder, round_to
from ..spec.storage import from_raw, raw_size, regroup, to_entries, to_raw
from ..spec.tensor import Tensor, Words
from ..spec.types import STRING, ElementType
from ..spec.values import from_values, is_nan, largest, numbers, sign_bit

# Patterns, each with the elements that an implementation with that mistake would give.
Predictions = Iterator[tuple[str, Words]]
LONGEST_PRINTED = 4096  # elements; printing is too slow to try on more


def differing(type: ElementType, expected: Words, actual: Words, any_nan: bool) -> np.ndarray:
    wrong: np.ndarray = expected != actual
    if any_nan:
        wrong &= ~(is_nan(type, expected) & is_nan(type, actual))
    return wrong


def explain(
    expected: Tensor, actual: Tensor, any_nan: bool = False, cast_from: Tensor | None = None
) -> tuple[str, ...]:
    """The patterns that fit two tensors of one type and shape, likeliest first."""
    type, got = expected.type, actual.words
    with np.errstate(all="ignore"):
        fitting = [
            pattern
            for pattern, words in _predictions(expected, got, cast_from)
            if not differing(type, words, got, any_nan).any()
        ]
    if type.format:
        wrong = differing(type, expected.words, got, any_nan)
        before, after = expected.words[wrong], got[wrong]
        if is_nan(type, before).all() and is_nan(type, after).all():
            # Any arithmetic predicts the usual NaN, so that is no evidence for one kind of it.
            fitting = [name for name in fitting if name not in ("value-cast", "digits-lost")]
            fitting.append("nan-payload")
        if not numbers(type, before).any() and not numbers(type, after).any():
            fitting.append("zero-sign")
    if type is STRING and not fitting and all(map(_runs_on, expected.strings, actual.strings)):
        fitting.append("run-on")
    if type is not STRING and not got.any():
        fitting.append("zeros")
    return tuple(unique(fitting))


def _runs_on(expected: bytes, actual: bytes) -> bool:
    """Whether it reads as a C string would, that is followed by more than a NUL."""
    return actual.startswith(expected.partition(b"\0")[0])


def explain_raw(expected: Tensor, raw: bytes) -> tuple[str, ...]:
    """The patterns that show only in raw_data as a whole, and not in the elements."""
    right, fitting = to_raw(expected), []
    if expected.type.packed and len(raw) > len(right) and raw in _unpacked(expected):
        fitting.append("unpacked")
    if len(raw) >= len(right):
        start, rest = raw[: len(right)], raw[len(right) :]
        if from_raw(expected.type, expected.shape, start) == expected and not any(rest):
            fitting.append("padding")
    elif right.startswith(raw):
        fitting.append("truncated")
    return tuple(fitting)


def explain_entries(expected: Tensor, entries: Words) -> tuple[str, ...]:
    """The patterns that show only in a typed field as a whole, and not in the elements."""
    type, right, fitting = expected.type, to_entries(expected), []
    if len(entries) < len(right) and np.array_equal(entries, right[: len(entries)]):
        fitting.append("truncated")
    if type is STRING or type.bits == 64:
        return tuple(fitting)
    unused = 64 - type.bits * type.per_entry
    at_top = right << np.uint64(unused)
    sign_extended = (at_top.view(np.int64) >> unused).view(np.uint64)
    zero_extended = at_top >> np.uint64(unused)
    if np.array_equal(entries, sign_extended) or np.array_equal(entries, zero_extended):
        fitting.append("sign-extension")
    if len(entries) > len(right) and entries.astype(np.uint8).tobytes() in _unpacked(expected):
        fitting.append("unpacked")
    with np.errstate(all="ignore"):
        whole_values = numbers(type, expected.words).astype(np.int64).view(np.uint64)
    if type.format and np.array_equal(entries, whole_values):
        fitting.append("value-cast")
    return tuple(fitting)


def _predictions(expected: Tensor, got: Words, cast_from: Tensor | None) -> Predictions:
    if expected.type is STRING:
        yield from _reordered(expected)
        yield "nul-cut", np.array([text.partition(b"\0")[0] for text in expected.strings], object)
        yield "repr", np.array([repr(text).encode() for text in expected.strings], object)
        return
    if cast_from:
        yield from _miscast(expected, got, numbers(cast_from.type, cast_from.words))
    yield from _swapped(expected)
    if expected.type.packed:
        yield from _mispacked(expected)
    if not cast_from:
        yield from _reordered(expected)
        yield from _through_arithmetic(expected)


def _unpacked(tensor: Tensor) -> tuple[bytes, bytes]:
    """One byte for each element: with the unused bits zero, and with the sign extended."""
    signed = numbers(tensor.type, tensor.words) if tensor.type.kind == "int" else tensor.words
    return tensor.words.tobytes(), signed.astype(np.uint8).tobytes()


def _swapped(expected: Tensor) -> Predictions:
    """The right bytes in the wrong order."""
    type, raw = expected.type, np.frombuffer(to_raw(expected), np.uint8)

    def read(octets: np.ndarray) -> Words:
        return from_raw(type, expected.shape, octets.tobytes()).words

    if type.width > 1:
        yield "byte-swap", read(raw.reshape(-1, type.width)[:, ::-1])
    for width in (2, 4, 8, 16):
        if width != type.width and len(raw) % width == 0:
            yield f"swap-{width}", read(raw.reshape(-1, width)[:, ::-1])
    if type.lanes == 2:
        yield "complex-parts", expected.words.reshape(-1, 2)[:, ::-1].ravel()
    if type.width == 8:
        yield "halves", read(raw.reshape(-1, 2, 4)[:, ::-1])
    # On a big-endian host, too wide a swap mends each element and reverses their order.
    for width in (4, 8, 16):
        if 1 < type.width < width and len(raw) % width == 0:
            yield f"swap-{width}", expected.words.reshape(-1, width // type.width)[:, ::-1].ravel()


def _mispacked(expected: Tensor) -> Predictions:
    type, raw = expected.type, np.frombuffer(to_raw(expected), np.uint8)
    # Written from the high bits down, and read so.
    code_bits = np.unpackbits(expected.words[:, None], axis=1)[:, -type.bits :]
    yield "bit-order", from_raw(type, expected.shape, np.packbits(code_bits).tobytes()).words
    groups = np.unpackbits(raw)[: expected.size * type.bits].reshape(-1, type.bits)
    yield "bit-order", np.packbits(groups, axis=1).ravel() >> (8 - type.bits)
    # Written a byte to an element, and read so.
    for unpacked in _unpacked(expected):
        start = unpacked[: raw_size(type, expected.shape)]
        yield "unpacked", from_raw(type, expected.shape, start).words
    if len(raw) == expected.size:
        yield "unpacked", raw
    if type.kind == "int":
        # Packed without a mask, so that the sign of each element spills over those above it.
        _, sign_extended = _unpacked(expected)
        smeared = np.zeros(len(raw), np.uint8)
        for position in range(type.per_entry):
            column = np.frombuffer(sign_extended, np.uint8)[position :: type.per_entry]
            smeared[: len(column)] |= column << (position * type.bits)
        yield "sign-extension", regroup(smeared, 8, type.bits, expected.size)


def _reordered(expected: Tensor) -> Predictions:
    index = np.arange(expected.size)
    elements = expected.words.reshape(-1, expected.type.lanes)
    written_by_column = index.reshape(expected.shape).ravel("F")
    read_by_column = index.reshape(expected.shape, order="F").ravel()
    for order in (written_by_column, read_by_column):
        yield "column-major", elements[order].ravel()


def _through_arithmetic(expected: Tensor) -> Predictions:
    type, values = expected.type, numbers(expected.type, expected.words)
    if type.format and type.bits <= 16:
        yield "value-cast", round_to(type, expected.words.astype(np.float64), saturate=False)
        yield "value-cast", values.astype(np.int64) & type.mask
    elif type.format and len(values) <= LONGEST_PRINTED:
        printed = np.array([float(f"{value:g}") for value in values.tolist()])
        yield "digits-lost", printed.astype(f"f{type.width}").view(f"u{type.width}")
    elif not type.format and type.bits == 64:
        yield "through-double", from_values(type, values.astype(np.float64)).words


def _miscast(expected: Tensor, got: Words, values: np.ndarray) -> Predictions:
    """`values` are the inputs of a narrowing cast."""
    type = expected.type
    if type.format:
        out_of_range = np.abs(values) > ladder(type)[-2]
    else:
        # The largest integer may round up as a float, so the bound is the next one.
        out_of_range = (values >= largest(type) + 1) | (values < -sign_bit(type))
    is_scale = type.format is not None and type.format.style == "scale"
    if is_scale and is_nan(type, expected.words).any():
        yield "rounded-first", round_to(type, values, "nearest", saturate=False)
    else:
        yield "not-saturated", np.where(out_of_range, got, expected.words)
    if type.format is None or is_scale:
        return
    saturate = type.bits <= 8
    through_float32 = values.astype(np.float32).astype(np.float64)
    yield "double-rounding", round_to(type, through_float32, "even", saturate)
    yield "toward-zero", round_to(type, values, "down", saturate)
    yield "ties-away", round_to(type, values, "nearest", saturate)
    if type.format.style == "fnuz":
        vanishes = (expected.words == 0) & np.signbit(values) & (got == sign_bit(type))
        yield "negative-zero-nan", np.where(vanishes, got, expected.words)
