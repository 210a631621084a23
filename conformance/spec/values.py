"""What bit patterns mean, worked out from each type's format and not from the host's floats."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from .tensor import Tensor, Words
from .types import DOUBLE, INT64, STRING, ElementType, FloatFormat


def format_of(type: ElementType) -> FloatFormat:
    assert type.format, f"{type} is not a float"
    return type.format


def sign_bit(type: ElementType) -> int:
    """The mask of the sign bit, or 0 for a type that has none."""
    if type.kind in ("uint", "bool") or (type.format and type.format.style == "scale"):
        return 0
    return 1 << (type.bits - 1)


def largest(type: ElementType) -> int:
    """The pattern of the largest finite value."""
    all_ones = type.mask ^ sign_bit(type)
    if not type.format:
        return all_ones
    reserved = {"ieee": 1 << type.format.mantissa, "fn": 1, "scale": 1}
    return all_ones - reserved.get(type.format.style, 0)


def one(type: ElementType) -> int:
    """The pattern of the value 1."""
    return (type.format.bias << type.format.mantissa) if type.format else 1


def infinities(type: ElementType) -> list[int]:
    if not type.format or type.format.style != "ieee":
        return []
    positive = largest(type) + 1
    return [positive, positive | sign_bit(type)]


def nans(type: ElementType) -> list[int]:
    """A spread of NaNs, the usual quiet one first."""
    if not type.format or type.format.style == "finite":
        return []
    if type.format.style == "fnuz":
        return [sign_bit(type)]
    past_largest = largest(type) + 1
    if type.format.style == "ieee":
        quiet = 1 << (type.format.mantissa - 1)
        payloads = (quiet, 1, quiet | 1, 2 * quiet - 1)
        positive = [past_largest | payload for payload in payloads]
    else:
        positive = [past_largest]
    negative = [nan | sign_bit(type) for nan in positive]
    return list(dict.fromkeys(positive + negative))


def is_nan(type: ElementType, words: Words) -> np.ndarray:
    if not type.format:
        return np.zeros(len(words), bool)
    word = words.dtype.type
    if type.format.style == "fnuz":
        return np.asarray(words == word(sign_bit(type)))
    last_number = infinities(type)[0] if infinities(type) else largest(type)
    magnitude = words & word(type.mask ^ sign_bit(type))
    return np.asarray(magnitude > word(last_number))


@cache
def specials(type: ElementType) -> dict[str, list[int]]:
    """The patterns that conversions most often get wrong, by kind."""
    sign, top = sign_bit(type), largest(type)
    if type.format:
        smallest_normal = 1 << type.format.mantissa
        tiny = [1, smallest_normal - 1, smallest_normal] if sign else []
        lowest = (top | sign) if sign else 0
        groups = {
            "extremes": [top, lowest, one(type), one(type) | sign],
            "zeros": [0, sign] if sign and type.format.style != "fnuz" else [],
            "subnormals": tiny + [pattern | sign for pattern in tiny],
            "infinities": infinities(type),
            "nan-payloads": nans(type),
        }
    else:
        groups = {"extremes": [0, 1, top, sign, type.mask]}
        if type.bits == 64:
            groups["past-2-53"] = [2**53 + 1, 2**62 + 1, 2**64 - 2**53 - 1]
    return {name: list(dict.fromkeys(group)) for name, group in groups.items() if group}


def numbers(type: ElementType, words: Words) -> np.ndarray:
    """The exact value of each pattern: float64, int64 or uint64."""
    wide = words.astype(np.uint64)
    if type.kind == "int":
        unused = 64 - type.bits
        return (wide << np.uint64(unused)).view(np.int64) >> unused
    if not type.format:
        return wide
    format = type.format
    magnitude = (wide & np.uint64(type.mask ^ sign_bit(type))).view(np.int64)
    finite = np.minimum(magnitude, largest(type))
    exponent = finite >> format.mantissa
    fraction = finite & ((1 << format.mantissa) - 1)
    # A subnormal has no leading 1, and the exponent of the smallest normal number.
    normal = (exponent > 0) | (format.style == "scale")
    significand = np.where(normal, fraction + (1 << format.mantissa), fraction)
    power = np.where(normal, exponent, 1) - format.bias - format.mantissa
    result: np.ndarray = np.ldexp(significand.astype(np.float64), power.astype(np.int32))
    result[magnitude > largest(type)] = np.inf
    result[(wide & np.uint64(sign_bit(type))) != 0] *= -1
    result[is_nan(type, wide)] = np.nan
    return result


def from_values(type: ElementType, values: ArrayLike) -> Tensor:
    """The tensor with these values, of a type that NumPy has."""
    array = np.asarray(values).astype(np.dtype(type.dtype).newbyteorder(">"))
    return Tensor(type, array.shape, array.tobytes())


def widen(tensor: Tensor) -> Tensor:
    """The same values in a type that NumPy has."""
    if tensor.type.in_numpy:
        return tensor
    values = numbers(tensor.type, tensor.words).reshape(tensor.shape)
    return from_values(DOUBLE if tensor.type.format else INT64, values)


def readable(tensor: Tensor) -> list[str]:
    """Each element as text; floats in the fewest digits that identify them."""
    type = tensor.type
    if type is STRING:
        return [text.decode(errors="backslashreplace") for text in tensor.strings]
    values = numbers(type, tensor.words)
    if type.field == "float_data":
        values = values.astype(np.float32)
    parts = [str(value) for value in values]
    if type.lanes == 2:
        return [
            f"({real}, {imaginary})"
            for real, imaginary in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts
