"""Which patterns explain a wrong answer. One counts only if it predicts every byte."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..spec.rounding import ladder, round_to
from ..spec.storage import from_raw, raw_size, regroup, to_entries, to_raw
from ..spec.tensor import Tensor, Words
from ..spec.types import STRING, ElementType
from ..spec.values import holding, is_nan, largest, numbers, sign_bit

Suspects = Iterator[tuple[str, Words]]


def differing(type: ElementType, expected: Words, actual: Words, any_nan: bool) -> Words:
    wrong: Words = expected != actual
    return wrong & ~(is_nan(type, expected) & is_nan(type, actual)) if any_nan else wrong


def explain(expected: Tensor, actual: Tensor, any_nan: bool, source: Tensor | None) -> list[str]:
    """Patterns for tensors of one type and shape. `source` is the input of a narrowing cast."""
    type, got = expected.type, actual.words
    wrong = differing(type, expected.words, got, any_nan)
    with np.errstate(all="ignore"):
        if type is STRING:
            suspects = [*_reordered(expected), *_cut(expected)]
        elif source:
            suspects = [*_miscast(expected, got, source), *_misplaced(expected)]
        else:
            suspects = [*_misplaced(expected), *_reordered(expected), *_misread(expected)]
    found = [name for name, words in suspects if not differing(type, words, got, any_nan).any()]
    if type.format:
        before, after = expected.words[wrong], got[wrong]
        if (is_nan(type, before) & is_nan(type, after)).all():
            # Any arithmetic predicts the usual NaN, so that is no evidence for one kind of it.
            found = [*(n for n in found if n not in ("value-cast", "digits-lost")), "nan-payload"]
        if not (numbers(type, before).any() or numbers(type, after).any()):
            found.append("zero-sign")
    return list(dict.fromkeys(found))


def explain_raw(expected: Tensor, raw: bytes) -> list[str]:
    """Patterns that show only in raw_data as a whole, and not in the elements."""
    right = to_raw(expected)
    fits = {
        "unpacked": expected.type.packed and raw in _unpacked(expected) and len(raw) > len(right),
        "padding": len(raw) >= len(right)
        and from_raw(expected.type, expected.shape, raw[: len(right)]) == expected
        and not any(raw[len(right) :]),
        "truncated": len(raw) < len(right) and right.startswith(raw),
    }
    return [name for name, fit in fits.items() if fit]


def explain_entries(expected: Tensor, entries: Words) -> list[str]:
    """Patterns that show only in a typed field as a whole, and not in the elements."""
    type, right = expected.type, to_entries(expected)
    fits = {
        "truncated": np.array_equal(entries, right[: len(entries)]) and len(entries) < len(right)
    }
    if type is not STRING and type.bits < 64:
        unused = 64 - type.bits * type.per_entry
        shifted = right << np.uint64(unused)
        extended = (shifted.view(np.int64) >> unused).view(np.uint64)
        with np.errstate(all="ignore"):
            whole = numbers(type, expected.words).astype(np.int64).view(np.uint64)
        fits |= {
            "sign-extension": any(
                np.array_equal(entries, e) for e in (extended, shifted >> np.uint64(unused))
            ),
            "unpacked": len(entries) > len(right)
            and entries.astype("u1").tobytes() in _unpacked(expected),
            "value-cast": bool(type.format) and np.array_equal(entries, whole),
        }
    return [name for name, fit in fits.items() if fit]


def _unpacked(tensor: Tensor) -> list[bytes]:
    """One byte for each element, with the sign extended or not."""
    signed = numbers(tensor.type, tensor.words) if tensor.type.kind == "int" else tensor.words
    return [tensor.words.tobytes(), signed.astype(np.uint8).tobytes()]


def _misplaced(expected: Tensor) -> Suspects:
    """The right bits in the wrong place within raw_data."""
    type, raw = expected.type, np.frombuffer(to_raw(expected), np.uint8)
    for width in sorted((2, 4, 8, 16), key=lambda width: width != type.width):
        if len(raw) % width == 0:
            swapped = from_raw(type, expected.shape, raw.reshape(-1, width)[:, ::-1].tobytes())
            yield "byte-swap" if width == type.width else f"swap-{width}", swapped.words
    if type.lanes == 2:
        yield "complex-parts", expected.words.reshape(-1, 2)[:, ::-1].ravel()
    if type.width == 8:
        halves = raw.reshape(-1, 2, 4)[:, ::-1].tobytes()
        yield "halves", from_raw(type, expected.shape, halves).words
    # On a big-endian host, too wide a swap mends each element and reverses their order.
    for width in (4, 8, 16):
        if 1 < type.width < width and len(raw) % width == 0:
            yield f"swap-{width}", expected.words.reshape(-1, width // type.width)[:, ::-1].ravel()
    if type.packed:
        high_first = np.unpackbits(expected.words[:, None], axis=1)[:, -type.bits :]
        yield "bit-order", from_raw(type, expected.shape, np.packbits(high_first).tobytes()).words
        groups = np.unpackbits(raw)[: expected.size * type.bits].reshape(-1, type.bits)
        yield "bit-order", np.packbits(groups, axis=1).ravel() >> 8 - type.bits
        for unpacked in _unpacked(expected):
            start = unpacked[: raw_size(type, expected.shape)]
            yield "unpacked", from_raw(type, expected.shape, start).words
        if len(raw) == expected.size:
            yield "unpacked", raw
    if type.packed and type.kind == "int":
        smeared = np.zeros(len(raw), np.uint8)
        extended = np.frombuffer(_unpacked(expected)[1], np.uint8)
        for place in range(type.per_entry):
            column = extended[place :: type.per_entry]
            smeared[: len(column)] |= column << place * type.bits
        yield "sign-extension", regroup(smeared, 8, type.bits, expected.size)


def _reordered(expected: Tensor) -> Suspects:
    index = np.arange(expected.size)
    elements = expected.words.reshape(-1, expected.type.lanes)
    yield "column-major", elements[index.reshape(expected.shape).ravel("F")].ravel()
    yield "column-major", elements[index.reshape(expected.shape, order="F").ravel()].ravel()


def _cut(expected: Tensor) -> Suspects:
    yield "nul-cut", np.array([text.partition(b"\0")[0] for text in expected.patterns], object)


def _misread(expected: Tensor) -> Suspects:
    """Values that went through arithmetic on the way."""
    type, values = expected.type, numbers(expected.type, expected.words)
    if type.format and type.bits <= 16:
        yield "value-cast", round_to(type, expected.words.astype(np.float64), saturate=False)
        yield "value-cast", values.astype(np.int64) & type.mask
    elif type.format:
        printed = np.array([float(f"{value:g}") for value in values[:4096].tolist()])
        if len(printed) == len(values):
            yield "digits-lost", printed.astype(f"f{type.width}").view(f"u{type.width}")
    elif type.bits == 64:
        yield "through-double", holding(type, values.astype(np.float64)).words


def _miscast(expected: Tensor, got: Words, source: Tensor) -> Suspects:
    type, values = expected.type, numbers(source.type, source.words)
    # An integer type's largest value may round up as a float, so the bound is the next one.
    beyond = (
        np.abs(values) > ladder(type)[-2]
        if type.format
        else (values >= largest(type) + 1) | (values < -sign_bit(type))
    )
    if (
        type.format
        and type.format.style == "scale"
        and is_nan(type, expected.words[beyond | (values < ladder(type)[0])]).any()
    ):
        yield "rounded-first", round_to(type, values, "nearest", saturate=False)
        return
    yield "not-saturated", np.where(beyond, got, expected.words)
    if not type.format or type.format.style == "scale":
        return
    saturate = type.bits <= 8
    yield (
        "double-rounding",
        round_to(type, values.astype(np.float32).astype(np.float64), "even", saturate),
    )
    yield "toward-zero", round_to(type, values, "down", saturate)
    yield "ties-away", round_to(type, values, "nearest", saturate)
    if type.format.style == "fnuz":
        vanishes = (expected.words == 0) & np.signbit(values) & (got == sign_bit(type))
        yield "negative-zero-nan", np.where(vanishes, got, expected.words)
