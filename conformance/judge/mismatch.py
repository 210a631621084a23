"""How one part of an answer differs from what was expected."""

from __future__ import annotations

from dataclasses import dataclass

from ..common.wording import brief
from .positions import Position, Probe


@dataclass(frozen=True)
class Excerpt:
    """A few elements from the first difference on. Expected and actual cover the same ones."""

    hex: str  # such as "00 00 80 3f"; empty where the difference is not in bytes
    values: str  # such as "1.0"


@dataclass(frozen=True, kw_only=True)
class Mismatch:
    patterns: tuple[str, ...]  # each that fits, likeliest first
    detail: str
    expected: Excerpt | None = None
    actual: Excerpt | None = None
    probes: tuple[Probe, ...] = ()  # a right result passes at least one
    element: int = 0  # the first that differs
    verb: str = "written"
    conclusive: bool = False  # so much is wrong that no prediction fits it by chance

    def is_like(self, other: Mismatch) -> bool:
        """Whether the same pattern explains both; for refusals, the same class of error."""
        if other.patterns[0] not in self.patterns:
            return False
        if "refused" in self.patterns:
            return self.detail.partition(":")[0] == other.detail.partition(":")[0]
        return True


def differs(pattern: str, at: Position, wanted: object, actual: object) -> Mismatch:
    """A mismatch in anything but the elements."""
    return Mismatch(
        patterns=(pattern,),
        detail=f"at {at}",
        expected=Excerpt("", brief(wanted)),
        actual=Excerpt("", brief(actual)),
        probes=(Probe(at, wanted),),
    )


def garbled(test: Position, wanted: str, actual: object) -> Mismatch:
    """A part that is not even of the right kind. `test` is true of one that is."""
    return Mismatch(
        patterns=("garbled",),
        detail=f"{test} should be {wanted}, and is {brief(actual)}",
        probes=(Probe(test, True),),
    )
