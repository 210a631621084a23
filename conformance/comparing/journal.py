"""What the recorder has written of a pytest run: one JSON line for each event."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..common.wording import count

JOURNAL = "ONNX_CONFORMANCE_JOURNAL"  # the variable that has its path
FAILED = "failed"
PASSED = "passed"


class TestResult(NamedTuple):
    outcome: str  # passed, failed, skipped or xfailed
    text: str


@dataclass
class Journal:
    results: dict[str, TestResult] = field(default_factory=dict)  # by pytest's node id
    selected: set[str] = field(default_factory=set)
    under_way: list[str] = field(default_factory=list)
    is_open: bool = False  # pytest began and did not end

    @property
    def untried(self) -> set[str]:
        return self.selected - self.results.keys()


def read(path: Path) -> Journal:
    journal = Journal()
    for line in path.read_text("ascii").splitlines() if path.exists() else []:
        event, test, text = json.loads(line)
        if event in ("began", "ended"):
            journal.is_open, journal.under_way = event == "began", []
        elif event == "selected":
            journal.selected.add(test)
        elif event == "started":
            journal.under_way.append(test)
        elif event in ("finished", "collected"):
            journal.under_way = [other for other in journal.under_way if other != test]
        else:
            if "::" not in test:  # a file, which has no event for its end
                journal.under_way = [other for other in journal.under_way if other != test]
            earlier = journal.results.get(test)
            if not (earlier and earlier.outcome == FAILED):  # as a subtest may have
                journal.results[test] = TestResult(event, text)
    return journal


def how_far(path: Path) -> str:
    """Without parsing, since the last line may be half written."""
    text = path.read_bytes() if path.exists() else b""
    finished = text.count(b'\n["finished"')
    return f"has finished {count(finished, 'test')}" if finished else "has started"


def add_crash(path: Path, test: str, cause: str) -> None:
    with path.open("a", encoding="ascii") as file:
        print(json.dumps([FAILED, test, cause]), file=file)
