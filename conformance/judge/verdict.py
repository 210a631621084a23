"""The verdict on one answer."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..protocol.answers import Answer, Crashed, Refused
from .mismatch import Mismatch
from .outcomes import Outcome
from .positions import RESULT
from .structure import Context, Expected, check

ERROR_LIMIT = 600  # characters kept of a refusal


@dataclass(frozen=True, kw_only=True)
class Requirement:
    """What a rule asks of one call."""

    expected: Expected = None
    must_refuse: bool = False
    may_refuse: str = ""  # the open question, where a refusal passes too


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    mismatches: list[Mismatch] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)


def judge(requirement: Requirement, answer: Answer, widened: bool = False) -> Verdict:
    if isinstance(answer, Crashed):
        return Verdict(Outcome.CRASHED, [Mismatch(patterns=("crashed",), detail=answer.cause)])
    context = Context(widened, choices={})
    if requirement.may_refuse:
        refused = isinstance(answer, Refused)
        context.choices[requirement.may_refuse] = "refuses" if refused else "accepts"
    outcome, mismatches = Outcome.DIVERGED, []
    if isinstance(answer, Refused):
        if not (requirement.must_refuse or requirement.may_refuse):
            outcome = Outcome.REFUSED
            mismatches = [Mismatch(patterns=("refused",), detail=_abridged(answer.error))]
    elif requirement.must_refuse:
        detail = "the call returned, and raised no error"
        mismatches = [Mismatch(patterns=("accepted",), detail=detail)]
    else:
        mismatches = check(requirement.expected, answer.result, RESULT, context)
    if answer.changed_input:
        detail = "an array or list that was passed in differs after the call"
        mismatches.insert(0, Mismatch(patterns=("changed-input",), detail=detail))
    if mismatches:
        return Verdict(outcome, mismatches)
    return Verdict(Outcome.PASS, choices=context.choices)


def _abridged(error: str) -> str:
    """Both ends, since some libraries put the cause last."""
    half = ERROR_LIMIT // 2
    return error if len(error) <= ERROR_LIMIT else f"{error[:half]} ... {error[-half:]}"
