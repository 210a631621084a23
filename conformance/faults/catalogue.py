"""Matches findings with the faults in the `known` folder."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ..adapters.built_in import BUILT_IN
from ..common.records import build
from ..common.versions import release_of
from ..protocol.greeting import Greeting
from ..reports.model import Fault, Finding, Inputs, Run

FOLDER = Path(__file__).with_name("known")


def _matches(name: str, globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


@dataclass(frozen=True)
class Symptom:
    """Findings of one exact kind. `detail` and `actual` are regular expressions, the rest globs."""

    operations: list[str]
    types: list[str]
    pattern: str
    cases: list[str] = field(default_factory=lambda: ["*"])  # after the type and its slash
    detail: str = ""  # the error of a refusal, or the position of a wrong value
    actual: str = ""  # the wrong value, where the pattern does not predict it
    varies: bool = False  # the same case fails in some runs and passes in others

    def covers_cell(self, operation: str, type: str) -> bool:
        return _matches(operation, self.operations) and _matches(type, self.types)

    def covers_case(self, operation: str, case: str) -> bool:
        type, _, name = case.partition("/")
        return self.covers_cell(operation, type) and _matches(name, self.cases)

    def shown_by(self, finding: Finding) -> bool:
        return (
            self.covers_case(finding.operation, finding.case)
            and any(fnmatchcase(pattern, self.pattern) for pattern in finding.patterns)
            and bool(re.search(self.detail, finding.detail))
            and bool(re.search(self.actual, finding.actual.values if finding.actual else ""))
        )


@dataclass(frozen=True)
class Entry:
    id: str
    implementation: str
    cause: str
    symptom: list[Symptom]
    limit: bool = False
    package: str | None = None  # whose versions these are, if not the implementation's
    since: str = "0"
    fixed: str | None = None
    last_run: str | None = None  # where no later release could be run, to see if it is fixed
    newest: str | None = None  # the implementation's newest release that was run; from the file
    byteorder: str | None = None
    shows_on: list[str] = field(default_factory=list)  # machines, where others may hide it

    def affects(self, greeting: Greeting) -> bool:
        version = greeting.versions.get(self.package) if self.package else greeting.version
        return (
            greeting.name == self.implementation
            and version is not None
            and release_of(self.since) <= release_of(version)
            and (self.fixed is None or release_of(version) < release_of(self.fixed))
            and (self.last_run is None or release_of(version) <= release_of(self.last_run))
            and self.byteorder in (None, greeting.byteorder)
        )

    @property
    def fault(self) -> Fault:
        fixed_in = f"{self.package or self.implementation} {self.fixed}" if self.fixed else None
        seen = None if self.fixed else self.last_run or self.newest
        last_seen = seen and f"{self.implementation} {seen}"
        return Fault(self.id, self.cause, fixed_in, self.limit, last_seen, bool(self.last_run))


def parse(text: str) -> list[Entry]:
    """One file's entries. In a symptom's lists, a key of `[groups]` stands for its members."""
    document = tomllib.loads(text)
    groups = document.get("groups", {})
    for table in document["fault"]:
        for symptom in table["symptom"]:
            for key in symptom.keys() & {"operations", "types", "cases"}:
                symptom[key] = [name for item in symptom[key] for name in groups.get(item, [item])]
    return [build(Entry, table | {"newest": document.get("newest")}) for table in document["fault"]]


@cache
def entries() -> list[Entry]:
    """Those of the shipped files alone, so that a file put beside them hides nothing."""
    paths = [FOLDER / f"{name}{part}.toml" for name in BUILT_IN for part in ("-fixed", "")]
    return [entry for path in paths if path.exists() for entry in parse(path.read_text("utf-8"))]


def entries_for(greeting: Greeting) -> list[Entry]:
    return [entry for entry in entries() if entry.affects(greeting)]


def identify(finding: Finding, candidates: Iterable[Entry]) -> Fault | None:
    for entry in candidates:
        if any(symptom.shown_by(finding) for symptom in entry.symptom):
            return entry.fault
    return None


def gone(greeting: Greeting, run: Run, findings: list[Finding]) -> list[Fault]:
    """The unfixed entries whose cases this run judged, and which all passed."""
    judged = [cell for cell in run.cells if cell.is_whole and cell.inputs == Inputs.GOLDEN]
    faults = []
    for entry in entries_for(greeting):
        if entry.fixed or (entry.shows_on and greeting.machine not in entry.shows_on):
            continue
        symptoms = [symptom for symptom in entry.symptom if not symptom.varies]
        tried = any(s.covers_cell(cell.operation, cell.type) for s in symptoms for cell in judged)
        failed = any(s.covers_case(f.operation, f.case) for s in symptoms for f in findings)
        if tried and not failed:
            faults.append(entry.fault)
    return faults
