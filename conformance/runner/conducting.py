"""Conducts a trial: every subject is asked the same cases, and each answer is judged."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ..errors import CannotRun
from ..judge.outcomes import Outcome
from ..judge.verdict import Verdict
from ..protocol.answers import Answer, Crashed
from ..reports.model import Inputs
from ..rules.rule import Case
from .bundles import Bundle, Split, bundled
from .findings import Examiner
from .naming import Unnamed
from .preparing import Preparation
from .requests import Request
from .settings import Settings
from .subjects import Subject
from .trials import Trial


@dataclass
class Result:
    """What is known of a trial."""

    trial: Trial
    cases: int | None = None  # how many each subject is due; None until they are built
    counts: dict[int, Counter[Outcome]] = field(default_factory=dict)  # by run
    findings: list[Unnamed] = field(default_factory=list)
    choices: set[tuple[int, str, str]] = field(default_factory=set)  # run, question, answer
    # By run, open question and error.
    rejections: Counter[tuple[int, str, str]] = field(default_factory=Counter)
    rewrites: set[tuple[int, str, bool]] = field(default_factory=set)  # run, name, whether made
    errors: list[str] = field(default_factory=list)

    def untried(self, run: int) -> int:
        """Whatever was selected and has no other outcome, however that came about."""
        assert self.cases is not None
        return self.cases - self.counts.get(run, Counter()).total()


@dataclass(frozen=True)
class Begun:
    """A trial whose cases have been sent."""

    result: Result
    bundles: list[Bundle]
    answers: dict[int, Iterator[Answer]]  # by run, one for each bundle


class Conductor:
    def __init__(
        self, preparation: Preparation, subjects: list[Subject], rerun: Callable[[Settings], str]
    ) -> None:
        self.settings = preparation.settings
        self.subjects = subjects
        self._examiners = [
            Examiner(run, subject, preparation, rerun) for run, subject in enumerate(subjects)
        ]

    def begin(self, trial: Trial, cases: list[Case]) -> Begun:
        begun = Begun(Result(trial, len(cases)), bundled(cases), answers={})
        request = Request(trial.operation, [bundle.arguments for bundle in begun.bundles])
        for run, subject in enumerate(self.subjects):
            if subject.offers(trial.operation, trial.type):
                begun.result.counts[run] = Counter()
                if cases:
                    begun.answers[run] = subject.link.ask(request)
            elif trial.operation in subject.greeting.operations:
                begun.result.counts[run] = Counter({Outcome.UNSUPPORTED: len(cases)})
        return begun

    def finish(self, begun: Begun) -> Result:
        result, trial = begun.result, begun.result.trial
        failed: dict[int, list[tuple[Case, Verdict]]] = defaultdict(list)
        try:
            for run, case, verdict in self._verdicts(begun):
                result.counts[run][verdict.outcome] += 1
                if verdict.mismatches:
                    failed[run].append((case, verdict))
                if verdict.rejection:
                    result.rejections[run, case.requirement.may_refuse, verdict.rejection] += 1
                result.rewrites.update((run, *each) for each in verdict.rewrites.items())
                # Only golden input is the same in every run, and so can be compared.
                if verdict.choices and trial.inputs == Inputs.GOLDEN:
                    result.choices.update((run, *choice) for choice in verdict.choices.items())
        except CannotRun as error:
            result.errors.append(str(error))
        for run, failures in sorted(failed.items()):
            for case, verdict in failures:
                examiner = self._examiners[run]
                result.findings += examiner.findings(trial, case, verdict, not result.errors)
        return result

    def _verdicts(self, begun: Begun) -> Iterator[tuple[int, Case, Verdict]]:
        """Call by call, so that no more than one answer of each subject is held."""
        trial, streams = begun.result.trial, begun.answers
        widened = {run: trial.type in self.subjects[run].greeting.widened for run in streams}
        unsettled: list[tuple[int, Bundle, Answer]] = []
        for bundle in begun.bundles:
            previous = None
            for run, answers in streams.items():
                if (answer := next(answers, None)) is None:
                    continue
                if self.settings.stated_only and not isinstance(answer, Crashed):
                    answer = replace(answer, changed_input=False)  # that clause is our inference
                if not bundle.is_settled_by(answer):
                    unsettled.append((run, bundle, answer))
                    continue
                # Most targets answer alike, and then share their verdicts.
                if previous != (answer, widened[run]):
                    previous = answer, widened[run]
                    verdicts = bundle.verdicts(answer, widened[run])
                for case, verdict in verdicts:
                    yield run, case, verdict
        while unsettled:
            splits = [
                (run, Split(bundle, answer, self.subjects[run].link, trial.operation))
                for run, bundle, answer in unsettled
            ]
            unsettled = []
            for run, split in splits:
                for part, answer in split.answers():
                    if not part.is_settled_by(answer):
                        unsettled.append((run, part, answer))
                        continue
                    for case, verdict in part.verdicts(answer, widened[run]):
                        yield run, case, verdict
