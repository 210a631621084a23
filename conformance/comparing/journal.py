"""What the recorder has written: a file for each pytest run, with a JSON line for each event."""

from __future__ import annotations

import itertools
import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ..common.wording import count

JOURNALS = "ONNX_CONFORMANCE_JOURNALS"  # the variable that has their folder


class TestOutcome(StrEnum):
    """A test with several reports has the last of these that any of them has."""

    PASSED = "passed"
    SKIPPED = "skipped"
    XFAILED = "xfailed"
    FAILED = "failed"


class TestResult(NamedTuple):
    outcome: TestOutcome
    text: str  # of a failure: where it was raised, and what it says

    @property
    def failed(self) -> bool:
        return self.outcome in (TestOutcome.FAILED, TestOutcome.XFAILED)


@dataclass
class Journal:
    """One pytest run, with any that went on with it after a crash."""

    path: Path
    results: dict[str, TestResult] = field(default_factory=dict)  # by pytest's node id
    subtests: list[tuple[str, TestResult]] = field(default_factory=list)
    selected: set[str] = field(default_factory=set)
    under_way: list[str] = field(default_factory=list)
    status: int | None = None  # pytest's own, once it has ended

    @property
    def untried(self) -> set[str]:
        return self.selected - self.results.keys()

    @property
    def has_failure(self) -> bool:
        results = [*self.results.values(), *(result for _, result in self.subtests)]
        return any(result.outcome == TestOutcome.FAILED for result in results)

    def add_crash(self, cause: str) -> None:
        with self.path.open("a", encoding="ascii") as file:
            print(json.dumps([TestOutcome.FAILED, self.under_way[0], cause]), file=file)


def claim(folder: Path) -> Path:
    """The journal for a run that begins. Runs are matched by the order in which they do."""
    for number in itertools.count(len([*folder.glob("*.claimed")])):
        try:
            (folder / f"{number}.claimed").touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return folder / f"{number}.jsonl"


def release_all(folder: Path) -> None:
    """So that the command's runs get the same journals when it is started again."""
    for path in folder.glob("*.claimed"):
        path.unlink()


def read_all(folder: Path) -> list[Journal]:
    return [read(path) for path in sorted(folder.glob("*.jsonl"), key=lambda path: int(path.stem))]


def read(path: Path) -> Journal:
    journal = Journal(path)
    for line in path.read_text("ascii").splitlines() if path.exists() else []:
        event, test, text = json.loads(line)
        if event in ("began", "ended"):
            journal.status, journal.under_way = int(text) if text else None, []
        elif event == "selected":
            journal.selected.add(test)
        elif event == "started":
            journal.under_way.append(test)
        elif event == "finished":
            journal.under_way = [other for other in journal.under_way if other != test]
        elif event.startswith("subtest "):
            journal.subtests.append((test, TestResult(TestOutcome(event.split()[1]), text)))
        else:
            result = TestResult(TestOutcome(event), text)
            journal.results[test] = _joined(
                journal.results.get(test, result._replace(text="")), result
            )
    return journal


def _joined(earlier: TestResult, later: TestResult) -> TestResult:
    """A test can fail in its call, and again in its teardown."""
    outcome = max(earlier.outcome, later.outcome, key=list(TestOutcome).index)
    return TestResult(outcome, f"{earlier.text}\n{later.text}".strip())


def how_far(folder: Path) -> str:
    """Without parsing, since the last line may be half written."""
    texts = [path.read_bytes() for path in folder.glob("*.jsonl")]
    passed = sum(text.count(b'\n["passed"') + text.count(b'\n["failed"') for text in texts)
    return f"has run {count(passed, 'test')}" if passed else "has started"
