"""How a well-formed tensor differs from another, however each is stored."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..judge.diagnosis import explain
from ..judge.elements import excerpts_at
from ..judge.mismatch import Excerpt
from ..judge.patterns import PREDICTIONS, UNEXPLAINED, in_words
from ..reports.studies import Observation, Reason
from ..spec.decoding import decode, header_of
from ..spec.messages import is_sparse, tensor_message
from ..spec.sparse import Sparse, without_zeros
from ..spec.tensor import Tensor, Words
from ..spec.types import INT64, ElementType
from ..spec.values import from_values
from .mapping import same_bytes
from .tensors import FileTensor
from .tolerance import Tolerance, largest_errors, values_of

# Gives the tolerance for a tensor of floats, from its expected and actual values.
ToleranceFor = Callable[[ElementType, Iterable[tuple[np.ndarray, np.ndarray]]], Tolerance]


@dataclass(frozen=True)
class Difference:
    pattern: str  # empty if every element is within the tolerance
    detail: str
    expected: Excerpt | None = None
    actual: Excerpt | None = None
    lanes: int = 0  # that are not the same bit for bit
    errors: tuple[float, float] = (0, 0)  # the largest: absolute, and relative

    @property
    def is_tolerated(self) -> bool:
        return not self.pattern

    def observed(self, reason: Reason, subject: str, **more: Any) -> Observation:
        more |= {"pattern": self.pattern, "expected": self.expected, "actual": self.actual}
        return reason.of(subject, self.detail, **more)


def between(
    expected: FileTensor, actual: FileTensor, tolerance_for: ToleranceFor | None = None
) -> Difference | None:
    """Without a tolerance, every bit counts."""
    if is_sparse(expected.message) or is_sparse(actual.message):
        return _between_sparse(expected, actual, tolerance_for)
    if expected.message is actual.message and not expected.is_external:
        return None
    if difference := _between_headers(header_of(expected.message), header_of(actual.message)):
        return difference
    ours, theirs = expected.raw, actual.raw
    if ours is not None and theirs is not None and same_bytes(ours, theirs):
        return None
    if all(np.array_equal(*pair) for pair in _pairs(expected, actual)):
        return None
    type, tolerance = expected.type, None
    if tolerance_for and type.format:
        values = ((values_of(type, e), values_of(type, a)) for e, a in _pairs(expected, actual))
        tolerance = tolerance_for(type, values)
    return _between_elements(expected, actual, tolerance)


def errors_in_words(absolute: float, relative: float) -> str:
    return f"the largest error is {absolute:.2g} absolute and {relative:.2g} relative"


def _pairs(expected: FileTensor, actual: FileTensor) -> Iterator[tuple[Words, Words]]:
    return zip(expected.blocks(), actual.blocks(), strict=True)


def _between_headers(
    expected: tuple[ElementType, tuple[int, ...]], actual: tuple[ElementType, tuple[int, ...]]
) -> Difference | None:
    if expected == actual:
        return None
    pattern = "type" if expected[0] is not actual[0] else "shape"
    ours, theirs = (Excerpt("", f"{type}{list(shape)}") for type, shape in (expected, actual))
    return Difference(pattern, in_words(pattern, expected[0], ""), ours, theirs)


def _between_elements(
    expected: FileTensor, actual: FileTensor, tolerance: Tolerance | None
) -> Difference:
    type, size = expected.type, math.prod(expected.shape)
    start = changed = wrong = 0
    errors, only_swapped = (0.0, 0.0), type.width > 1
    first: tuple[int, int, Words, Words] | None = None
    for ours, theirs in _pairs(expected, actual):
        lanes = ours != theirs
        differs = lanes.reshape(-1, type.lanes).any(axis=1)
        changed += int(np.count_nonzero(lanes))
        only_swapped = only_swapped and not (lanes & (ours != theirs.byteswap())).any()
        if tolerance:
            values = values_of(type, ours)[differs], values_of(type, theirs)[differs]
            absolute, relative = largest_errors(*values)
            errors = max(errors[0], absolute), max(errors[1], relative)
            differs[differs.nonzero()] = ~tolerance.allows(*values)
        wrong += int(np.count_nonzero(differs))
        if wrong and not first:
            first = start, int(differs.argmax()), ours, theirs
        start += len(differs)
    measured = ""
    if tolerance:
        allowed = f"rtol={tolerance.rtol:.2g} and atol={tolerance.atol:.2g}"
        measured = f"\n{errors_in_words(*errors)}, against {allowed}"
    if not first:
        detail = f"{changed:,} of {expected.lanes:,} numbers differ by rounding{measured}"
        return Difference("", detail, lanes=changed, errors=errors)
    start, element, *words = first
    shape = expected.shape if len(words[0]) == expected.lanes else [len(words[0]) // type.lanes]
    blocks = [Tensor.from_words(type, shape, each) for each in words]
    pattern = (
        "byte-swap" if only_swapped else _pattern(blocks[0], blocks[1], blocks[0].size == size)
    )
    words_for_it = "the values differ" if pattern == UNEXPLAINED else in_words(pattern, type, "")
    index = [int(each) for each in np.unravel_index(start + element, expected.shape)]
    where = f"first at element {index}; {wrong:,} of {size:,} elements differ"
    above, below = excerpts_at(blocks[0], blocks[1], element)
    return Difference(pattern, f"{words_for_it}\n{where}{measured}", above, below, changed, errors)


def _pattern(expected: Tensor, actual: Tensor, is_whole: bool) -> str:
    """Of a large tensor there is only one block, which cannot show what all of them are."""
    fitting = explain(expected, actual)
    if not is_whole:
        fitting = tuple(p for p in fitting if p in PREDICTIONS.keys() - {"byte-swap", "zeros"})
    return fitting[0] if fitting else UNEXPLAINED


def _between_sparse(
    expected: FileTensor, actual: FileTensor, tolerance_for: ToleranceFor | None
) -> Difference | None:
    headers = [
        (header_of(each.get("values", each))[0], tuple(each.get("dims", ())))
        for each in (expected.message, actual.message)
    ]
    if difference := _between_headers(*headers):
        return difference
    ours, theirs = ([*each.parts("").values()] for each in (expected, actual))
    if len(ours) != 2 or len(theirs) != 2 or between(ours[1], theirs[1]):
        ours, theirs = _present(expected), _present(actual)
    return between(ours[1], theirs[1]) or between(ours[0], theirs[0], tolerance_for)


def _present(tensor: FileTensor) -> list[FileTensor]:
    """The elements that are not zero, and their flat indices. A sparse shape can be of any size."""
    value = decode(tensor.message, tensor.data)
    kept = without_zeros(value.values if isinstance(value, Sparse) else value)
    indices = kept.flat_indices()
    if isinstance(value, Sparse):
        indices = value.flat_indices()[indices]
    parts = kept.values, from_values(INT64, indices)
    return [FileTensor(tensor_message(part), tensor.data) for part in parts]
