"""Inputs for narrowing casts: every value of the type, every midpoint, neighbours and edges."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..spec.rounding import ladder, midpoints
from ..spec.tensor import Tensor, Words
from ..spec.types import DOUBLE, FLOAT, ElementType
from ..spec.values import from_values, largest, nans, sign_bit

LARGEST_EXACT_IN_FLOAT32 = 2**24


@dataclass(frozen=True)
class CastInput:
    kind: str  # such as "midpoints"
    tensor: Tensor  # FLOAT or DOUBLE
    values: np.ndarray  # the same, as float64

    @property
    def name(self) -> str:
        return f"{self.tensor.type.dtype}-{self.kind}"

    def result(self, type: ElementType, words: Words) -> Tensor:
        return Tensor.from_words(type, self.tensor.shape, words)


@cache
def inputs_for(type: ElementType) -> list[CastInput]:
    inputs = []
    for wide in (FLOAT, DOUBLE):
        dtype = np.dtype(wide.dtype)
        kinds = _for_floats(type, dtype) if type.format else _for_integers(type, dtype)
        for kind, values in kinds.items():
            # Cast leaves a negative value to FLOAT8E8M0 unspecified.
            if sign_bit(type) or not type.format:
                values = np.concatenate([values, -values])
            inputs.append(CastInput(kind, from_values(wide, values), values.astype(np.float64)))
    return inputs


def _for_floats(type: ElementType, dtype: np.dtype) -> dict[str, np.ndarray]:
    """Positive inputs by kind. `dtype` holds each midpoint exactly."""

    def below(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.nextafter(values, dtype.type(0)))

    def above(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.nextafter(values, dtype.type(np.inf)))

    exact, halves = ladder(type)[:-1].astype(dtype), midpoints(type).astype(dtype)
    inner, threshold = halves[:-1], halves[-1]  # the last midpoint is where overflow begins
    smallest, limits = exact[exact > 0][0], np.finfo(dtype)
    kinds = {
        "exact": exact,
        "midpoints": inner,
        "below-midpoints": below(halves),
        "above-midpoints": above(inner),
        "overflow": np.array([threshold, above(threshold), limits.max], dtype),
        "underflow": np.array([0, limits.smallest_subnormal, smallest / 4, below(smallest)], dtype),
        "infinity": np.array([np.inf], dtype),
    }
    if not sign_bit(type):
        # Rounding up or down turns at the exact values, and not between them.
        kinds["below-midpoints"] = below(inner)
        kinds["below-exact"] = below(exact[1:])
        kinds["above-exact"] = above(exact[:-1])
        kinds["just-past-largest"] = np.array([above(exact[-1]), 1.25 * exact[-1]], dtype)
    # Cast does not say what a NaN becomes in a type that has none.
    if nans(type):
        kinds["nan"] = np.array([np.nan], dtype)
    return kinds


def _for_integers(type: ElementType, dtype: np.dtype) -> dict[str, np.ndarray]:
    top = largest(type)
    exact = [0] + [2**power for power in range(top.bit_length())]
    if top < LARGEST_EXACT_IN_FLOAT32:
        exact.append(top)
    return {
        "exact": np.array(exact, dtype),
        "overflow": np.array([top + 1, 2 * top + 2, 1e30, np.inf], dtype),
    }
