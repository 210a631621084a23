"""The exact oracle for narrowing casts, written from the tables of the Cast operator.

Every value of a float of 16 bits or fewer, and every midpoint between two, is exact in float64.
So rounding is a search in a sorted table, with no arithmetic that could itself round.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from .tensor import Words
from .types import ElementType
from .values import format_of, infinities, largest, nans, numbers, sign_bit


@cache
def ladder(type: ElementType) -> Words:
    """Each finite value from pattern 0 up, then the one that would follow the largest."""
    steps = numbers(type, np.arange(largest(type) + 1))
    gap = steps[-1] - steps[-2] if sign_bit(type) else steps[-1]
    return np.append(steps, steps[-1] + gap)


def midpoints(type: ElementType) -> Words:
    result: Words = (ladder(type)[:-1] + ladder(type)[1:]) / 2
    return result


def round_to(type: ElementType, values: Words, mode: str = "even", saturate: bool = True) -> Words:
    """Patterns for float64 values. Modes: even, nearest (ties away from zero), up and down."""
    magnitude, top = np.abs(values), largest(type)
    if mode == "up":
        rung = np.searchsorted(ladder(type), magnitude, "left")
    elif mode == "down":
        rung = np.maximum(np.searchsorted(ladder(type), magnitude, "right") - 1, 0)
    else:
        rung = np.searchsorted(midpoints(type), magnitude, "right")
        if mode == "even":
            below = np.searchsorted(midpoints(type), magnitude, "left")
            rung = np.where(below % 2 == 0, below, rung)
    negative = np.signbit(values) & ((rung > 0) | (format_of(type).style != "fnuz"))
    overflow = top if saturate else [*infinities(type), *nans(type), top][0]
    patterns = np.where(rung > top, overflow, rung) | negative * sign_bit(type)
    return np.where(np.isnan(values), [*nans(type), top][0], patterns)


def clamp_to(type: ElementType, values: Words) -> Words:
    """Patterns of an integer type for whole float64 values, saturating."""
    low, high = -sign_bit(type), largest(type)
    clamped = [int(min(max(value, low), high)) & type.mask for value in values.tolist()]
    return np.array(clamped, np.uint64)
