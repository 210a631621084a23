"""What is left of each entry after a run. Only golden cases count: no seed changes them."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..common.files import PACKAGE_FOLDER, VENDORED
from ..common.grouping import group, unique
from ..common.wording import some
from ..reports.model import Inputs, Report
from .entries import Baseline, Entry
from .wildcards import GoldenIds, matches


@dataclass(frozen=True)
class Spot:
    """An entry on one target, for one type."""

    target: str
    type: str
    listed: list[str] | None  # the entry's cases of this type; None for any
    covered: list[str] | None  # the golden cases that those stand for
    failing: list[str] | None  # those that show its pattern; None if the run cannot tell


class Evidence:
    def __init__(self, report: Report, golden_ids: GoldenIds) -> None:
        self._golden_ids = golden_ids
        self._whole = {
            (run.implementation.lower(), run.target.lower(), operation, type)
            for run in report.runs
            for operation, type, inputs in run.whole_cells()
            if inputs == Inputs.GOLDEN
        }
        self._findings = group(
            (finding for finding in report.findings if finding.inputs == Inputs.GOLDEN),
            lambda f: (f.implementation.lower(), f.target.lower(), f.operation, f.type),
        )

    def spots(self, entry: Entry) -> list[Spot]:
        spots = []
        for target in unique(entry.targets):
            for type in unique(entry.types):
                listed, covered = self._of_type(entry, type)
                failing = None
                cell = (entry.implementation.lower(), target.lower(), entry.operation, type)
                if cell in self._whole:
                    findings = self._findings.get(cell, [])
                    failing = sorted({f.case for f in findings if entry.accepts(f)})
                spots.append(Spot(target, type, listed, covered, failing))
        return spots

    def _of_type(self, entry: Entry, type: str) -> tuple[list[str], list[str]] | tuple[None, None]:
        if entry.cases is None:
            return None, None
        listed = [case for case in entry.cases if case.startswith((f"{type}/", "*/"))]
        covered = {case: [case] for case in listed}
        for pattern in (case for case in listed if "*" in case):
            golden = self._golden_ids(entry.operation, type)
            covered[pattern] = [case for case in golden if matches(case, [pattern])]
        listed = [case for case in listed if covered[case]]
        return listed, sorted({case for cases in covered.values() for case in cases})


def problems(
    baseline: Baseline, report: Report, path: Path | str, golden_ids: GoldenIds
) -> list[str]:
    """One for each entry and target on which something that it accepts no longer fails."""
    evidence, found = Evidence(report, golden_ids), []
    for number, entry in enumerate(baseline.accept, 1):
        for target, spots in group(evidence.spots(entry), lambda spot: spot.target).items():
            if mended := [name for spot in spots for name in _mended(entry, spot)]:
                found.append(
                    f"{path}: entry {number} is stale: {entry.operation} of {entry.implementation} "
                    f"no longer shows {entry.pattern} for {some(mended, 'case')} on {target}. "
                    f"Edit the entry, or {how_to_update()}"
                )
    return found


def how_to_update() -> str:
    if not VENDORED:
        return "run with --update-baseline."
    # pytest knows a vendored copy's options only if its folder is among the arguments.
    folder = shlex.quote(os.path.relpath(PACKAGE_FOLDER.parent))
    return f"run: pytest {folder} --conformance-update-baseline"


def _mended(entry: Entry, spot: Spot) -> list[str]:
    if spot.failing is None:
        return []
    if spot.listed:
        # A wildcard is not stale while one case fails: a later release may add some that pass.
        return [each for each in spot.listed if not any(matches(c, [each]) for c in spot.failing)]
    return [] if spot.failing or entry.generated_only else [spot.type]
