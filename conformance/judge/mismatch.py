"""How an answer differs from what was expected, and the names of the patterns that explain it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..reports.model import Excerpt

# The ids are permanent: reports and baselines store them.
PATTERNS = {
    "host-order": "bytes are reversed within each {width}-byte {unit}: {verb} in host order",
    "array-order": "bytes are reversed within each {width}-byte {unit}: copied as in memory",
    "byte-swap": "bytes are reversed within each {width}-byte {unit}",
    "swap-2": "swapped as 2-byte elements, which is the wrong width",
    "swap-4": "swapped as 4-byte elements, which is the wrong width",
    "swap-8": "swapped as 8-byte elements, which is the wrong width",
    "swap-16": "swapped as 16-byte elements, which is the wrong width",
    "halves": "the two 4-byte halves of each 8-byte {unit} are exchanged",
    "complex-parts": "the real and imaginary parts are exchanged",
    "bit-order": "the {bits}-bit groups are in the wrong order: the first belongs in the low bits",
    "column-major": "elements are in column-major order",
    "padding": "the elements are right, but the padding after them is not",
    "unpacked": "each {bits}-bit element has a byte or an entry to itself, instead of being packed",
    "truncated": "the payload stops short",
    "sign-extension": "a sign bit is extended where it should not be, or is not where it should",
    "nan-payload": "a NaN lost its payload or its sign",
    "zero-sign": "a zero has the wrong sign",
    "value-cast": "a value is cast where its bits were meant",
    "through-double": "integers past 2^53 are rounded, as by passing through a double",
    "digits-lost": "values keep only 6 significant digits",
    "nul-cut": "a string is cut at a NUL",
    "double-rounding": "float64 is rounded to float32 first, and so rounded twice",
    "toward-zero": "values are rounded toward zero, not to the nearest",
    "ties-away": "ties are rounded away from zero, not to even",
    "negative-zero-nan": "a negative value that rounds to zero gets the bits of -0, which are NaN",
    "not-saturated": "only values out of range are wrong: they are not clamped",
    "rounded-first": "a value out of range is rounded into the range, where NaN is due",
    "changed-input": "the call changed the caller's input",
    "shape": "the shape is wrong",
    "type": "the element type is wrong",
    "name": "the name is wrong",
    "field": "the payload is not in the one right field",
    "value": "the answer is not the one that the spec gives",
    "garbled": "the answer is not of the form that was asked for",
    "accepted": "malformed input is accepted",
    "refused": "valid input is refused",
    "crashed": "the process crashed or hung",
    "unexplained": "the bits differ, and no known pattern explains all of them",
}


@dataclass(frozen=True)
class Mismatch:
    patterns: tuple[str, ...]
    detail: str
    expected: Excerpt | None = None
    actual: Excerpt | None = None
    # For the reproduction: an expression in `result` that should equal `wanted`, and does not.
    probe: str = ""
    wanted: Any = None
    element: int = 0  # the first that differs
    verb: str = "written"

    def is_like(self, other: Mismatch) -> bool:
        """Whether the same pattern explains both; for refusals, the same class of error."""
        same_error = self.detail.partition(":")[0] == other.detail.partition(":")[0]
        return other.patterns[0] in self.patterns and (same_error or "refused" not in self.patterns)


def differs(pattern: str, at: str, wanted: Any, actual: Any) -> Mismatch:
    """A mismatch in anything but the elements."""
    shown = [Excerpt("", repr(value)[:200]) for value in (wanted, actual)]
    return Mismatch((pattern,), f"at {at}", shown[0], shown[1], at, wanted)
