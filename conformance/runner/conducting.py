"""Conducts a trial: every subject is asked the same cases, and each answer is judged."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..errors import CannotRun
from ..judge.outcomes import Outcome
from ..judge.verdict import Verdict
from ..protocol.answers import Answer
from ..reports.model import Inputs
from ..rules.rule import Case
from .bundles import Bundle, bundled, narrowed
from .findings import Examiner
from .links import Request
from .naming import Unnamed
from .preparing import Preparation
from .settings import Settings
from .subjects import Subject
from .trials import Trial


@dataclass
class Result:
    """What is known of a trial. It is filled in as the trial goes, so that it survives an error."""

    trial: Trial
    cases: int | None = None  # how many each subject is due; None until they are built
    counts: dict[int, Counter[Outcome]] = field(default_factory=dict)  # by run
    findings: list[Unnamed] = field(default_factory=list)
    choices: set[tuple[int, str, str]] = field(default_factory=set)  # run, question, answer
    errors: list[str] = field(default_factory=list)

    def untried(self, run: int) -> int:
        """Whatever was selected and has no other outcome, however that came about."""
        assert self.cases is not None
        return self.cases - self.counts.get(run, Counter()).total()


class Conductor:
    def __init__(
        self, preparation: Preparation, subjects: list[Subject], rerun: Callable[[Settings], str]
    ) -> None:
        self.settings = preparation.settings
        self.subjects = subjects
        self._examiners = [
            Examiner(run, subject, preparation, rerun) for run, subject in enumerate(subjects)
        ]

    def conduct(self, result: Result, cases: list[Case]) -> None:
        result.cases = len(cases)
        failed: dict[int, list[tuple[Case, Verdict]]] = defaultdict(list)
        try:
            for run, case, verdict in self._verdicts(result, cases):
                result.counts[run][verdict.outcome] += 1
                if verdict.mismatches:
                    failed[run].append((case, verdict))
                # Only golden input is the same in every run, and so can be compared.
                if verdict.choices and result.trial.inputs == Inputs.GOLDEN:
                    result.choices.update((run, *choice) for choice in verdict.choices.items())
        except CannotRun as error:
            result.errors.append(str(error))
        for run, failures in sorted(failed.items()):
            for case, verdict in failures:
                examiner = self._examiners[run]
                result.findings += examiner.findings(result.trial, case, verdict, not result.errors)

    def _verdicts(self, result: Result, cases: list[Case]) -> Iterator[tuple[int, Case, Verdict]]:
        """Call by call, so that no more than one answer of each subject is held."""
        trial = result.trial
        bundles = bundled(cases)
        request = Request(trial.operation, [bundle.arguments for bundle in bundles])
        streams: dict[int, Iterator[Answer]] = {}
        for run, subject in enumerate(self.subjects):
            if subject.offers(trial.operation, trial.type):
                result.counts[run] = Counter()
                if cases:
                    streams[run] = subject.link.ask(request)
            elif trial.operation in subject.greeting.operations:
                result.counts[run] = Counter({Outcome.UNSUPPORTED: len(cases)})
        widened = {run: trial.type in self.subjects[run].greeting.widened for run in streams}
        unsettled: dict[int, list[tuple[Bundle, Answer]]] = defaultdict(list)
        for bundle in bundles:
            previous = None
            for run, answers in streams.items():
                if (answer := next(answers, None)) is None:
                    continue
                if not bundle.is_settled_by(answer):
                    unsettled[run].append((bundle, answer))
                    continue
                # Most targets answer alike, and then share their verdicts.
                if previous != (answer, widened[run]):
                    previous = answer, widened[run]
                    verdicts = bundle.verdicts(answer, widened[run])
                for case, verdict in verdicts:
                    yield run, case, verdict
        for run, failures in unsettled.items():
            for bundle, answer in failures:
                link = self.subjects[run].link
                for part, its_answer in narrowed(bundle, answer, link, trial.operation):
                    for case, verdict in part.verdicts(its_answer, widened[run]):
                        yield run, case, verdict
