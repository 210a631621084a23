"""Builds the report. Every selected case ends in exactly one count, and that is settled here."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from ..baselines import staleness
from ..common.grouping import group, unique
from ..common.wording import count
from ..errors import CannotRun
from ..faults import catalogue
from ..judge.outcomes import Outcome
from ..operations.table import OPERATIONS
from ..reports import storage
from ..reports.model import Cell, Choice, Gone, Inputs, Rejection, Report, Run, judged
from ..spec.types import TYPES
from . import checkouts
from .conducting import Result
from .naming import named
from .preparing import Preparation
from .settings import DEFAULTS
from .subjects import Identity
from .suite import rules
from .trials import Trial, error_of, golden_ids, has_hypothesis, trials_of

NOTHING_SELECTED = "No test matches both the options and what the implementation declares."
_OPERATION_ORDER = {id: index for index, id in enumerate(OPERATIONS)}
_TYPE_ORDER = {name: index for index, name in enumerate(TYPES)}


@dataclass(frozen=True)
class Selection:
    """What a run set out to do."""

    subjects: list[Identity]
    trials: list[Trial]


class Ledger:
    def __init__(self, preparation: Preparation) -> None:
        self._preparation = preparation
        self._settings = preparation.settings
        self._results: dict[Trial, Result] = {}
        self.selection = Selection([], [])
        self.errors: list[str] = []

    def enter(self, result: Result) -> None:
        """A plugin may run a test again. Its passing then does not undo what it had found."""
        self.errors += result.errors
        earlier = self._results.get(result.trial)
        if earlier is None or len(result.findings) > len(earlier.findings):
            self._results[result.trial] = result

    def close(self) -> Report:
        """The report, checked against the baseline and saved."""
        report = self._report()
        try:
            if self._settings.baseline and report.has_verdict:
                report = self._with_baseline(report, Path(self._settings.baseline))
        except CannotRun as error:
            report = replace(report, errors=[str(error)])
        try:
            if self._settings.report:
                storage.save(report, self._settings.report)
        except CannotRun as error:
            report = replace(report, errors=[*report.errors, str(error)])
        return report

    def problems(self) -> list[str]:
        """The reasons to fail that belong to no case."""
        report, baseline = self._report(), self._preparation.baseline
        return report.problems + staleness.problems(
            baseline, report, self._settings.baseline or "", golden_ids
        )

    def _with_baseline(self, report: Report, path: Path) -> Report:
        baseline = self._preparation.baseline
        if self._settings.update_baseline:
            from ..baselines.updating import update  # a vendored copy may lack tomlkit

            baseline = update(report, path, golden_ids)
            report = replace(report, findings=[baseline.marked(f) for f in report.findings])
        stale = staleness.problems(baseline, report, self._settings.baseline or path, golden_ids)
        return replace(report, problems=report.problems + stale)

    def _report(self) -> Report:
        # In the order of the tables, however xdist shared out the work.
        results = [self._result(trial) for trial in sorted(set(self.selection.trials), key=_order)]
        subjects = self.selection.subjects
        runs = [self._run(index, subject, results) for index, subject in enumerate(subjects)]
        findings = named([finding for result in results for finding in result.findings])
        by_run = group(findings, lambda finding: finding.run)
        errors = unique(self.errors)
        if untried := sum(run.counts[Outcome.UNTRIED] for run in runs):
            errors.append(f"The run is incomplete: it left {count(untried, 'case')} untried.")
        errors += [
            _never_answered(run)
            for index, (subject, run) in enumerate(zip(subjects, runs, strict=True))
            if index not in by_run and not subject.greeting.functions and _only_rejected(run)
        ]
        if not (results or errors):
            errors.append(NOTHING_SELECTED)
        return Report(
            runs=runs,
            findings=findings,
            choices=_choices(results),
            strict=self._settings.strict,
            problems=[_unknown_types(each) for each in subjects if each.greeting.unknown_types],
            errors=errors,
            gone=[
                Gone(index, fault)
                for index, (subject, run) in enumerate(zip(subjects, runs, strict=True))
                for fault in catalogue.gone(subject.greeting, run, by_run.get(index, []))
            ],
        )

    def _result(self, trial: Trial) -> Result:
        """For a trial that never began, one that has all of its cases still to try."""
        result = self._results.get(trial, Result(trial))
        if result.cases is None:
            try:
                result.cases = len(trial.cases(self._settings))
            except Exception as error:  # whatever stopped the trial may stop this too
                self.errors.append(error_of(trial, error))
                result.cases = 0
        return result

    def _run(self, index: int, subject: Identity, results: list[Result]) -> Run:
        greeting = subject.greeting
        everything = replace(DEFAULTS, profile=self._settings.profile)
        possible = Counter(
            trial.cell
            for rule in rules()
            for trial in trials_of(rule, everything, greeting.operations)
        )
        cells, totals = [], Counter[Outcome]()
        for key, members in group(results, lambda result: result.trial.cell).items():
            if key not in possible:  # the subject does not offer the operation
                continue
            counts = Counter[Outcome]()
            for result in members:
                counts.update(result.counts.get(index, {}))
                counts[Outcome.UNTRIED] += result.untried(index)
            counts = +counts  # without the zeros
            cells.append(Cell(*key, dict(counts), partial=len(members) < possible[key]))
            totals += counts
        versions = {greeting.name: greeting.version, **greeting.versions}
        version = greeting.version
        if subject.checkout and "onnx" in versions:
            versions["onnx"] = checkouts.version_of(subject.checkout, versions["onnx"])
            if greeting.name == "onnx":
                version = versions["onnx"]
        judged_types = {cell.type for cell in cells if judged(cell.counts)}
        return Run(
            target=subject.target,
            byteorder=greeting.byteorder,
            implementation=greeting.name,
            version=version,
            versions=versions,
            platform=greeting.platform,
            seed=self._settings.seed,
            profile=self._settings.profile,
            types=[name for name in TYPES if name in judged_types],
            counts={outcome: totals[outcome] for outcome in Outcome},
            cells=cells,
            checkout=subject.checkout,
            without_hypothesis=not has_hypothesis(),
            rejections=_rejections(index, results),
            rewrites=_rewrites(index, results),
        )


def _order(trial: Trial) -> tuple[int, int, bool, int]:
    generated = trial.inputs == Inputs.GENERATED
    return _OPERATION_ORDER[trial.operation], _TYPE_ORDER[trial.type], generated, trial.rule_number


def _choices(results: list[Result]) -> list[Choice]:
    answers: dict[tuple[int, str, str, str], set[str]] = {}
    for result in results:
        for run, question, answer in sorted(result.choices):
            key = run, result.trial.operation, result.trial.type, question
            answers.setdefault(key, set()).add(answer)
    return [Choice(*key, sorted(given)) for key, given in answers.items()]


def _rejections(index: int, results: list[Result]) -> list[Rejection]:
    each = [
        Rejection(result.trial.operation, question, error, cases)
        for result in results
        for (run, question, error), cases in result.rejections.items()
        if run == index
    ]
    alike = group(each, lambda r: (r.operation, r.question, r.error.partition(":")[0]))
    return [replace(same[0], cases=sum(r.cases for r in same)) for same in alike.values()]


def _rewrites(index: int, results: list[Result]) -> dict[str, bool]:
    """One counts as made if it was for any type or size."""
    seen = {each for result in results for each in result.rewrites}
    return {name: made for run, name, made in sorted(seen) if run == index}


def _only_rejected(run: Run) -> bool:
    return 0 < run.counts[Outcome.PASS] == sum(each.cases for each in run.rejections)


def _never_answered(run: Run) -> str:
    return (
        f"{run.implementation} on {run.target} rejected every case, so nothing shows that "
        "its adapter reaches the library. Add an operation with valid input. "
        f"The first error was: {run.rejections[0].error}"
    )


def _unknown_types(subject: Identity) -> str:
    return (
        f"{subject.greeting.name} on {subject.target} has types that the table lacks, so they are "
        f"untested: {', '.join(subject.greeting.unknown_types)}. Update the suite."
    )
