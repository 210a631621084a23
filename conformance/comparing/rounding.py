"""Tells the last-place differences between processors from wrong values."""

from __future__ import annotations

import numpy as np

from ..spec.types import FloatFormat

LAST_PLACES = 4  # units of the last place, at the size of a tensor's largest element
SMALLEST_MASK = 9_900  # attention masks add -1e4, -1e9 or the type's lowest value


def differ_by_rounding(format: FloatFormat, due: np.ndarray, found: np.ndarray) -> bool:
    """A sum that cancels has the error of its terms, so the tolerance is one for all elements.

    A huge element on which both sides agree does not set it, or one mask would excuse any value.
    """
    sizes = np.abs(due)
    is_mask = (sizes >= SMALLEST_MASK) & (due == found)
    scale = sizes[np.isfinite(sizes) & ~is_mask].max(initial=0)
    tolerance = LAST_PLACES * 2.0**-format.mantissa * scale
    return bool(np.isclose(found, due, rtol=0, atol=tolerance, equal_nan=True).all())
