"""The tests of a target, beside those of the control."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..common.wording import count, some
from ..reports.studies import Observation, Reason, Results
from ..tensor_files.opening import Names
from .attempts import Attempt
from .journal import TestOutcome, TestResult
from .matching import match

Tests = dict[str, TestResult]
_FINISHED = (0, 1, 5)  # pytest's statuses for: all passed, some failed, and there were none
# What two sides may say differently of the same test or failure.
_INCIDENTAL = re.compile(
    r"""(?<=\bat\ )0x[0-9a-f]+           # an address
    | (?<![\w.])(/[^/\s'"]+)+/           # the folders of a path
    | (?<=\bgw)\d+                       # an xdist worker
    | [<>](?=[a-zA-Z]\d)                 # the byte order of a dtype
    """,
    re.VERBOSE,
)


def compare_tests(control: Attempt, target: Attempt, again: Callable[[], Attempt]) -> Results:
    """The control runs `again` only to learn whether a failure is the same each time."""
    ours, theirs, results = _tests_of(control), _tests_of(target), Results()

    def failure_varies(test: str) -> bool:
        second = _tests_of(again()).get(test)
        return bool(second and second.failed and _way(second) != _way(ours[test]))

    for our_id, their_id in match([*ours], [*theirs], str, _without_byte_order):
        here, there = ours.get(our_id or ""), theirs.get(their_id or "")
        test = our_id or their_id or ""
        reason = _reason(test, here, there)
        if reason == Reason.FAILS_DIFFERENTLY and _kind(here) == _kind(there):
            reason = Reason.FAILURE_VARIES if failure_varies(test) else reason
        detail = f"{control.target}: {_in_words(here)}\n{target.target}: {_in_words(there)}"
        results.add(test, reason and reason.of(test, detail, where=target.target))
    return results


def compare_endings(control: Attempt, target: Attempt) -> Observation | None:
    """Whatever the tests do not account for."""
    sides = control, target
    odd = [None if each.ends_as_its_tests_do else each.status for each in sides]
    if not any(each.status for each in sides) or odd == [None, None]:
        return None
    reason = Reason.FAILS_EVERYWHERE if odd[0] == odd[1] else Reason.ENDS_DIFFERENTLY
    subject = ", ".join(f"{each.target}: {each.ending}" for each in sides)
    return reason.of(subject, (target if target.status else control).output, where=target.target)


def errors(attempt: Attempt) -> Iterator[str]:
    ended = f"pytest on {attempt.target} stopped early, with {attempt.ending}"
    for run in attempt.runs:
        if untried := sorted(run.untried):
            left = f"{count(len(untried), 'test')} untried ({some(untried, 'test', 2)})"
            yield f"{ended}, and left {left}."
        elif run.status not in _FINISHED:
            yield f"{ended}:\n{attempt.output}"


def _tests_of(attempt: Attempt) -> Tests:
    """A test that comes again, in a later run or in a loop of subtests, is numbered."""
    names = Names()
    listed = (each for run in attempt.runs for each in (*run.results.items(), *run.subtests))
    return {names.unique(test): result for test, result in listed}


def _reason(test: str, here: TestResult | None, there: TestResult | None) -> Reason | None:
    """For the result on the control, and that on the target."""
    if there is None or there.outcome == TestOutcome.SKIPPED:
        is_file = "::" not in test  # which has a result only if it did not import
        return Reason.FAILS_ON_CONTROL if is_file and here and here.failed else Reason.NOT_RUN
    if here is None or here.outcome == TestOutcome.SKIPPED:
        return Reason.FAILS_ON_TARGET if there.outcome == TestOutcome.FAILED else Reason.NOT_RUN
    if here.failed != there.failed:
        return Reason.FAILS_ON_TARGET if there.failed else Reason.FAILS_ON_CONTROL
    if not here.failed:
        return None
    if _way(here) != _way(there):
        return Reason.FAILS_DIFFERENTLY
    return Reason.FAILS_EVERYWHERE if "::" in test else Reason.NOT_RUN


def _without_byte_order(test: str) -> str:
    """A parameter may name the host's byte order, which makes it no other test."""
    function, bracket, parameters = re.split(r"([\[(]|$)", test, maxsplit=1)
    return function + bracket + re.sub(r"[<>]|little|big", "", _INCIDENTAL.sub("", parameters))


def _way(result: TestResult) -> str:
    """How a test failed, without what differs by chance or by rounding."""
    text = _INCIDENTAL.sub("", result.text)
    return re.sub(r"\d+\.\d{5,}", lambda number: f"{float(number[0]):.4g}", text)


def _kind(result: TestResult | None) -> list[str]:
    """Where it failed, and the class of the error. Random values change neither."""
    return result.text.split(": ", 2)[:2] if result else []


def _in_words(result: TestResult | None) -> str:
    return result.text or result.outcome if result else "not collected"
