"""How a tensor differs from a good copy of it, however each is stored."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ..judge.elements import Elements, span
from ..judge.mismatch import Excerpt, Mismatch
from ..judge.patterns import in_words
from ..judge.positions import RESULT, Probe
from ..judge.structure import Context
from ..reports.model import Observation
from ..spec.decoding import decode, header_of, raw_bytes
from ..spec.messages import is_sparse
from ..spec.sparse import Sparse, without_zeros
from ..spec.storage import from_raw
from ..spec.tensor import Tensor
from ..spec.types import INT64, ElementType
from ..spec.values import from_values
from ..spec.wire import Buffer
from .opening import TensorFile

# Bytes that are compared at once, and on which a larger tensor is diagnosed. Every type has a whole
# number of elements in this many.
BLOCK = 3 * 2**16


@dataclass(frozen=True)
class Difference:
    type: ElementType
    mismatch: Mismatch
    tensors: tuple[Tensor, Tensor] | None = None  # the good one first; of a large one, a part

    @property
    def pattern(self) -> str:
        return self.mismatch.patterns[0]

    def observed(self, heading: str, subject: str, fails: bool) -> Observation:
        mismatch = self.mismatch
        return Observation(
            heading=heading,
            subject=subject,
            fails=fails,
            pattern=self.pattern,
            detail=f"{in_words(self.pattern, self.type, mismatch.verb)}\n{mismatch.detail}".strip(),
            expected=mismatch.expected,
            actual=mismatch.actual,
        )


def between(name: str, good: TensorFile, other: TensorFile) -> Difference | None:
    """For a tensor that both files have. Raises MalformedTensor."""
    expected, actual = good.tensors[name], other.tensors[name]
    if not (is_sparse(expected) or is_sparse(actual)) and header_of(expected) == header_of(actual):
        due, found = raw_bytes(expected, good.data), raw_bytes(actual, other.data)
        if due is not None and found is not None:
            return _between_bytes(*header_of(expected), due, found)
    return between_values(decode(expected, good.data), decode(actual, other.data))


def between_values(expected: Tensor | Sparse, actual: Tensor | Sparse) -> Difference | None:
    type = expected.type
    shapes = [each.dims if isinstance(each, Sparse) else each.shape for each in (expected, actual)]
    if actual.type is not type:
        return _in_header(type, "type", type, actual.type)
    if shapes[0] != shapes[1]:
        return _in_header(type, "shape", list(shapes[0]), list(shapes[1]))
    if isinstance(expected, Sparse) or isinstance(actual, Sparse):
        # Never filled out, since a sparse tensor's shape can be of any size.
        (due, due_at), (found, found_at) = _present(expected), _present(actual)
        return between_values(due_at, found_at) or between_values(due, found)
    mismatches = Elements(expected).compare(
        actual,
        lambda _, lane: (f"byte offset {span(type, lane // type.lanes)[0]}", Probe(RESULT, None)),
        Context(False, {}),
    )
    return Difference(type, mismatches[0], (expected, actual)) if mismatches else None


def _present(value: Tensor | Sparse) -> tuple[Tensor, Tensor]:
    """The elements that are not zero, and their flat indices."""
    if isinstance(value, Tensor):
        sparse = without_zeros(value)
        return sparse.values, sparse.indices
    kept = without_zeros(value.values)
    return kept.values, from_values(INT64, value.flat_indices()[kept.flat_indices()])


def _in_header(type: ElementType, pattern: str, due: object, found: object) -> Difference:
    expected, actual = Excerpt("", str(due)), Excerpt("", str(found))
    return Difference(
        type, Mismatch(patterns=(pattern,), detail="", expected=expected, actual=actual)
    )


def _between_bytes(
    type: ElementType, shape: tuple[int, ...], due: Buffer, found: Buffer
) -> Difference | None:
    for start in range(0, len(due), BLOCK):
        blocks = [bytes(raw[start : start + BLOCK]) for raw in (due, found)]
        if blocks[0] == blocks[1]:
            continue
        if len(due) <= BLOCK:
            return between_values(*(from_raw(type, shape, block) for block in blocks))
        bits = type.bits * type.lanes
        first = start * 8 // bits
        count = min(BLOCK * 8 // bits, math.prod(shape) - first)
        difference = between_values(*(from_raw(type, [count], block) for block in blocks))
        if difference:  # else only the padding differs
            detail = f"in the {count:,} elements from {first:,} on: {difference.mismatch.detail}"
            return replace(difference, mismatch=replace(difference.mismatch, detail=detail))
    return None
