"""Wildcards in a baseline's cases, so that an entry for many stays short enough to review."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from ..common.grouping import unique

MOST_SPELLED_OUT = 4  # cases of an entry
GoldenIds = Callable[[str, str], list[str]]  # every golden case of an operation and a type


def matches(case: str, patterns: Iterable[str]) -> bool:
    """In any letter case, as a baseline is read. Some ids name an operator, such as Cast."""
    case, lowered = case.lower(), map(str.lower, patterns)
    return any(case == each or ("*" in each and fnmatchcase(case, each)) for each in lowered)


def shortened(cases: list[str], golden: list[str]) -> list[str]:
    """Few patterns that match these cases, and no other of the golden ones."""
    if len(cases) <= MOST_SPELLED_OUT or not set(cases) <= set(golden):
        return cases
    matched: dict[str, set[str]] = {}
    for case in cases:
        for pattern in _patterns_for(case):
            matched.setdefault(pattern, set()).add(case)
    # A pattern matches just the cases that it can be made from, since it cuts between their parts.
    for case in set(golden) - set(cases):
        for pattern in _patterns_for(case):
            matched.pop(pattern, None)
    chosen, left = [], set(cases)
    while left:
        best = max(
            matched, key=lambda each: (len(matched[each] & left), -each.count("*"), len(each))
        )
        chosen.append(best)
        left -= matched.pop(best)
        matched = {pattern: found for pattern, found in matched.items() if found & left}
    return sorted(chosen)


def _patterns_for(case: str) -> Iterator[str]:
    """The case itself, and each run of its parts between wildcards; for its type, and for any."""
    type, name = case.split("/", 1)
    parts = re.split(r"(\+)", name)
    names = ["*"]
    for start in range(0, len(parts), 2):
        for stop in range(start + 1, len(parts) + 1, 2):
            before, after = "*+" * (start > 0), "+*" * (stop < len(parts))
            names.append(before + "".join(parts[start:stop]) + after)
    for each in unique(names):
        yield from (f"{type}/{each}", f"*/{each}")
