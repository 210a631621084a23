"""A pytest plugin that writes down each test as it starts and ends, so that a crash loses nothing.

It runs in the guest. Tests that an earlier, crashed attempt has written down are left out.
"""

from __future__ import annotations

import json
import os
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import journal
from .journal import JOURNALS, TestOutcome

LONGEST_TEXT = 2000  # characters


def pytest_configure(config: pytest.Config) -> None:
    # Taken out for this run, so that no xdist worker writes, nor a pytest that a test starts.
    if folder := os.environ.pop(JOURNALS, None):
        config.add_cleanup(lambda: os.environ.update({JOURNALS: folder}))
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Recorder(journal.claim(Path(folder)), config.rootpath))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    """Note how a test failed, whatever --tb says. xdist sends the note along with the report."""
    report = (yield).get_result()
    if call.excinfo and not isinstance(call.excinfo.value, pytest.xfail.Exception):
        frames = traceback.walk_tb(call.excinfo.tb)
        lines = [n for frame, n in frames if Path(frame.f_code.co_filename).name == item.path.name]
        where = ":".join(map(str, [item.path.name, *lines[:1], *lines[1:][-1:]]))
        phase = "" if call.when == "call" else f" in {call.when}"
        report.failure_note = f"{where}{phase}: {call.excinfo.exconly()[:LONGEST_TEXT]}"


class Recorder:
    def __init__(self, path: Path, root: Path) -> None:
        self._earlier = journal.read(path)
        self._root = root
        self._status = 0
        self._file = path.open("a", encoding="ascii", buffering=1)
        self._write("began")

    def _write(self, event: str, test: str = "", text: str = "") -> None:
        print(json.dumps([event, test, text]), file=self._file)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        crashed = (self._root / id for id in self._earlier.results if "::" not in id)
        return True if collection_path in crashed else None

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self._write("started", collector.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed and report.nodeid not in self._earlier.results:
            self._write(report.outcome, report.nodeid, _text(report) if report.failed else "")
        self._write("finished", report.nodeid)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid not in self._earlier.results]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self._write("selected", item.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        for id in ids:
            self._write("selected", id)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write("started", nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.passed and report.when != "call":
            return
        outcome = _outcome(report)
        text = _text(report) if outcome in (TestOutcome.FAILED, TestOutcome.XFAILED) else ""
        if context := getattr(report, "context", None):
            labels = [context.msg, *(f"{name}={value}" for name, value in context.kwargs.items())]
            name = ", ".join(str(label) for label in labels if label) or "a subtest"
            self._write(f"subtest {outcome}", f"{report.nodeid} ({name})", text)
        else:
            self._write(outcome, report.nodeid, text)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write("finished", nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """After a crash, end with the status that one whole run would have had."""
        if self._earlier.results and session.exitstatus in (0, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = int(self._earlier.has_failure)
        self._status = int(session.exitstatus)

    def pytest_unconfigure(self) -> None:
        self._write("ended", text=str(self._status))
        self._file.close()


def _outcome(report: pytest.TestReport) -> TestOutcome:
    if report.passed:
        return TestOutcome.PASSED
    if not report.skipped:
        return TestOutcome.FAILED
    # An xfail that keeps the test from running is a skip.
    ran = hasattr(report, "wasxfail") and hasattr(report, "failure_note")
    return TestOutcome.XFAILED if ran else TestOutcome.SKIPPED


def _text(report: pytest.CollectReport | pytest.TestReport) -> str:
    if note := getattr(report, "failure_note", None):
        return str(note)
    lines = report.longreprtext.splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return "\n".join(errors or lines)[-LONGEST_TEXT:]
