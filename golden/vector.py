"""A golden vector, and the formulas that stand in for the patterns of a large one."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..spec.tensor import Tensor
from ..spec.types import ElementType

PERIOD = 251  # a prime, so that a chunk that is dropped or moved changes the bytes
MULTIPLIER = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Vector:
    id: str  # permanent, such as "FLOAT16/nan-payloads"
    catches: str  # the mistake that it exists to catch
    tensor: Tensor
    formula: str | None = None  # "rule" in the files

    @property
    def name(self) -> str:
        """The id without its type."""
        return self.id.partition("/")[2]


def by_formula(formula: str, type: ElementType, shape: tuple[int, ...]) -> Tensor:
    """Pattern i is i for "count", and the top bits of a multiple of i for "scatter"."""
    count = math.prod(shape) * type.lanes
    if formula == "count":
        return Tensor.from_words(type, shape, np.arange(count))
    unused = 64 - type.mask.bit_length()
    period = [((i + 1) * MULTIPLIER % 2**64) >> unused for i in range(min(count, PERIOD))]
    words = np.tile(np.array(period, f">u{type.width}"), count // PERIOD + 1)
    return Tensor.from_words(type, shape, words[:count])
