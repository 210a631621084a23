"""A pytest plugin that writes down each test as it starts and ends, so that a crash loses nothing.

It runs in the guest. Tests that an earlier, crashed attempt has written down are left out.
"""

from __future__ import annotations

import json
import os
from pathlib import Path

import pytest

from .journal import JOURNAL, Journal, read


def pytest_configure(config: pytest.Config) -> None:
    # Taken out, so that neither an xdist worker nor a pytest that a test starts writes to it.
    if path := os.environ.pop(JOURNAL, None):
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Recorder(Path(path), config.rootpath))


class Recorder:
    def __init__(self, path: Path, root: Path) -> None:
        self._earlier: Journal = read(path)
        self._root = root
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
        self._write("collected" if report.passed else report.outcome, report.nodeid, _text(report))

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
        if not report.passed or report.when == "call":
            is_expected_failure = report.skipped and hasattr(report, "wasxfail")
            self._write(
                "xfailed" if is_expected_failure else report.outcome, report.nodeid, _text(report)
            )

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write("finished", nodeid)

    def pytest_unconfigure(self) -> None:
        self._write("ended")
        self._file.close()


def _text(report: pytest.CollectReport | pytest.TestReport) -> str:
    """Of a failure, where it was raised and what it says."""
    if not report.failed:
        return ""
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        return report.longreprtext[-2000:]
    return f"{os.path.basename(crash.path)}:{crash.lineno}: {crash.message[:2000]}"
