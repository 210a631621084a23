"""The tests of a target, beside those of the control."""

from __future__ import annotations

from collections.abc import Iterator

from ..common.wording import count, some
from ..reports.model import FAIL_EVERYWHERE, FAILING_TESTS, Observation
from .attempts import Attempt
from .journal import FAILED, PASSED

UNMATCHED = "Tests that were not run everywhere"


def compared(control: Attempt, targets: list[Attempt]) -> set[str]:
    """The tests that passed or failed on the control, and on some target."""
    return _judged(control) & set().union(*map(_judged, targets))


def observations(attempts: list[Attempt]) -> Iterator[Observation]:
    """The control's attempt comes first."""
    for test in sorted({test for each in attempts for test in each.tests.results}):
        results = {each.target: each.tests.results.get(test) for each in attempts}
        failures = {target: r.text for target, r in results.items() if r and r.outcome == FAILED}
        detail = "\n".join(f"{target}: {text}" for target, text in failures.items())
        if len(failures) == len(attempts):
            yield Observation(heading=FAIL_EVERYWHERE, subject=test, fails=False, detail=detail)
        elif failures:
            where = ["the control" if name == attempts[0].target else name for name in failures]
            heading = f"{FAILING_TESTS} only on {', '.join(where)}"
            yield Observation(heading=heading, subject=test, fails=True, detail=detail)
        elif len({result and result.outcome for result in results.values()}) > 1:
            outcomes = (f"{t}: {r.outcome if r else 'not collected'}" for t, r in results.items())
            yield Observation(
                heading=UNMATCHED, subject=test, fails=False, detail=", ".join(outcomes)
            )


def errors(attempts: list[Attempt]) -> Iterator[str]:
    for each in attempts:
        if untried := sorted(each.tests.untried):
            left = f"{count(len(untried), 'test')} untried ({some(untried, 'test', 2)})"
            yield f"pytest on {each.target} ended with {each.ending}, and left {left}."
        elif each.tests.is_open:
            yield f"pytest on {each.target} ended with {each.ending}:\n{each.output}"


def _judged(attempt: Attempt) -> set[str]:
    results = attempt.tests.results
    judged = {test for test, result in results.items() if result.outcome in (PASSED, FAILED)}
    return {test for test in judged if "::" in test}  # a file that did not import is no test
