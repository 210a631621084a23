"""What people came for, and so what every rendering leads with: what differs between targets."""

from __future__ import annotations

from dataclasses import dataclass

from ..common.grouping import group, unique
from ..common.wording import count
from ..reports.model import Finding, Run
from .causes import Cause
from .compare import Comparison
from .names import library_key, library_of


@dataclass(frozen=True)
class Difference:
    cause: Cause
    findings: list[Finding]  # those that show only on these targets


@dataclass(frozen=True)
class Answer:
    # By a heading such as "3 causes are only on s390x (onnx 1.19.1)".
    differences: dict[str, list[Difference]]
    remarks: list[str]  # that nothing differs, or why runs cannot be compared

    @property
    def causes(self) -> list[Cause]:
        return [each.cause for members in self.differences.values() for each in members]


def answer(causes: list[Cause], comparison: Comparison) -> Answer:
    runs = comparison.report.runs
    differences: dict[str, list[Difference]] = {}
    remarks = []
    for indices in group(range(len(runs)), lambda index: library_key(runs[index])).values():
        library = library_of(runs[indices[0]])
        found = _differences(causes, indices, comparison)
        differences |= {f"{heading} ({library})": members for heading, members in found.items()}
        sites = unique(comparison.sites[index] for index in indices)
        peers = [runs[index] for index in indices]
        shared = set.intersection(*(run.whole_cells() for run in peers))
        if len(sites) == 1:
            remarks.append(f"{library} cannot be compared: {_why_alone(peers[0], sites[0], runs)}.")
        elif not (shared or found):
            remarks.append(f"{library} cannot be compared: no test was finished on every target.")
        else:
            if not found:
                remarks.append(f"No cause is only on one of {', '.join(sites)} ({library}).")
            remarks += [f"{library} is compared in part: {why}." for why in _why_in_part(peers)]
    return Answer(differences, remarks)


def _differences(
    causes: list[Cause], indices: list[int], comparison: Comparison
) -> dict[str, list[Difference]]:
    found: dict[tuple[bool, str], list[Difference]] = {}
    for cause in causes:
        findings = [finding for finding in cause.findings if finding.run in indices]
        seen_on = {comparison.sites[finding.run] for finding in findings}
        for sites, members in group(findings, comparison.only_on).items():
            if sites:
                also_elsewhere = not seen_on <= set(sites)
                key = also_elsewhere, ", ".join(sites)
                found.setdefault(key, []).append(Difference(cause, members))
    headed = {}
    for (also_elsewhere, where), causes_there in sorted(found.items()):
        number, one = count(len(causes_there), "cause"), len(causes_there) == 1
        if also_elsewhere:
            headed[f"{number} {'fails' if one else 'fail'} more cases on {where}"] = causes_there
        else:
            headed[f"{number} {'is' if one else 'are'} only on {where}"] = causes_there
    return headed


def _why_alone(run: Run, site: str, runs: list[Run]) -> str:
    same_library = [other for other in runs if other.implementation == run.implementation]
    elsewhere = [other for other in same_library if other.target != run.target]
    if elsewhere:
        return f"it ran only on {site}, and {elsewhere[0].target} had {library_of(elsewhere[0])}"
    lacking = "no big-endian target" if run.byteorder == "little" else "no little-endian control"
    return f"it ran only on {site}, with {lacking}"


def _why_in_part(peers: list[Run]) -> list[str]:
    reasons = []
    if len({(run.seed, run.profile) for run in peers}) > 1:
        reasons.append("the runs differ in seed or profile, and so in their generated input")
    by_target = group(peers, lambda run: run.target).values()
    judged = {frozenset(cell for run in same for cell in run.whole_cells()) for same in by_target}
    if len(judged) > 1:
        reasons.append("some operations or types were not judged on every target")
    return reasons
