"""How bytes differ whose meaning we do not know."""

from __future__ import annotations

import numpy as np

from ..judge.mismatch import Excerpt
from ..judge.patterns import UNEXPLAINED
from ..spec.wire import Buffer
from ..tensor_files.differences import Difference
from ..tensor_files.mapping import pieces

WIDTHS = (2, 4, 8, 16)  # of a swap
SHOWN = 16  # bytes


def between_bytes(expected: Buffer, actual: Buffer) -> Difference | None:
    first = _first_difference(expected, actual)
    if first is None:
        return None
    pattern, detail, start = UNEXPLAINED, f"the bytes differ, first at offset {first:,}", first
    if len(expected) != len(actual):
        detail += f"; there are {len(actual):,}, where the control has {len(expected):,}"
    elif swap := _swap(expected, actual, first):
        width, start = swap
        pattern = f"swap-{width}"
        detail += f"; a swap of {width}-byte elements explains every difference"
    above, below = (bytes(data[start : start + SHOWN]) for data in (expected, actual))
    return Difference(pattern, detail, Excerpt(above.hex(" "), ""), Excerpt(below.hex(" "), ""))


def _first_difference(expected: Buffer, actual: Buffer) -> int | None:
    offset = 0
    for ours, theirs in zip(pieces(expected), pieces(actual), strict=False):
        shared = min(len(ours), len(theirs))
        differs = np.frombuffer(ours[:shared], np.uint8) != np.frombuffer(theirs[:shared], np.uint8)
        if differs.any():
            return offset + int(differs.argmax())
        offset += shared
    return None if len(expected) == len(actual) else offset


def _swap(expected: Buffer, actual: Buffer, first: int) -> tuple[int, int] | None:
    """The width, and where the first swapped element starts. A header may be of any length."""
    for width in WIDTHS:
        for start in range(first, max(first - width // 2, -1), -1):
            if _is_swapped(expected[start:], actual[start:], width):
                return width, start
    return None


def _is_swapped(expected: Buffer, actual: Buffer, width: int) -> bool:
    for ours, theirs in zip(pieces(expected), pieces(actual), strict=True):
        whole = len(ours) - len(ours) % width
        above, below = (
            np.frombuffer(p[:whole], np.uint8).reshape(-1, width) for p in (ours, theirs)
        )
        fits = (above == below).all(axis=1) | (above == below[:, ::-1]).all(axis=1)
        if not fits.all() or ours[whole:] != theirs[whole:]:
            return False
    return True
