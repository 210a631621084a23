"""From a case that failed to the findings that a report holds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..arrays.array import Array
from ..faults import catalogue
from ..judge.mismatch import Mismatch
from ..judge.outcomes import Outcome
from ..judge.patterns import CLAUSES, in_words
from ..judge.verdict import Verdict, judge
from ..reports.model import Finding, Inputs
from ..reproductions.script import reproduction
from ..rules.rule import Case
from ..rules.samples import Sample
from ..spec.types import TYPES
from .naming import Unnamed
from .preparing import Preparation, is_python
from .requests import Request
from .settings import PROFILES, Settings
from .subjects import Subject
from .trials import Trial

WINDOW = 16  # elements of a large tensor that a reproduction tries to make do with
LARGE = 256  # elements
FIXED_CASE_SIZE = 16  # so that a summary prefers a small tensor as its example, but not a large one


@dataclass(frozen=True)
class _Failure:
    case: Case
    mismatch: Mismatch


class Examiner:
    """Writes the findings of one subject."""

    def __init__(
        self, run: int, subject: Subject, preparation: Preparation, rerun: Callable[[Settings], str]
    ) -> None:
        self._run = run
        self._subject = subject
        self._preparation = preparation
        self._rerun = rerun
        self._known = catalogue.entries_for(subject.greeting)
        # One small example of a pattern is enough, and shrinking is the slowest step of a run.
        self._shrunk: set[tuple[str, str]] = set()

    def findings(self, trial: Trial, case: Case, verdict: Verdict, reduce: bool) -> list[Unnamed]:
        """One for each way in which the answer is wrong. `reduce` allows asking again."""
        found: list[Unnamed] = []
        for mismatch in verdict.mismatches:
            failure = _Failure(case, mismatch)
            finding = self._finding(trial, failure, verdict.outcome)
            if any(_repeats(finding, earlier.finding) for earlier in found):
                continue
            smaller = self._smaller(trial, failure, finding) if reduce else None
            shown = self._with_evidence(finding, smaller or failure, reduced=smaller is not None)
            found.append(Unnamed(shown, mismatch.verb, mismatch.conclusive))
        return found

    def _finding(self, trial: Trial, failure: _Failure, outcome: Outcome) -> Finding:
        subject, case, mismatch = self._subject, failure.case, failure.mismatch
        patterns = [self._whose_order(pattern, case) for pattern in mismatch.patterns]
        clause = None if patterns[0] in trial.rule.own_patterns else CLAUSES.get(patterns[0])
        finding = Finding(
            run=self._run,
            target=subject.target,
            implementation=subject.greeting.name,
            operation=trial.operation,
            type=trial.type,
            case=case.id,
            inputs=trial.inputs,
            outcome=outcome,
            patterns=patterns,
            diagnosis=in_words(patterns[0], case.type, mismatch.verb),
            detail=mismatch.detail,
            expected=mismatch.expected,
            actual=mismatch.actual,
            elements=0,
            rule=clause or trial.rule.citation,
            rerun=self._rerun(
                replace(subject.settings, operation=[trial.operation], type=[trial.type])
            ),
            reproduce="",
        )
        fault = catalogue.identify(finding, self._known)
        accepted = self._preparation.baseline.reason(finding)
        return replace(finding, known=fault is not None, fault=fault, accepted=accepted)

    def _whose_order(self, pattern: str, case: Case) -> str:
        """Say whose byte order a swap leaves, where that is certain."""
        big_host = self._subject.greeting.byteorder == "big"
        swapped_array = case.sample is not None and case.sample.array.layout == "swapped"
        if pattern != "byte-swap" or big_host == swapped_array:
            return pattern
        return "host-order" if big_host else "array-order"

    def _with_evidence(self, finding: Finding, failure: _Failure, reduced: bool) -> Finding:
        subject, case, mismatch = self._subject, failure.case, failure.mismatch
        detail, elements = mismatch.detail, FIXED_CASE_SIZE
        if case.company:
            detail += " (in a model with other tensors)"
        if case.sample:
            elements = case.sample.array.tensor.size
            if reduced and not case.has_piece:
                detail += f" (input reduced to shape {list(case.sample.array.tensor.shape)})"
        adapter = subject.implementation if is_python(subject.implementation) else None
        return replace(
            finding,
            detail=detail,
            expected=mismatch.expected,
            actual=mismatch.actual,
            elements=elements,
            reproduce=reproduction(adapter, subject.greeting, finding.operation, case, mismatch),
        )

    def _smaller(self, trial: Trial, failure: _Failure, finding: Finding) -> _Failure | None:
        """A smaller input that fails in the same way, to show in the finding's place."""
        if failure.case.has_piece:
            return self._alone(trial, failure, finding)
        if not failure.case.sample or finding.outcome == Outcome.CRASHED:
            return None
        if trial.inputs == Inputs.GOLDEN:
            tensor = failure.case.sample.array.tensor
            if tensor.size <= LARGE:
                return None
            start = failure.mismatch.element // WINDOW * WINDOW
            # The same remainder, for the faults that depend on it.
            window = tensor.window(start, WINDOW + tensor.size % 8)
            return self._retry(trial, failure, Sample(Array(window)))
        kind = trial.operation, finding.patterns[0]
        if finding.known or finding.accepted is not None or kind in self._shrunk:
            return None
        from .generate import shrink

        self._shrunk.add(kind)
        settings = self._preparation.settings
        return shrink(
            TYPES[trial.type],
            settings.seed,
            PROFILES[settings.profile],
            lambda sample: self._retry(trial, failure, sample),
        )

    def _alone(self, trial: Trial, failure: _Failure, finding: Finding) -> _Failure | None:
        """The case in a model of its own, if it fails there too. A known fault is not asked."""
        if finding.outcome != Outcome.DIVERGED:  # its model has been narrowed as far as it goes
            return None
        alone = replace(failure.case, company=None)
        if failure.case.company is None or finding.known:
            return replace(failure, case=alone)
        return self._ask(trial, failure, alone)

    def _retry(self, trial: Trial, failure: _Failure, sample: Sample) -> _Failure | None:
        for case in trial.rule.cases_for(sample):
            if case.variant == failure.case.variant:
                return self._ask(trial, failure, case)
        return None

    def _ask(self, trial: Trial, failure: _Failure, case: Case) -> _Failure | None:
        widened = trial.type in self._subject.greeting.widened
        [answer] = self._subject.link.ask(Request(trial.operation, [case.arguments]))
        for mismatch in judge(case.requirement, answer, widened).mismatches:
            if mismatch.is_like(failure.mismatch):
                return _Failure(case, mismatch)
        return None


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Whether two parts of one answer are wrong in the same way."""
    return finding.fault == earlier.fault and not set(finding.patterns).isdisjoint(earlier.patterns)
