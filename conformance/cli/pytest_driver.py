"""Calls pytest for `run`: without the user's own set-up, and leaving nothing in their folder."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

import pytest

from ..common.files import PACKAGE_FOLDER
from ..errors import CannotRun
from ..plugin import hooks
from ..plugin.options import PREFIX, add_short_options, typed_values
from ..plugin.reporting import REPORT
from ..plugin.sharing import PREPARATION, only_lists_tests
from ..reports.model import Report
from ..runner import suite
from ..runner.ledger import NOTHING_SELECTED
from ..runner.preparing import Preparation
from ..runner.settings import Settings

MOST_PROCESSES = 4  # each starts its own guests, so more cost more than they save


class _Driver:
    def __init__(self, preparation: Preparation) -> None:
        self._preparation = preparation
        self.report: Report | None = None
        self.listed = False

    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, parser: pytest.Parser, args: list[str]
    ) -> None:
        add_short_options(parser)
        if early_config.pluginmanager.has_plugin("xdist"):
            args[:0] = ["--dist=worksteal", f"-n{_processes(self._preparation.settings)}"]

    def pytest_configure(self, config: pytest.Config) -> None:
        self.listed = only_lists_tests(config) or config.option.help
        settings = self._preparation.settings
        if settings.given(typed_values(config)) == settings:  # else some came after "--"
            config.stash[PREPARATION] = self._preparation

    def pytest_report_teststatus(self, config: pytest.Config) -> tuple[str, str, str] | None:
        """Leaves the summary alone on the screen, without a dot for each of 4,000 tests."""
        return ("", "", "") if config.option.verbose < -1 else None

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.report = config.stash.get(REPORT, None)


def _processes(settings: Settings) -> int:
    if settings.in_process or settings.operation or settings.type:
        return 0
    return min(os.cpu_count() or 1, MOST_PROCESSES)


def run_pytest(preparation: Preparation, extra: list[str]) -> int:
    driver = _Driver(preparation)
    verbose = any(argument.startswith(("-v", "--verbos")) for argument in extra)
    with tempfile.TemporaryDirectory() as scratch:
        configuration = Path(scratch, "pytest.ini")
        configuration.write_text("[pytest]\nconsole_output_style = classic\n")
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
        os.environ.pop("PYTEST_ADDOPTS", None)
        arguments = [
            str(suite.FOLDER),
            f"-c{configuration}",
            f"--rootdir={PACKAGE_FOLDER}",
            f"--confcutdir={PACKAGE_FOLDER}",  # the folders above it need not be readable
            "--noconftest",
            "--assert=plain",
            f"-p{hooks.__name__}",
            "-pno:cacheprovider",
            "-pno:hypothesispytest",
            "--tb=no",
            "-rN",
            "-v" if verbose else "-qq",
            *preparation.settings.arguments(PREFIX),
            *extra,
        ]
        status = pytest.main(arguments, plugins=[driver])
    if driver.report:
        return driver.report.exit_code
    if driver.listed and status == pytest.ExitCode.OK:
        return 0
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise CannotRun(NOTHING_SELECTED)
    raise CannotRun("pytest stopped before any test of the suite.")
