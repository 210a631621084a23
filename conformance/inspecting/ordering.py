"""Reads every element of a tensor for signs of the wrong byte order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..spec.tensor import Words
from ..spec.types import INT64, ElementType
from ..spec.values import format_of, largest, sign_bit
from ..tensor_files.byte_order import Order, weigh
from ..tensor_files.tensors import FileTensor

WINDOW = 128  # elements; a block is a whole number of these
FEWEST_UNUSUAL = 16  # in a window, for it to show a swapped stretch
# A repair takes at least this many elements, and this many different unusual values among them.
FEWEST_TO_REPAIR = 64
FEWEST_UNUSUAL_TO_REPAIR = 32
# The powers of two between which weights lie. In FLOAT16, sound scales go down to the last bit.
USUAL_EXPONENTS = (-40, 24)
LARGEST_FLOAT16_EXPONENT = 8
USUAL_INTEGER_BITS = 23
# Subnormal values are taken for swapped ones if there are this many, or they are such as 0.75.
FEWEST_SUBNORMAL = 8
SHORT_FRACTION = 3  # bits


@dataclass
class Survey:
    order: Order = Order.EITHER  # SWAPPED if any stretch reads far more simply so
    has_unusual: bool = False
    # The lanes that read far more simply swapped, and have unusual values as they are.
    stretch: range | None = None
    sample: Words | None = None  # different unusual values from the start of that


def is_unusual(type: ElementType, words: Words) -> np.ndarray:
    """Of a size that few weights, sizes or indices have, and many random bytes do."""
    word = words.dtype.type
    if not type.format:
        if type.bits <= USUAL_INTEGER_BITS:
            return np.zeros(len(words), bool)
        return np.asarray(words + word(2**USUAL_INTEGER_BITS) >= word(2 * 2**USUAL_INTEGER_BITS))
    format, magnitudes = type.format, words & word(sign_bit(type) - 1)
    if format.bias + USUAL_EXPONENTS[0] < 0:
        return np.asarray(magnitudes >= (format.bias + LARGEST_FLOAT16_EXPONENT) << format.mantissa)
    low, high = (word((format.bias + each) << format.mantissa) for each in USUAL_EXPONENTS)
    return np.asarray((magnitudes - low >= high - low) & (magnitudes != 0))


def survey(tensor: FileTensor) -> Survey:
    """For a well-formed tensor of a type that is wider than a byte."""
    type, found, orders, start = tensor.type, Survey(), set(), 0
    for words in tensor.blocks():
        order, unusual = weigh(type, words), is_unusual(type, words)
        orders.add(order)
        if unusual.any():
            found.has_unusual = True
            if order != Order.SWAPPED:
                unusual &= _swapped_stretch(type, words)
            if len(where := np.flatnonzero(unusual)):
                orders.add(Order.SWAPPED)
                first = found.stretch.start if found.stretch else start + int(where[0])
                found.stretch = range(first, start + int(where[-1]) + 1)
                if found.sample is None:
                    found.sample = words[where[:WINDOW]]
        start += len(words)
    by_weight = (Order.SWAPPED, Order.LITTLE, Order.UNDECIDED)
    found.order = next((order for order in by_weight if order in orders), Order.EITHER)
    return found


def _swapped_stretch(type: ElementType, words: Words) -> np.ndarray:
    """The windows with many unusual values, all of which a swap would make usual."""
    starts = np.arange(0, len(words), WINDOW)
    unusual = is_unusual(type, words)
    many = np.add.reduceat(unusual, starts, dtype=np.int32) >= FEWEST_UNUSUAL
    if many.any():
        many &= ~np.logical_or.reduceat(unusual & is_unusual(type, words.byteswap()), starts)
    stretch: np.ndarray = np.repeat(many, WINDOW)[: len(words)]
    if many.any():
        first, *_, last = np.flatnonzero(stretch & unusual)
        stretch[:first] = stretch[last + 1 :] = False
        stretch &= weigh(type, words[stretch]) == Order.SWAPPED
    return stretch


def is_likely_swapped(type: ElementType, found: Survey) -> bool:
    """By its values alone. Sound integers are often multiples of 256, as masks and tables are."""
    if found.sample is None:
        return False
    values = np.unique(found.sample)
    if type.format:
        return _would_be_usual(type, values)
    are_powers_of_two = not (values & (values - np.uint8(1))).any()
    are_small_swapped = not is_unusual(type, values.byteswap()).any()
    return type is INT64 and len(values) > 1 and are_small_swapped and not are_powers_of_two


def _would_be_usual(type: ElementType, values: Words) -> bool:
    """Swapped, subnormal scales make round numbers, but of any size."""
    mantissa, magnitude = format_of(type).mantissa, values.dtype.type(sign_bit(type) - 1)
    swapped = values.byteswap()
    usual = ~is_unusual(type, swapped) | ((swapped & magnitude) >= largest(type))
    if ((values & magnitude) >> mantissa).any():
        return bool(usual.mean() >= 1 / 2)
    are_short = not (swapped % 2 ** (mantissa - SHORT_FRACTION)).any()
    return bool(usual.all()) and (are_short or len(values) >= FEWEST_SUBNORMAL)


def has_sound_stretch(tensor: FileTensor) -> bool:
    """Whether a swap of the whole would spoil a part."""
    type = tensor.type
    return any(_swapped_stretch(type, words.byteswap()).any() for words in tensor.blocks())


def is_swapped_beyond_doubt(tensor: FileTensor) -> bool:
    """Many different floats are unusual as they are, and swapped not one is.

    If the low bytes of sound values are as good as random, the chance of that is under 2^-30.
    """
    type, unusual_values, normal = tensor.type, set[int](), 0
    if not type.format or tensor.lanes < FEWEST_TO_REPAIR:
        return False
    for words in tensor.blocks():
        swapped = words.byteswap()
        if is_unusual(type, swapped).any():
            return False
        if len(unusual_values) < FEWEST_UNUSUAL_TO_REPAIR:
            unusual_values.update(np.unique(words[is_unusual(type, words)])[:WINDOW].tolist())
        magnitudes = swapped & swapped.dtype.type(sign_bit(type) - 1)
        normal += int(np.count_nonzero(magnitudes >> type.format.mantissa))
    # The low bytes of round numbers are not random, and swapped they make subnormal ones.
    return min(len(unusual_values), normal) >= FEWEST_UNUSUAL_TO_REPAIR
