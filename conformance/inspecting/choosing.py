"""Which tensors a repair swaps: those that are beyond doubt, and those that the user names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..common.wording import some
from ..errors import CannotRun
from ..tensor_files.byte_order import Order
from ..tensor_files.tensors import FileTensor
from .examining import Examination

# By the name of a dense part: the good tensor that says which elements to swap, or None for all.
Swaps = dict[str, FileTensor | None]


def choose(examination: Examination, patterns: list[str]) -> Swaps:
    named = dict.fromkeys(name for pattern in patterns for name in _named(examination, pattern))
    swaps: Swaps = named | examination.to_repair
    for names in _sharing_bytes(examination):
        tensors = [examination.file.external[name] for name in names]
        layouts = {(t.type.width, t.span.start % t.type.width) for t in tensors}
        if len(layouts) > 1 or any(examination.is_shown_right(n) for n in names if n not in swaps):
            for name in names:
                swaps.pop(name, None)
    return swaps


def _named(examination: Examination, pattern: str) -> list[str]:
    file = examination.file
    if tensor := file.tensors.get(pattern) or file.dense_parts.get(pattern):
        names = [name for name in tensor.parts(pattern) if _can_swap(examination, name)]
        if not names:
            raise CannotRun(
                f"{pattern!r} cannot be swapped in place. That takes a well-formed tensor of a "
                "type wider than a byte, in raw bytes, float_data or double_data."
            )
        return names
    glob = re.sub(r"[?[]", r"[\g<0>]", pattern)  # only * is special, as names have the others
    names = [
        name
        for name in file.dense_parts
        if fnmatchcase(name, glob)
        and _can_swap(examination, name)
        and _has_order(examination, name)
    ]
    if not names:
        raise CannotRun(
            f"--swap {pattern!r} names no tensor that has a byte order. {file.path} has "
            f"{some([*file.dense_parts], 'tensor') or 'none'}."
        )
    return names


def _can_swap(examination: Examination, name: str) -> bool:
    is_well_formed = name in examination.readable or name in examination.equal_to_good
    return is_well_formed and examination.can_swap(name)


def _has_order(examination: Examination, name: str) -> bool:
    """A host that swaps raw bytes leaves typed fields right, so a wildcard takes few of those."""
    found = examination.surveys.get(name)
    is_raw = examination.file.dense_parts[name].raw is not None
    return is_raw or bool(found and found.order == Order.SWAPPED)


def _sharing_bytes(examination: Examination) -> Iterator[list[str]]:
    """Each group of tensors that overlap in a data file. A swap of one must suit the others."""
    spans = {
        name: tensor.span
        for name, tensor in examination.file.external.items()
        if (name in examination.readable or name in examination.equal_to_good) and tensor.lanes
    }
    names: list[str] = []
    end = ("", 0)
    for name in sorted(spans, key=spans.__getitem__):
        location, start, stop = spans[name]
        if (location, start) >= end:
            yield names
            names = []
        names.append(name)
        end = max(end, (location, stop))
    yield names
