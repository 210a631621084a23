"""Names the diagnosis of each finding, in the light of the others for its operation and type."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from ..common.grouping import group
from ..judge.patterns import PREDICTIONS, UNEXPLAINED, WRONG_BITS, family, in_words
from ..reports.model import Finding
from ..spec.types import TYPES


@dataclass(frozen=True)
class Unnamed:
    """A finding with every pattern that fits its own case."""

    finding: Finding
    verb: str
    conclusive: bool


def named(unnamed: list[Unnamed]) -> list[Finding]:
    """A pattern that fits a case by chance yields to one that fits more, or else to none."""
    wrong_bits = [each for each in unnamed if each.finding.patterns[0] in WRONG_BITS]
    ranks = {cell: _ranks(members) for cell, members in group(wrong_bits, _cell).items()}
    findings = []
    for each in unnamed:
        finding = each.finding
        if finding.patterns[0] in WRONG_BITS and not finding.fault:
            rank = ranks[_cell(each)]
            patterns = sorted(finding.patterns, key=lambda name: -rank.get(family(name), 0))
            if family(patterns[0]) not in rank:
                patterns.insert(0, UNEXPLAINED)
            diagnosis = in_words(patterns[0], TYPES[finding.type], each.verb)
            finding = replace(finding, patterns=patterns, diagnosis=diagnosis)
        findings.append(finding)
    return findings


def _cell(each: Unnamed) -> tuple[int, str, str]:
    return each.finding.run, each.finding.operation, each.finding.type


def _ranks(members: list[Unnamed]) -> dict[str, int]:
    """The patterns that are more than chance here, with the number of cases that each fits."""
    fits = Counter(family(name) for each in members for name in each.finding.patterns)
    if UNEXPLAINED not in fits:
        return fits
    # Something else is wrong here too, and in a small case it can look like anything.
    shown = {
        family(name)
        for each in members
        for name in each.finding.patterns
        if each.conclusive and name in PREDICTIONS
    }
    return {name: fits[name] for name in (*shown, UNEXPLAINED)}
