"""The inputs that a rule is given. Only generated ones depend on the seed and the profile."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass
from functools import cache, cached_property

from .. import golden
from ..arrays.array import Array, laid_out
from ..arrays.layouts import Layout, layouts_of
from ..errors import no_such
from ..spec.types import ElementType

IN_EVERY_LAYOUT = ("one", "rank-3", "extremes")  # the other vectors are only contiguous


@dataclass(frozen=True)
class Sample:
    array: Array
    vector: golden.Vector | None = None  # None for a generated tensor

    @cached_property
    def id(self) -> str:
        tensor, layout = self.array.tensor, self.array.layout
        if self.vector:
            name = self.vector.id
        else:
            checksum = zlib.crc32(repr((tensor.shape, tensor.bits)).encode())
            name = f"{tensor.type}/generated-{checksum:08x}"
        return name if layout == "c" else f"{name}+{layout}"

    @cached_property
    def contiguous(self) -> Sample:
        return Sample(Array(self.array.tensor), self.vector)


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """Which of a type's samples a rule gets."""

    description: str
    vectors: tuple[str, ...] | None = None  # by name; None for all
    max_elements: int = 2**27
    percent: int = 100  # of the generated tensors, rounded up

    def __post_init__(self) -> None:
        for name in self.vectors or ():
            if name not in golden.names():
                raise no_such("vector", name, sorted(golden.names()))

    def golden(self, type: ElementType) -> list[Sample]:
        return [
            sample
            for sample in _golden_samples(type)
            if sample.array.tensor.size <= self.max_elements
            and sample.vector
            and (self.vectors is None or sample.vector.name in self.vectors)
        ]

    def generated(self, drawn: list[Sample], operation: str) -> list[Sample]:
        if self.percent == 100:
            return drawn
        # Each operation takes its own few, so that together they see most of what was drawn.
        start = zlib.crc32(operation.encode()) % len(drawn)
        rotated = drawn[start:] + drawn[:start]
        fitting = [sample for sample in rotated if sample.array.tensor.size <= self.max_elements]
        return fitting[: math.ceil(len(drawn) * self.percent / 100)]


@cache
def _golden_samples(type: ElementType) -> list[Sample]:
    samples = []
    for vector in golden.load(type):
        layouts: list[Layout] = layouts_of(type) if vector.name in IN_EVERY_LAYOUT else ["c"]
        samples += [Sample(laid_out(vector.tensor, layout), vector) for layout in layouts]
    return samples


EVERY_TENSOR = Sampling(description="all")
# A typed field takes a Python object for each entry.
UP_TO_64K = Sampling(description="up to 64 Ki", max_elements=2**16)
# For calls that cost far more than a conversion. Between them, these vectors have every special
# value, every byte position, an odd length past 1 KiB, no axes and no elements.
A_FEW = Sampling(
    description="a few",
    vectors=("specials", "inner-nul", "scalar", "empty-2x0x3", "rank-3", "1-kib"),
    percent=2,
)
# A parser stops at its first bad token, so in text the NaNs also go alone.
A_FEW_FOR_TEXT = Sampling(
    description="for text",
    vectors=("specials", "inner-nul", "scalar", "empty-2x0x3", "rank-3", "1-kib", "nan-payloads"),
    max_elements=2**8,
    percent=2,
)
A_FEW_FOR_FILES = Sampling(
    description="for files", vectors=("specials", "empty-2x0x3", "rank-3", "1-kib"), percent=1
)
# For calls that take many tensors at once.
MANY_TO_A_MODEL = Sampling(
    description="many to a model", vectors=("specials", "empty-2x0x3"), percent=20
)
FOR_ONE_SESSION = Sampling(description="for one session", vectors=A_FEW.vectors, percent=20)
SPECIALS_ONLY = Sampling(description="specials", vectors=("specials",), percent=1)
