"""Which byte order a tensor was likely written in.

Real weights and shapes are quick to describe: their sizes are alike and not extreme, and many are
round. Read in the wrong order, they are not. The evidence is how many bits shorter the description
of one reading is than that of the other.
"""

from __future__ import annotations

from enum import StrEnum

import numpy as np

from ..spec.tensor import Words
from ..spec.types import ElementType, FloatFormat
from ..spec.values import largest, sign_bit

SAMPLE = 512  # elements, spread evenly
# To decide takes this many bits, and some for each value, so that chance cannot add up to it.
DECIDING_BITS = 16
BITS_FOR_EACH_VALUE = 1
USUAL_EXPONENT = -3  # of a weight
FARTHEST_ROUND_EXPONENT = 100  # beyond it, a short fraction is chance, as in uninitialised memory


class Order(StrEnum):
    LITTLE = "little-endian"
    SWAPPED = "swapped"
    UNDECIDED = "undecided"
    EITHER = "the same in either order"


def weigh(type: ElementType, words: Words) -> Order:
    """For a block of a type that is wider than a byte."""
    step = max(len(words) // SAMPLE, 1) | 1  # odd, so as not to keep to one column
    sample = words[::step]
    telling = sample[sample != sample.byteswap()]
    if not len(telling):  # as in a tensor that is mostly zeros
        telling = words[words != words.byteswap()][:SAMPLE]
    if not len(telling):
        return Order.EITHER
    values = np.unique(telling)
    bits = _length(type, values) - _length(type, values.byteswap())
    if abs(bits) < DECIDING_BITS + BITS_FOR_EACH_VALUE * len(values):
        return Order.UNDECIDED
    return Order.SWAPPED if bits > 0 else Order.LITTLE


def _length(type: ElementType, words: Words) -> float:
    """The bits that it takes to describe these values."""
    words = words.astype(np.uint64)
    if type.format:
        return _length_of_floats(type, type.format, words)
    negative = (words >= sign_bit(type)) if type.kind == "int" else np.zeros(len(words), bool)
    magnitudes = np.where(negative, np.uint64(type.mask) - words, words)
    digits = _bit_lengths(magnitudes)
    # The ends of a type's range stand for "no limit", as in Slice.
    is_limit = magnitudes >= largest(type) - 1
    return float(np.where(is_limit, 2, digits).sum())


def _length_of_floats(type: ElementType, format: FloatFormat, words: Words) -> float:
    magnitudes = words & np.uint64(type.mask ^ sign_bit(type))
    # The largest number, infinity and the usual NaN are written on purpose, as in a mask.
    infinity = largest(type) + 1
    on_purpose = [largest(type), infinity, infinity + (1 << (format.mantissa - 1)), 0]
    magnitudes = magnitudes[~np.isin(magnitudes, np.array(on_purpose, np.uint64))]
    if not len(magnitudes):
        return 0
    exponents = (magnitudes >> np.uint64(format.mantissa)).astype(int) - format.bias
    middle = np.sort(exponents)[len(exponents) // 2]
    # Each exponent is either near the middle one, or is spelled out.
    spread = np.minimum(2 + 0.6 * np.abs(exponents - middle), format.exponent + 2).sum()
    extremeness = 4 * np.log2(1 + abs(middle - USUAL_EXPONENT) / 8)
    fractions = _fraction_lengths(format, magnitudes, exponents).sum()
    if abs(middle) > FARTHEST_ROUND_EXPONENT:
        fractions = format.mantissa * len(magnitudes)
    return float(spread + extremeness + fractions)


def _fraction_lengths(format: FloatFormat, magnitudes: Words, exponents: Words) -> Words:
    """A round number needs only the first bits of its fraction, and a few to say how many."""
    marked = magnitudes | np.uint64(1 << format.mantissa)
    trailing_zeros = _bit_lengths(marked & -marked) - 1
    lengths: Words = np.minimum(format.mantissa - trailing_zeros + 3, format.mantissa)
    lengths[exponents > format.bias] += 4  # a NaN that nobody wrote on purpose
    return lengths


def _bit_lengths(magnitudes: Words) -> Words:
    lengths: Words = np.frexp(magnitudes.astype(np.float64))[1]
    return lengths
