"""Findings grouped by cause, so that one fault is one paragraph."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from ..common.grouping import group, unique
from ..common.wording import count, some
from ..judge.patterns import family
from ..operations.table import OPERATIONS
from ..reports.model import Finding, Inputs


class Standing(StrEnum):
    """What a finding means for the verdict, the gravest first."""

    FAILING = "failing"
    UNFIXED = "unfixed"
    LIMIT = "limit"
    ACCEPTED = "accepted"


HEADINGS = {
    Standing.FAILING: "What diverges",
    Standing.UNFIXED: "Known faults that are not fixed yet (these fail only with --strict)",
    Standing.LIMIT: "Known limits (left out on purpose, or not supported yet)",
    Standing.ACCEPTED: "Accepted by the baseline",
}


@dataclass(frozen=True, eq=False)
class Cause:
    standing: Standing
    findings: list[Finding]
    example: Finding

    @property
    def name(self) -> str:
        """The id of a known fault, or else of the pattern."""
        return self.example.fault.id if self.example.fault else self.example.patterns[0]

    @property
    def statement(self) -> str:
        return self.example.fault.cause if self.example.fault else self.example.diagnosis

    @property
    def errors(self) -> list[str]:
        """The commonest first, where the catalogue does not name the cause."""
        errors = Counter(f.error for f in self.findings if f.error and not f.fault)
        return [error for error, _ in errors.most_common()]

    @property
    def title(self) -> str:
        return f"{self.statement} ({some(self.errors, 'error')})" if self.errors else self.statement

    @property
    def reasons(self) -> list[str]:
        return unique(f.accepted for f in self.findings if f.accepted is not None)


def by_cause(findings: Iterable[Finding], strict: bool) -> list[Cause]:
    """Failing causes first, then the largest. Accepted cases never swallow a failing one.

    Without an entry in the catalogue, findings share a cause only if they have one pattern in one
    operation of one implementation, or in an operation that builds on it.
    """
    findings = list(findings)
    seen = {(f.implementation, f.operation, _family(f)) for f in findings if not f.fault}

    def cause_of(finding: Finding) -> tuple[str, ...]:
        if finding.fault:
            return (finding.fault.id,)
        declared = OPERATIONS.get(finding.operation)
        for operation in declared.builds_on if declared else ():
            if (finding.implementation, operation, _family(finding)) in seen:
                return finding.implementation, operation, _family(finding)
        return finding.implementation, finding.operation, _family(finding)

    groups = group(findings, lambda finding: (standing(finding, strict), cause_of(finding)))
    causes = [
        Cause(status, members, min(members, key=_complexity))
        for (status, _), members in groups.items()
    ]
    return sorted(
        causes, key=lambda c: (list(Standing).index(c.standing), -len(c.findings), c.name)
    )


def addressed(causes: Iterable[Cause]) -> dict[str, Cause]:
    """Each under a name of its own, for a link, a test or --cause."""
    found: dict[str, Cause] = {}
    for cause in causes:
        example = cause.example
        words = cause.name if example.fault else f"{example.operation} {cause.name}"
        address = stem = "-".join(re.findall(r"[a-z0-9]+", words.lower())) or "cause"
        numbers = itertools.count(2)
        while address in found:
            address = f"{stem}-{next(numbers)}"
        found[address] = cause
    return found


def standing(finding: Finding, strict: bool) -> Standing:
    if finding.fails(strict):
        return Standing.FAILING
    if finding.accepted is not None:
        return Standing.ACCEPTED
    return Standing.LIMIT if finding.fault and finding.fault.limit else Standing.UNFIXED


def cases_of(findings: Iterable[Finding]) -> int:
    """A case that is wrong in two ways has two findings."""
    return len({(finding.run, finding.operation, finding.case) for finding in findings})


def operations_of(findings: list[Finding]) -> list[str]:
    return sorted({finding.operation for finding in findings})


def types_of(findings: list[Finding]) -> list[str]:
    return unique(finding.type for finding in findings)


def extent(findings: list[Finding]) -> str:
    """Such as "12 cases of from_array for FLOAT, DOUBLE"."""
    operations, types = some(operations_of(findings), "operation"), some(types_of(findings), "type")
    return f"{count(cases_of(findings), 'case')} of {operations} for {types}"


def history(finding: Finding) -> str:
    """What the catalogue says of a finding; empty if it is not there."""
    if finding.fault is None:
        return ""
    fault = finding.fault
    if fault.fixed_in:
        state = f"fixed in {fault.fixed_in}"
    elif fault.may_be_fixed:
        state = f"seen in {fault.last_seen}; later releases may fix it, and were not run there"
    else:
        state = f"not fixed in {fault.last_seen or 'the newest release that was run'}"
    return f"{state} ({fault.id})"


def _family(finding: Finding) -> str:
    return family(finding.patterns[0])


def _complexity(finding: Finding) -> tuple[bool, bool, bool, bool, int, bool, str]:
    """An example shows bytes if any does, and best such that each of them differs."""
    due, found = (each.hex.split() if each else [] for each in (finding.expected, finding.actual))
    some_stay = any(a == b for a, b in zip(due, found, strict=False))
    generated, empty = finding.inputs != Inputs.GOLDEN, finding.elements == 0
    unfamiliar = finding.type != "FLOAT"
    return not due, generated, empty, some_stay, finding.elements, unfamiliar, finding.operation
