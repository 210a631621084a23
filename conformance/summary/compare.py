"""Runs compared: where a fault shows, what a release changed, and where open outcomes differ."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from packaging.version import Version

from ..common import versions
from ..common.grouping import group, unique
from ..common.wording import some
from ..reports.model import Choice, Finding, Inputs, Report, Run
from .causes import by_cause, extent
from .names import library_key, library_of, machine_of, site_of, version_of


@dataclass(frozen=True)
class Note:
    heading: str
    items: list[str]
    command: str = ""  # to copy, and so never wrapped


class Scope(NamedTuple):
    """Where a finding's case, or its like, fails."""

    sites: tuple[str, ...]
    is_only: bool  # another site was given the same input, and passed
    is_everywhere: bool
    in_one_way: bool

    def __str__(self) -> str:
        where = f"{'only on' if self.is_only else 'on'} {', '.join(self.sites)}"
        where = "everywhere" if self.is_everywhere else where
        return where if self.in_one_way else f"{where}, in different ways"


class Comparison:
    """Indexes a report once, to ask of each finding what the other runs did."""

    def __init__(self, report: Report) -> None:
        self.report = report
        runs, findings = report.runs, report.findings
        self.sites = [site_of(run, runs) for run in runs]
        peers = group(range(len(runs)), lambda index: library_key(runs[index]))
        self._whole_cells = [run.whole_cells() for run in runs]
        self._seen = {(f.run, f.operation, f.type, sign) for f in findings for sign in _signs(f)}
        self._in_golden = {_symptom(f) for f in findings if f.inputs == Inputs.GOLDEN}
        self._failed = {(f.run, f.operation, f.case) for f in findings}
        self._peers_of = [peers[library_key(run)] for run in runs]

    def scope(self, finding: Finding) -> Scope:
        peers = self._peers_of[finding.run]
        alike = [run for run in peers if self._shows(run, finding)]
        failing = [run for run in peers if (run, finding.operation, finding.case) in self._failed]
        affected = self._names({*alike, *failing})
        spared = [run for run in peers if self.sites[run] not in affected]
        return Scope(
            sites=tuple(affected),
            is_only=any(self._tried(run, finding) for run in spared),
            is_everywhere=len(affected) > 1 and not spared,
            in_one_way=affected == self._names(alike),
        )

    def only_on(self, finding: Finding) -> tuple[str, ...]:
        """The sites where it fails, if it passed on another."""
        scope = self.scope(finding)
        return scope.sites if scope.is_only else ()

    def where(self, finding: Finding) -> str:
        """Such as "only on s390x (onnx 1.19.1)"."""
        return f"{self.scope(finding)} ({library_of(self.report.runs[finding.run])})"

    def reach(self, findings: list[Finding]) -> dict[str, list[Finding]]:
        """The findings by where they show, with versions that agree named together."""
        reach = {}
        groups = group(findings, lambda f: (self.scope(f), f.implementation))
        for (scope, implementation), members in groups.items():
            indices = sorted({finding.run for finding in members})
            named = [version_of(self.report.runs[same[0]]) for same in self._by_age(indices)]
            library = f"{implementation} {', '.join(named)}".strip()
            reach[f"{scope} ({library})"] = members
        return reach

    def changes(self) -> list[Note]:
        """What was fixed and what is new, from each version to the next on the same machine."""
        runs, notes = self.report.runs, []
        series = group(
            range(len(runs)), lambda i: (runs[i].implementation, machine_of(runs[i], runs))
        )
        for (_, machine), members in series.items():
            for old, new in pairwise(self._by_age(members)):
                items = self._lost("fixed", old, new) + self._lost("new", new, old)
                heading = f"{library_of(runs[old[0]])} to {version_of(runs[new[0]])} on {machine}"
                notes.append(Note(heading, items or ["no change in what both judged"]))
        return notes

    def differences(self) -> list[Note]:
        """Open questions that runs of one version answered differently."""
        runs = self.report.runs
        asked = group(
            self.report.choices,
            lambda c: (library_key(runs[c.run]), c.question, c.operation, c.type),
        )
        split: dict[tuple[str, tuple[str, ...]], list[Choice]] = {}
        for choices in asked.values():
            sides = group(choices, lambda choice: " or ".join(choice.answers))
            if len(sides) > 1:
                first = choices[0]
                heading = f"{first.question} ({library_of(runs[first.run])})"
                answers = tuple(
                    f"{', '.join(self._names(choice.run for choice in side))}: {answer}"
                    for answer, side in sorted(sides.items())
                )
                split.setdefault((heading, answers), []).append(first)
        notes = []
        for (heading, answers), choices in split.items():
            operations = some(sorted({choice.operation for choice in choices}), "operation")
            types = some(unique(choice.type for choice in choices), "type")
            notes.append(Note(f"{heading}, in {operations} for {types}", list(answers)))
        return notes

    def gone(self) -> list[Note]:
        notes = []
        for fault, members in group(self.report.gone, lambda gone: gone.fault).items():
            where = [
                f"{library_of(self.report.runs[gone.run])} on {self.sites[gone.run]}"
                for gone in members
            ]
            notes.append(
                Note(f"{fault.id}: {fault.cause}", [f"gone from {w}" for w in unique(where)])
            )
        return notes

    def _by_age(self, indices: Iterable[int]) -> list[list[int]]:
        """Runs by version, the oldest first. Checkouts of one version stay in the given order."""
        runs = self.report.runs
        same_code = group(indices, lambda index: library_key(runs[index]))
        return sorted(same_code.values(), key=lambda same: _age(runs[same[0]]))

    def _lost(self, label: str, here: list[int], there: list[int]) -> list[str]:
        """The causes of the runs here that the runs there were tried for, and do not have."""
        findings = [
            f
            for f in self.report.findings
            if f.run in here
            and any(self._tried(run, f) for run in there)
            and not any(self._shows(run, f, f.fault.id if f.fault else None) for run in there)
        ]
        causes = by_cause(findings, self.report.strict)
        return [f"{label}: {cause.title}; {extent(cause.findings)}" for cause in causes]

    def _shows(self, run: int, finding: Finding, sign: str | None = None) -> bool:
        return (run, finding.operation, finding.type, sign or _signs(finding)[0]) in self._seen

    def _tried(self, index: int, finding: Finding) -> bool:
        """Whether a run was given the inputs that show this fault. If not, silence is no proof."""
        run, origin = self.report.runs[index], self.report.runs[finding.run]
        inputs = Inputs.GOLDEN if _symptom(finding) in self._in_golden else Inputs.GENERATED
        if inputs == Inputs.GENERATED and (run.seed, run.profile) != (origin.seed, origin.profile):
            return False
        return (finding.operation, finding.type, inputs) in self._whole_cells[index]

    def _names(self, runs: Iterable[int]) -> list[str]:
        return unique(self.sites[run] for run in sorted(runs))


def _signs(finding: Finding) -> list[str]:
    """Most exact first: two faults can have one pattern in a cell, and one can show in two ways."""
    if not finding.fault:
        return finding.patterns
    id = finding.fault.id
    return [*(f"{id} {pattern}" for pattern in finding.patterns), id, *finding.patterns]


def _symptom(finding: Finding) -> tuple[int, str, str, str]:
    return finding.run, finding.operation, finding.type, _signs(finding)[0]


def _age(run: Run) -> tuple[Version, bool]:
    public, _, local = run.version.partition("+")
    return versions.parsed(public), bool(local)
