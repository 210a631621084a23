"""Reads every element of a float tensor for NaNs, infinities and huge values."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..common.wording import count
from ..reports.studies import Reason
from ..spec.types import ElementType
from ..spec.values import format_of, is_nan, largest, sign_bit
from ..tensor_files.tensors import FileTensor

HUGE_EXPONENT = 64  # 2^64 is about 1.8e19
MOST_KEPT = 16  # different values of each kind
FEWEST_FOREIGN = 4  # different extreme values of each sign
FEWEST_IN_A_WEIGHT = 64  # elements; a smaller tensor may be a list of limits or fill values
FEWEST_IN_A_MATRIX = 1024


@dataclass
class Extremes:
    first: int = 0  # lane
    nans: int = 0
    huge: int = 0  # infinities too
    # Different patterns.
    positive: set[int] = field(default_factory=set)
    negative: set[int] = field(default_factory=set)
    others: set[int] = field(default_factory=set)
    leads_up: bool = False  # other values come near the huge ones, as in a table of powers

    def __str__(self) -> str:
        kinds = [count(self.nans, "NaN")] if self.nans else []
        kinds += [f"{count(self.huge, 'value')} over 1e19 in size"] if self.huge else []
        return f"it has {' and '.join(kinds)}, from element {self.first:,} on"


def extremes_of(tensor: FileTensor) -> Extremes | None:
    type, found, start = tensor.type, Extremes(), 0
    huge_from, near_from = _pattern_of(type, HUGE_EXPONENT), _pattern_of(type, HUGE_EXPONENT // 2)
    for words in tensor.blocks():
        sign = words.dtype.type(sign_bit(type))
        nans, magnitudes = is_nan(type, words), words & ~sign
        extreme = nans | (magnitudes >= huge_from)
        if extreme.any():
            if not (found.nans or found.huge):
                found.first = (start + int(extreme.argmax())) // type.lanes
            found.nans += int(np.count_nonzero(nans))
            found.huge += int(np.count_nonzero(extreme & ~nans))
            values = np.unique(words[extreme])
            _keep(found.positive, values[(values & sign) == 0])
            _keep(found.negative, values[(values & sign) != 0])
        if len(found.others) < MOST_KEPT:
            _keep(found.others, np.unique(words[~extreme]))
        found.leads_up |= bool(((magnitudes >= near_from) & ~extreme).any())
        start += len(words)
    return found if found.nans or found.huge else None


def reason_for(found: Extremes, size: int, is_weight: bool, expects_nans: bool) -> Reason | None:
    """`expects_nans` is for a model with a node that looks for them."""
    if min(len(found.positive), len(found.negative)) >= FEWEST_FOREIGN:
        return Reason.IMPLAUSIBLE
    if is_weight and found.nans and not expects_nans and size >= FEWEST_IN_A_WEIGHT:
        return Reason.IMPLAUSIBLE
    # A mask adds one or two negative values, perhaps to a weight.
    is_masked = not found.positive and len(found.negative) <= 2
    is_matrix = is_weight and size >= FEWEST_IN_A_MATRIX and len(found.others) >= MOST_KEPT
    if is_matrix and not (found.nans or found.leads_up or is_masked):
        return Reason.IMPLAUSIBLE
    is_mask_or_limit = max(len(found.positive | found.negative), len(found.others)) <= 2
    return None if size == 1 or (is_mask_or_limit and not found.nans) else Reason.EXTREME


def _pattern_of(type: ElementType, exponent: int) -> int:
    """Of that power of two, or else the first after the largest number."""
    format = format_of(type)
    return min((format.bias + exponent) << format.mantissa, largest(type) + 1)


def _keep(kept: set[int], values: np.ndarray) -> None:
    if len(kept) < MOST_KEPT:
        kept.update(values[:MOST_KEPT].tolist())
