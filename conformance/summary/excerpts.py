"""What was expected above what was found."""

from __future__ import annotations

from ..common.wording import lines, visible
from ..judge.mismatch import Excerpt


def side_by_side(expected: Excerpt | None, actual: Excerpt | None) -> list[str]:
    sides = {"expected": expected, "actual": actual}
    excerpts = {label: excerpt for label, excerpt in sides.items() if excerpt}
    width = max((len(excerpt.hex) for excerpt in excerpts.values()), default=0)
    block = []
    for label, excerpt in excerpts.items():
        column = f"{excerpt.hex:{width}}   " if width else ""
        block += lines(visible(f"  {label:8}  {column}{excerpt.values}"))
    return block
