"""The report, as data. Field names are the JSON keys of format 1."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import StrEnum

from ..judge.mismatch import Excerpt
from ..judge.outcomes import JUDGED, Outcome
from .studies import Study

FORMAT = 1


class Inputs(StrEnum):
    GOLDEN = "golden"  # the vectors and the cases that rules build, which no seed changes
    GENERATED = "generated"


def judged(counts: dict[Outcome, int]) -> int:
    return sum(counts.get(outcome, 0) for outcome in JUDGED)


@dataclass(frozen=True)
class Cell:
    """An operation on a type, with one kind of input, in one run."""

    operation: str
    type: str
    inputs: Inputs
    counts: dict[Outcome, int]  # cases by outcome; zeros are left out
    partial: bool = False  # some of its rules were not selected

    @property
    def is_whole(self) -> bool:
        """Whether every case was judged, so that a fault which did not show is not there."""
        return bool(judged(self.counts)) and not (self.partial or Outcome.UNTRIED in self.counts)


@dataclass(frozen=True)
class Checkout:
    """The source tree that a run's onnx came from."""

    commit: str | None  # None if git does not know the folder
    edits: str | None  # a digest of its files, unless they are just those of the commit


@dataclass(frozen=True)
class Rejection:
    """Cases of one operation that passed because they were rejected with one class of error."""

    operation: str
    question: str  # what the rule leaves open; empty for input that must be rejected
    error: str  # that of the first
    cases: int


@dataclass(frozen=True)
class Run:
    """One implementation on one target, as the process under test described itself."""

    target: str
    byteorder: str
    implementation: str
    version: str  # of the implementation
    versions: dict[str, str]  # of Python and every library involved
    platform: str  # such as "Linux s390x"
    seed: int
    profile: str
    types: list[str]  # those with at least one judged case
    counts: dict[Outcome, int]  # cases by outcome
    cells: list[Cell]
    checkout: Checkout | None = None
    without_hypothesis: bool = False
    rejections: list[Rejection] = field(default_factory=list)
    rewrites: dict[str, bool] = field(default_factory=dict)  # each that was invited: was it made?

    def whole_cells(self) -> set[tuple[str, str, Inputs]]:
        return {(cell.operation, cell.type, cell.inputs) for cell in self.cells if cell.is_whole}


@dataclass(frozen=True)
class Fault:
    """The catalogue's entry for a finding."""

    id: str
    cause: str
    fixed_in: str | None  # such as "onnx 1.20.0"; None if no release is known to fix it
    limit: bool = False  # a feature that is left out on purpose, or not supported yet
    last_seen: str | None = None  # the newest release that was run with it, if none is without
    may_be_fixed: bool = False  # there are later releases, which could not be run

    @property
    def is_unfixed(self) -> bool:
        return self.fixed_in is None and not self.may_be_fixed


@dataclass(frozen=True)
class Finding:
    """One way in which one case broke its rule in one run."""

    run: int  # index into Report.runs
    target: str
    implementation: str
    operation: str
    type: str
    case: str
    inputs: Inputs
    outcome: Outcome  # diverged, refused or crashed
    # Permanent ids of every pattern that fits the answer, the diagnosis first. Never empty:
    # "unexplained", "refused" and "crashed" are ids too.
    patterns: list[str]
    diagnosis: str  # the first pattern in words
    detail: str  # where it differs; or the error; or the signal and stderr
    expected: Excerpt | None
    actual: Excerpt | None
    elements: int  # size of the input, so that a summary can show the smallest
    rule: str
    rerun: str  # a shell command
    reproduce: str  # Python that needs only the library
    known: bool = False
    fault: Fault | None = None  # set exactly when known
    accepted: str | None = None  # the reason that a baseline gives

    @property
    def error(self) -> str:
        """The class of a refusal, or the signal of a crash. The rest varies with the input."""
        if self.outcome == Outcome.DIVERGED:
            return ""
        first_line = self.detail[:200].partition("\n")[0]
        match = re.search(r"^[A-Za-z_][\w.]*(?=:|$)|\bSIG[A-Z]+\b|timed out", first_line)
        return match[0] if match else ""

    def fails(self, strict: bool) -> bool:
        """A fault that no release fixes yet is nothing the user can mend, so it needs --strict."""
        if self.accepted is not None:
            return False
        if self.fault is None:
            return True
        return not self.fault.limit and (strict or not self.fault.is_unfixed)


@dataclass(frozen=True)
class Choice:
    """What a run did where the spec allows several outcomes."""

    run: int
    operation: str
    type: str
    question: str  # such as "an array with the other byte order"
    answers: list[str]  # sorted; such as ["converts"] or ["converts", "refuses"]


@dataclass(frozen=True)
class Gone:
    """A known fault that a run should have met, and did not."""

    run: int
    fault: Fault


@dataclass(frozen=True)
class Report:
    runs: list[Run]
    findings: list[Finding]
    choices: list[Choice]
    strict: bool = False
    # Reasons to fail that belong to no case: a type that the table lacks, a stale baseline entry.
    problems: list[str] = field(default_factory=list)
    # Reasons why a part could not run.
    errors: list[str] = field(default_factory=list)
    gone: list[Gone] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    format: int = FORMAT

    @classmethod
    def of_error(cls, error: str) -> Report:
        return cls(runs=[], findings=[], choices=[], errors=[error])

    def count(self, outcome: Outcome) -> int:
        return sum(run.counts.get(outcome, 0) for run in self.runs)

    @property
    def every_error(self) -> list[str]:
        return self.errors + [error for study in self.studies for error in study.errors]

    @property
    def has_verdict(self) -> bool:
        """Whether each run judged something, and every selected case is accounted for."""
        judged_something = bool(self.runs or self.studies) and all(run.types for run in self.runs)
        return judged_something and not self.every_error and not self.count(Outcome.UNTRIED)

    @property
    def exit_code(self) -> int:
        """0: nothing new fails. 1: something does. 2: no verdict."""
        if not self.has_verdict:
            return 2
        failing = any(finding.fails(self.strict) for finding in self.findings)
        observed = any(each.fails for study in self.studies for each in study.observations)
        return 1 if failing or observed or self.problems else 0
