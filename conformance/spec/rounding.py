"""The exact oracle for narrowing casts, written from the tables of the Cast operator.

Every value of a float of 16 bits or fewer, and every midpoint between two, is exact in float64.
So rounding is a search in a sorted table, with no arithmetic that could itself round.
"""

from __future__ import annotations

from functools import cache
from typing import Literal

import numpy as np

from .tensor import Words
from .types import ElementType
from .values import format_of, infinities, largest, nans, numbers, sign_bit

# "even" and "nearest" differ in ties, which "nearest" takes away from zero.
Rounding = Literal["even", "nearest", "up", "down"]


@cache
def ladder(type: ElementType) -> np.ndarray:
    """Each finite value from pattern 0 up, then the one that would follow the largest."""
    steps = numbers(type, np.arange(largest(type) + 1))
    if format_of(type).style == "scale":
        following = 2 * steps[-1]
    else:
        following = steps[-1] + (steps[-1] - steps[-2])
    return np.append(steps, following)


def midpoints(type: ElementType) -> np.ndarray:
    return np.asarray((ladder(type)[:-1] + ladder(type)[1:]) / 2)


def round_to(
    type: ElementType, values: np.ndarray, mode: Rounding = "even", saturate: bool = True
) -> Words:
    """The patterns for float64 values. A rung's number is the pattern of its magnitude."""
    rung = _rungs(type, np.abs(values), mode)
    # A type without NaN can only give its largest value.
    nan = nans(type)[0] if nans(type) else largest(type)
    if saturate:
        overflow = largest(type)
    elif infinities(type):
        overflow = infinities(type)[0]
    else:
        overflow = nan
    magnitude = np.where(rung > largest(type), overflow, rung)
    negative = np.signbit(values)
    if format_of(type).style == "fnuz":  # which has no -0
        negative &= rung > 0
    signed = np.where(negative, magnitude | sign_bit(type), magnitude)
    return np.where(np.isnan(values), nan, signed)


def _rungs(type: ElementType, magnitude: np.ndarray, mode: Rounding) -> np.ndarray:
    if mode == "up":
        return np.searchsorted(ladder(type), magnitude, "left")
    if mode == "down":
        return np.asarray(np.maximum(np.searchsorted(ladder(type), magnitude, "right") - 1, 0))
    ties_up = np.searchsorted(midpoints(type), magnitude, "right")
    if mode == "nearest":
        return ties_up
    ties_down = np.searchsorted(midpoints(type), magnitude, "left")
    return np.where(ties_down % 2 == 0, ties_down, ties_up)


def clamp_to(type: ElementType, values: np.ndarray) -> Words:
    """Patterns of an integer type for whole float64 values, saturating."""
    low, high = -sign_bit(type), largest(type)
    clamped = [int(min(max(value, low), high)) for value in values.tolist()]
    return np.array([number & type.mask for number in clamped], np.uint64)
