"""What can still be checked of output whose values vary from run to run."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..tensor_files.byte_order import Order, weigh
from ..tensor_files.tensors import FileTensor
from ..tensor_files.tolerance import values_of

VARIED = 8  # different values, which chance does not turn into one


class Traits(NamedTuple):
    is_empty: bool
    is_finite: bool = True
    values: int = 1  # different ones, up to VARIED
    order: Order = Order.EITHER


def traits_of(tensor: FileTensor) -> Traits:
    """Of a well-formed tensor; for a sparse one, of its values."""
    tensor = next(iter(tensor.parts("").values()))
    type, is_finite, seen, order = tensor.type, True, set[object](), Order.EITHER
    for words in tensor.blocks():
        if type.format:
            values = values_of(type, words)
            is_finite = is_finite and bool(np.isfinite(values).all())
        if len(seen) < VARIED:
            seen.update(np.unique(values if type.format else words)[:VARIED].tolist())
        if type.width > 1 and order in (Order.EITHER, Order.UNDECIDED):
            order = weigh(type, words)
    return Traits(not seen, is_finite, min(len(seen), VARIED), order)


def symptom(first: Traits, second: Traits, target: Traits) -> str:
    """What is wrong on the target, going by what two runs of the control have in common."""
    if target.is_empty and not (first.is_empty or second.is_empty):
        return "it is empty, and on the control it is not"
    if first.is_finite and second.is_finite and not target.is_finite:
        return "it has NaNs or infinities, and on the control it has none"
    if first.values == second.values == VARIED and target.values == 1:
        return "all its elements are equal, and on the control they are varied"
    if target.order == Order.SWAPPED and Order.LITTLE in (first.order, second.order):
        return "it is likely in the wrong byte order"
    return ""
