"""The verdict on one answer."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..common.wording import brief
from ..protocol.answers import Answer, Crashed, Refused, array_in
from ..spec.tensor import Tensor
from .mismatch import Excerpt, Mismatch
from .outcomes import NOT_JUDGED, Outcome
from .positions import RESULT
from .structure import Context, Expected, check

ERROR_LIMIT = 600  # characters kept of a refusal


@dataclass(frozen=True, kw_only=True)
class Requirement:
    """What a rule asks of one call."""

    expected: Expected = None
    must_refuse: bool = False
    made_from: Tensor | None = None  # the valid tensor behind input that must be refused
    may_refuse: str = ""  # the open question, where a refusal passes too


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    mismatches: list[Mismatch] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)
    rewrites: dict[str, bool] = field(default_factory=dict)
    rejection: str = ""  # the error, if the case passed by one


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
        returned = Excerpt("", _described(answer.result, requirement.made_from))
        mismatches = [Mismatch(patterns=("accepted",), detail=detail, actual=returned)]
    else:
        mismatches = check(requirement.expected, answer.result, RESULT, context)
    if answer.changed_input:
        detail = "an array or list that was passed in differs after the call"
        mismatches.insert(0, Mismatch(patterns=("changed-input",), detail=detail))
    if mismatches:
        return Verdict(outcome, mismatches)
    if context.unchecked:
        return Verdict(Outcome.UNSUPPORTED, choices={context.unchecked: NOT_JUDGED})
    rejection = _abridged(answer.error) if isinstance(answer, Refused) else ""
    return Verdict(Outcome.PASS, [], context.choices, context.rewrites, rejection)


def _described(result: object, made_from: Tensor | None) -> str:
    """What came of malformed input, so that one lenient reading can be told from another."""
    if isinstance(result, dict) and "first" in result:  # of an operation that reads twice
        result = result["first"]
    array = array_in(result)
    if not (
        array and made_from and isinstance(array.bits, bytes) and isinstance(made_from.bits, bytes)
    ):
        return "nothing" if result is None else brief(result)
    kept = array.bits.rstrip(b"\0")
    if array.shape != list(made_from.shape) or not made_from.bits.startswith(kept):
        return f"{array.type}{array.shape}: {array.bits[:16].hex(' ')}"
    if array.bits == made_from.bits:
        return "the elements that it was made from"
    return "the first elements, and then zeros" if kept else "zeros"


def _abridged(error: str) -> str:
    """Both ends, since some libraries put the cause last."""
    half = ERROR_LIMIT // 2
    return error if len(error) <= ERROR_LIMIT else f"{error[:half]} ... {error[-half:]}"
