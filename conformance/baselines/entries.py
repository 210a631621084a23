"""A baseline's entries, and which findings each accepts."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..common.records import Malformed, build
from ..errors import CannotRun, one_of
from ..judge.patterns import PATTERNS, UNEXPLAINED, WRONG_BITS
from ..operations.table import OPERATIONS
from ..reports.model import Finding, Inputs
from ..spec.types import TYPES
from .wildcards import matches


def kinds(finding: Finding) -> list[str]:
    """Its patterns as entries spell them: a refusal or a crash has its error after a colon."""
    if not finding.error:
        return finding.patterns
    return [f"{pattern}:{finding.error}" for pattern in finding.patterns]


@dataclass(frozen=True, kw_only=True)
class Entry:
    implementation: str
    targets: list[str]
    operation: str
    types: list[str]
    pattern: str
    generated_only: bool = False  # no golden vector shows it, so no run can prove it gone
    reason: str
    cases: list[str] | None = None  # the golden cases that it covers, with wildcards; None for any

    def covers(self, implementation: str, target: str, operation: str, type: str) -> bool:
        return (
            operation == self.operation
            and type in self.types
            and implementation.lower() == self.implementation.lower()
            and target.lower() in map(str.lower, self.targets)
        )

    def accepts(self, finding: Finding) -> bool:
        if not self.covers(finding.implementation, finding.target, finding.operation, finding.type):
            return False
        listed = self.cases is None or matches(finding.case, self.cases)
        if finding.inputs == Inputs.GOLDEN and not listed:
            return False
        if self.pattern in kinds(finding):
            return True
        if self.pattern != UNEXPLAINED:
            return False
        if self.cases is None:  # a baseline of format 1 has no other word for all zeros
            return finding.patterns == ["zeros"]
        # Such bits fit some pattern by chance now and then, which must not depend on the seed.
        return finding.patterns[0] in WRONG_BITS


@dataclass(frozen=True)
class Baseline:
    accept: list[Entry] = field(default_factory=list)

    def reason(self, finding: Finding) -> str | None:
        """Why this finding is accepted, or None if it is not."""
        return next((entry.reason for entry in self.accept if entry.accepts(finding)), None)

    def marked(self, finding: Finding) -> Finding:
        return replace(finding, accepted=self.reason(finding))


def load(path: Path | str) -> Baseline:
    return parse(read(path), path)


def read(path: Path | str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except FileNotFoundError as error:
        raise CannotRun(f"There is no baseline {path}; --update-baseline creates it.") from error
    except OSError as error:
        raise CannotRun(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise CannotRun(f"The baseline {path} is not UTF-8, as TOML must be: {error}") from error


def parse(text: str, path: Path | str) -> Baseline:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"The baseline {path} is not valid TOML: {error}") from error
    tables = document.pop("accept", [])
    if document or not isinstance(tables, list):
        found = f"{next(iter(document))!r} is unknown; " if document else ""
        raise CannotRun(f"{path}: {found}start each entry with a line [[accept]]")
    entries = []
    for number, table in enumerate(tables, 1):
        try:
            entries.append(_checked(build(Entry, table)))
        except (Malformed, CannotRun) as error:
            raise CannotRun(f"{path}: entry {number}: {error}") from error
    return Baseline(entries)


def _checked(entry: Entry) -> Entry:
    """With names as reports spell them. One that could never match anything is refused."""
    for key in ("implementation", "targets", "types", "reason"):
        if not "".join(getattr(entry, key)).strip():
            raise Malformed(f"{key} is empty")
    if entry.cases == [] and not entry.generated_only:
        raise Malformed("cases is empty")
    pattern, colon, error = entry.pattern.partition(":")
    types = [one_of("type", name, TYPES) for name in entry.types]
    return replace(
        entry,
        operation=one_of("operation", entry.operation, OPERATIONS),
        types=types,
        pattern=one_of("pattern", pattern.strip(), PATTERNS) + colon + error.strip(),
        cases=None if entry.cases is None else [_case_id(case, types) for case in entry.cases],
    )


def _case_id(case: str, types: list[str]) -> str:
    type, slash, name = case.partition("/")
    if not slash or type.upper() not in (*types, "*"):
        raise Malformed(
            f"the case {case!r} must begin with * or one of the entry's types, and a slash"
        )
    return f"{type.upper()}/{name.lower()}"
