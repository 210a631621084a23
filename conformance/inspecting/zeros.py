"""A data file that ends in zeros: a download may reserve the whole length, and then stop."""

from __future__ import annotations

from typing import NamedTuple

from ..common.grouping import group
from ..reports.studies import Reason
from ..spec.wire import Buffer
from ..tensor_files.mapping import passed
from ..tensor_files.tensors import FileTensor

FEWEST_ZEROS = 256  # bytes
LARGEST_BIAS = 2**16  # bytes of a vector that may well be all zeros
MOST_PADDING = 1 / 8  # of the rows of a matrix, as of a vocabulary that is rounded up
_PIECE = 2**18


class Ending(NamedTuple):
    reason: Reason
    detail: str


def endings(tensors: dict[str, FileTensor]) -> dict[str, Ending]:
    """For those of these well-formed external tensors that lie in the zeros."""
    found: dict[str, Ending] = {}
    spans = {name: tensor.span for name, tensor in tensors.items()}
    in_order = sorted(spans, key=spans.__getitem__)
    for location, names in group(in_order, lambda name: spans[name].location).items():
        content = tensors[names[0]].data_file
        start = _start_of_zeros(content)
        zeroed = [name for name in names if spans[name].stop - start >= FEWEST_ZEROS]
        if all(spans[name].start >= start and _may_be_a_bias(tensors[name]) for name in zeroed):
            continue
        is_cut = _is_cut(content, tensors[zeroed[0]], start)
        detail = f"{location} ends in {len(content) - start:,} zeros, from offset {start:,} on"
        found |= dict.fromkeys(
            zeroed, Ending(Reason.CUT_OFF if is_cut else Reason.ENDS_IN_ZEROS, detail)
        )
    return found


def _start_of_zeros(content: Buffer) -> int:
    for stop in range(len(content), 0, -_PIECE):
        piece = content[max(stop - _PIECE, 0) : stop]
        if kept := len(bytes(piece).rstrip(b"\0")):
            return stop - len(piece) + kept
        passed(piece)
    return 0


def _may_be_a_bias(tensor: FileTensor) -> bool:
    return len(tensor.shape) <= 1 and tensor.span.stop - tensor.span.start <= LARGEST_BIAS


def _is_cut(content: Buffer, tensor: FileTensor, zeros: int) -> bool:
    """Whether varied values stop within the tensor, and not where padding would begin."""
    _, start, stop = tensor.span
    if not zeros:
        return True
    before = bytes(content[max(zeros - FEWEST_ZEROS, start) : zeros]) if zeros > start else b""
    if len(set(before)) < FEWEST_ZEROS / 4:  # a mask, a sparse tensor, or one that is all zeros
        return False
    row = max((stop - start) // tensor.shape[0], 1)
    # The last element before the zeros may end in some of its own.
    is_whole_rows = (start - zeros) % row < tensor.type.width
    return not (is_whole_rows and stop - zeros <= MOST_PADDING * (stop - start))
