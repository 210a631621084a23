"""Which vectors each type has. They are derived from the spec, and none comes from a library."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..spec.tensor import Tensor
from ..spec.types import STRING, ElementType
from ..spec.values import one, specials
from .vector import Vector, by_formula

SPECIALS = {
    "extremes": "overflow, or a sign bit that is extended or dropped",
    "zeros": "comparing or storing by value, where -0 equals 0",
    "subnormals": "flushing tiny values to zero",
    "infinities": "clamping, or turning an infinity into NaN",
    "nan-payloads": "passing bits through a host float, which quiets or replaces a NaN",
    "past-2-53": "passing an integer through a double",
}
MIXED = "any of the above, on a route too slow to try each alone"
SHAPES = {
    "scalar": ((), "treating rank 0 as empty, or as rank 1"),
    "empty": ((0,), "assuming that there is a payload"),
    "empty-2x0x3": ((2, 0, 3), "losing the other sides of an empty shape"),
    "empty-0x0": ((0, 0), "dividing by a side"),
    "rank-2": ((2, 3), "column-major order, or padding each row"),
    "rank-3": ((3, 5, 2), "following the strides of memory instead of the shape"),
    "rank-4": ((2, 1, 3, 4), "dropping a side of length 1"),
    "rank-5": ((2, 3, 1, 2, 3), "reversing or rotating the axes"),
}
STRINGS = {
    "one": (["a"], "storing a string anywhere but string_data"),
    "empty-string": (["", "a", ""], "dropping an element that has no bytes"),
    "non-ascii": (["\xe9", "Gr\xf6\xdfe", "\u65e5\u672c"], "an encoding other than UTF-8"),
    "astral": (["\U0001f600", "\U00010348x"], "surrogate pairs, as in CESU-8"),
    "combining-marks": (["e\u0301", "\xe9", "a\u0323\u0307"], "Unicode normalisation"),
    "inner-nul": (["a\0b", "\0c"], "ending a string at its first NUL"),
    "punctuation": (
        [' "q" ', "a\\b", "{1,2}", "l1\r\nl2\t"],
        "trimming, or escapes in a text form",
    ),
    "long": (["0123456789\xe9" * 1400, "z"], "a fixed buffer, or a length of more than two bytes"),
}
# One type for each way of swapping or packing; the others stop at 64 KiB.
MEBIBYTES = {"FLOAT": 4, "BFLOAT16": 1, "INT64": 1, "COMPLEX64": 1, "INT4": 1, "FLOAT6E2M3": 1}


def vectors(type: ElementType) -> Iterator[Vector]:
    yield from _strings() if type is STRING else _numbers(type)
    for name, (shape, catches) in SHAPES.items():
        yield Vector(f"{type}/{name}", catches, _varied(type, shape))


def _flat(type: ElementType, name: str, catches: str, patterns: list[int]) -> Vector:
    if type.lanes == 2:
        patterns = patterns + patterns[::-1] if len(patterns) > 1 else [*patterns, 0]
    tensor = Tensor.of(type, [len(patterns) // type.lanes], patterns)
    return Vector(f"{type}/{name}", catches, tensor)


def _varied(type: ElementType, shape: tuple[int, ...]) -> Tensor:
    if type is STRING:
        return Tensor.of(type, shape, [b"s%d" % index for index in range(math.prod(shape))])
    return by_formula("scatter", type, shape)


def _strings() -> Iterator[Vector]:
    for name, (texts, catches) in STRINGS.items():
        tensor = Tensor.of(STRING, [len(texts)], [text.encode() for text in texts])
        yield Vector(f"STRING/{name}", catches, tensor)
    every = [text for texts, _ in STRINGS.values() for text in texts]
    mixed = [text.encode() for text in every if len(text) < 99 and "\0" not in text]
    yield Vector("STRING/specials", MIXED, Tensor.of(STRING, [len(mixed)], mixed))


def _numbers(type: ElementType) -> Iterator[Vector]:
    yield _flat(type, "one", "host byte order, in its plainest form", [one(type)])
    if type.kind != "bool":
        count = max(16 // type.width, 4) if type.bits > 2 else 4
        octets = bytes(range(0x11, 0x11 + count * type.width))
        words = [int.from_bytes(octets[i::count]) & type.mask for i in range(count)]
        tensor = Tensor.of(type, [count // type.lanes], words)
        yield Vector(f"{type}/distinct-bytes", "any permutation of bytes or of codes", tensor)
    for name, patterns in specials(type).items():
        yield _flat(type, name, SPECIALS[name], patterns)
    mixed = [pattern for group in specials(type).values() for pattern in group]
    yield _flat(type, "specials", MIXED, mixed)
    if type.lanes == 2:
        tensor = Tensor.of(type, [1], [one(type), 1 << (type.bits - 2)])
        yield Vector(f"{type}/unequal-parts", "swapping a whole element, not each part", tensor)
    if type.packed:
        for length in range(1, 9):
            patterns = [(type.mask - index) & type.mask for index in range(length)]
            yield _flat(
                type, f"length-{length}", "a last byte that is lost or badly padded", patterns
            )
    if type.bits <= 16:
        tensor = by_formula("count", type, (type.mask + 1,))
        yield Vector(f"{type}/all-patterns", "any one pattern that is mishandled", tensor, "count")
    sizes = {"1-kib": 2**10, "64-kib": 2**16}
    if type.name in MEBIBYTES:
        sizes[f"{MEBIBYTES[type.name]}-mib"] = MEBIBYTES[type.name] * 2**20
    for name, size in sizes.items():
        # Just past the round figure, and odd, so that the last chunk is a partial one.
        filling = size * 8 // (type.bits * type.lanes)
        tensor = by_formula("scatter", type, ((filling + 1) | 1,))
        yield Vector(f"{type}/{name}", "another code path for larger tensors", tensor, "scatter")
