"""The half of the plugin that hands results to the ledger, and gives pytest the verdict."""

from __future__ import annotations

import shlex
from contextlib import suppress
from functools import cached_property
from typing import Any

import pytest

from ..common.wording import ascii_command, for_console
from ..errors import CannotRun
from ..reports.model import Report
from ..runner.conducting import Result
from ..runner.ledger import Ledger, Selection
from ..summary import text
from .rerun import is_installed
from .sharing import (
    KEY,
    PREPARATION,
    only_lists_tests,
    pack,
    preparation_of,
    unpack,
    void_report_of,
)

REPORT = pytest.StashKey[Report]()
PRINTS_SUMMARY = pytest.StashKey[bool]()  # False where the command line prints it


class Reporting:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._concerns_us = False  # in another project's pytest, a run may have none of our tests

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(preparation_of(self._config))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Refuse bad settings at once, and build before xdist starts, where progress shows."""
        try:
            preparation_of(self._config)
        except CannotRun as error:
            self._could_not_start(str(error))
            pytest.exit(for_console(str(error)), returncode=2)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[KEY] = pack(preparation_of(self._config))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._receive(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._receive(report)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop early by raising subclasses.
        if excinfo.type is KeyboardInterrupt and self._concerns_us:
            self._ledger.errors.append("The run was interrupted.")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._concerns_us and not only_lists_tests(self._config):
            report = self._config.stash[REPORT] = self._ledger.close()
            session.exitstatus = report.exit_code or session.exitstatus

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        stash = self._config.stash
        if REPORT in stash and stash.get(PRINTS_SUMMARY, True):
            path = stash[PREPARATION].settings.report if is_installed() else None
            path = ascii_command(shlex.quote(path)) if path else ""
            terminalreporter.write_line("\n" + text.render(stash[REPORT], saved=lambda: path))

    def _could_not_start(self, error: str) -> None:
        with suppress(CannotRun):  # the report's own path may be the cause
            void_report_of(self._config, error)

    def _receive(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        packed = vars(report).pop(KEY, None)
        if packed is None:
            return
        parcel = unpack(packed)
        assert isinstance(parcel, list)
        if PREPARATION not in self._config.stash:  # bad settings, met only while collecting
            self._could_not_start(str(parcel[0]))
            return
        self._concerns_us = True
        for content in parcel:
            if isinstance(content, Selection):
                self._ledger.selection = content
            elif isinstance(content, Result):
                self._ledger.enter(content)
            else:
                self._ledger.errors.append(str(content))
