"""Pairs the tests, files or parts of a model of two sides."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def match_indices(
    ours: Sequence[T], theirs: Sequence[T], *keys: Callable[[T], Hashable]
) -> list[tuple[int | None, int | None]]:
    """By the first key, then what is left by the next; in order where keys are equal.

    Ours come first, in their order. None stands for a partner that is missing.
    """
    partners: dict[int, int] = {}
    unmatched = dict(enumerate(theirs))
    for key in keys:
        if not unmatched or len(partners) == len(ours):
            break
        waiting: dict[Hashable, deque[int]] = {}
        for index, item in unmatched.items():
            waiting.setdefault(key(item), deque()).append(index)
        for index, item in enumerate(ours):
            if index not in partners and (candidates := waiting.get(key(item))):
                partners[index] = candidates.popleft()
                del unmatched[partners[index]]
    return [
        *((index, partners.get(index)) for index in range(len(ours))),
        *((None, index) for index in unmatched),
    ]


def match(
    ours: Sequence[T], theirs: Sequence[T], *keys: Callable[[T], Hashable]
) -> list[tuple[T | None, T | None]]:
    return [
        (None if here is None else ours[here], None if there is None else theirs[there])
        for here, there in match_indices(ours, theirs, *keys)
    ]
