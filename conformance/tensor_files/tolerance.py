"""Tells the rounding of two processors from wrong values. docs/compare.md gives the reasons."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..spec.tensor import Words
from ..spec.types import FLOAT, TYPES, ElementType
from ..spec.values import format_of, numbers


class Limits(NamedTuple):
    rtol: float
    # The rest are shares of a typical element.
    cancellation: float  # the most error of a sum that cancels; 16-bit types are added as FLOAT
    noise: float  # the most error of nine elements in ten, from inner steps in a narrower type


# By the bits of a type's mantissa. Any narrower type has too few values to spare one.
LIMITS = {
    52: Limits(rtol=1e-10, cancellation=1e-10, noise=1e-6),
    23: Limits(rtol=1e-4, cancellation=1e-4, noise=2.0**-10),
    10: Limits(rtol=2.0**-9, cancellation=1e-4, noise=2.0**-9),
    7: Limits(rtol=2.0**-7, cancellation=1e-4, noise=2.0**-7),
}
MARGIN = 8  # times the error that the other elements show
FEWEST_TO_SHOW_NOISE = 64  # elements
SAMPLE = 4096  # elements of each block
MOST_EXCHANGED = 1024  # differing elements that are searched for an exchange
FEWEST_TO_SHOW_A_TYPE = 16  # different values
_NARROWER = (TYPES["BFLOAT16"], TYPES["FLOAT16"], FLOAT)


@dataclass(frozen=True)
class Tolerance:
    """As in numpy.isclose, with the expected value as the reference and all NaNs equal."""

    rtol: float
    atol: float
    step: float = 0  # between subnormal numbers, which rtol is too fine for

    def allows(self, expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            close = np.isclose(actual, expected, self.rtol, self.atol, equal_nan=True)
            same_sign = np.sign(expected.real) * np.sign(actual.real) > 0
            return np.asarray(close | (same_sign & (np.abs(actual - expected) <= self.step)))


EXACT = Tolerance(rtol=0, atol=0)


def values_of(type: ElementType, words: Words) -> np.ndarray:
    """Each element of a float type, as float64 or complex128."""
    if not type.in_numpy:
        return numbers(type, words)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return words.view(type.dtype).astype(complex if type.lanes == 2 else float)


def largest_errors(expected: np.ndarray, actual: np.ndarray) -> tuple[float, float]:
    """Absolute and relative. A number that is lost to a NaN or an infinity has infinite ones."""
    differs = ~EXACT.allows(expected, actual)
    with np.errstate(all="ignore"):
        absolute = np.abs(actual[differs] - expected[differs])
        errors = absolute, absolute / np.abs(expected[differs])
    largest = [float(np.where(np.isnan(each), np.inf, each).max(initial=0)) for each in errors]
    return largest[0], largest[1]


def usual_tolerance(type: ElementType, pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> Tolerance:
    """For one tensor, given the blocks of its expected values beside the actual ones."""
    if format_of(type).mantissa not in LIMITS:
        return EXACT
    sample, changed, rounding = _summary(pairs)
    expected_in, actual_in = (_computed_in(type, each) for each in np.hstack([sample, changed]))
    format = format_of(expected_in if expected_in is actual_in else type)
    if _are_exchanged(changed, format.mantissa):
        return EXACT
    limits, typical = LIMITS[format.mantissa], _typical_size(sample[0])
    # A sum that cancels leaves its trace on the other elements too, unless it was done in DOUBLE.
    shown = max(MARGIN * rounding[limits.rtol], LIMITS[52].cancellation * typical)
    atol = min(shown, limits.cancellation * typical)
    # Values that were cut to a narrower type on one side only are no noise.
    if expected_in is actual_in and (noise := _noise(*sample)) <= limits.noise * typical:
        atol = max(atol, MARGIN * noise)
    return Tolerance(limits.rtol, atol, step=2.0 ** (1 - format.bias - format.mantissa))


class _Summary(NamedTuple):
    # These two have a row of expected values, and one of actual values.
    sample: np.ndarray
    changed: np.ndarray  # of each block, the first finite ones that differ
    rounding: dict[float, float]  # for each rtol, the largest error of the elements within it


def _summary(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> _Summary:
    samples, changed = [], []
    rounding = {limits.rtol: 0.0 for limits in LIMITS.values()}
    for expected, actual in pairs:
        stride = max(len(expected) // SAMPLE, 1) | 1  # odd, so as not to keep to one column
        samples.append(np.stack([expected[::stride], actual[::stride]]))
        differs = (expected != actual) & np.isfinite(expected) & np.isfinite(actual)
        pair = np.stack([expected[differs], actual[differs]])
        changed.append(pair[:, : MOST_EXCHANGED + 1].copy())
        with np.errstate(over="ignore"):
            errors, sizes = np.abs(pair[1] - pair[0]), np.abs(pair[0])
        for rtol, largest in rounding.items():
            rounding[rtol] = errors[errors <= rtol * sizes].max(initial=largest)
    return _Summary(np.hstack(samples), np.hstack(changed), rounding)


def _noise(expected: np.ndarray, actual: np.ndarray) -> float:
    """The error that nine elements in ten stay under, or 0 if the errors lean one way."""
    finite = np.isfinite(expected) & np.isfinite(actual)
    if np.count_nonzero(finite) < FEWEST_TO_SHOW_NOISE:
        return 0
    with np.errstate(all="ignore"):
        errors = actual[finite] - expected[finite]
        offset, scaling = errors.mean(), (errors * np.sign(expected[finite].real)).mean()
        is_random = max(abs(offset), abs(scaling)) < np.abs(errors).mean() / 2
    return float(np.quantile(np.abs(errors), 0.9, method="lower")) if is_random else 0


def _typical_size(values: np.ndarray) -> float:
    """Of the different sizes, so that a mask counts once; and near the small ones, if many are."""
    sizes = np.unique(np.abs(values[np.isfinite(values)]))
    if not sizes.any():
        return 0
    median = np.quantile(sizes, 0.5, method="lower")
    small = np.quantile(sizes[sizes > 0], 0.05, method="lower")
    return min(float(median), 16 * float(small))


def _computed_in(type: ElementType, values: np.ndarray) -> ElementType:
    """A result that was widened, as a FLOAT16 model's output may be, keeps its own rounding."""
    values = np.unique(np.concatenate([values.real, values.imag], axis=None))
    values = values[np.isfinite(values)]
    if len(values) < FEWEST_TO_SHOW_A_TYPE or (values == np.round(values)).all():
        return type
    for narrower in (each for each in _NARROWER if each.bits < type.bits):
        format = format_of(narrower)
        exponents = np.maximum(np.frexp(values)[1] - 1, 1 - format.bias)
        steps = np.ldexp(values, format.mantissa - exponents)
        fits = (steps == np.round(steps)).all() and exponents.max() <= format.bias
        # Round numbers fit a narrow type too, but leave its last bit unused.
        if fits and np.mean(steps % 2) > 1 / 4:
            return narrower
    return type


def _are_exchanged(changed: np.ndarray, mantissa: int) -> bool:
    """Whether the elements that differ have only changed places, by more than a few last bits."""
    expected, actual = changed
    if len(expected) > MOST_EXCHANGED or not np.array_equal(np.sort(expected), np.sort(actual)):
        return False
    last_bits = 4 * 2.0 ** -max(mantissa, format_of(FLOAT).mantissa)
    return not Tolerance(last_bits, 0).allows(expected, actual).all()
