"""What can become of a case."""

from __future__ import annotations

from enum import StrEnum


class Outcome(StrEnum):
    PASS = "pass"
    DIVERGED = "diverged"
    REFUSED = "refused"
    CRASHED = "crashed"
    UNSUPPORTED = "unsupported"
    UNTRIED = "untried"


FAILED = (Outcome.DIVERGED, Outcome.REFUSED, Outcome.CRASHED)
JUDGED = (Outcome.PASS, *FAILED)
NOT_JUDGED = "is not judged"  # the choice for an answer that the suite cannot read
