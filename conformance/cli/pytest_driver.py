"""Calls pytest for `run`: without the user's own set-up, and leaving nothing in their folder."""

from __future__ import annotations

import gc
import os
import tempfile
from pathlib import Path

import pytest

from ..common.files import PACKAGE_FOLDER
from ..errors import CannotRun
from ..plugin import hooks
from ..plugin.collecting import LAUNCHED
from ..plugin.options import PREFIX, add_short_options, typed_values
from ..plugin.reporting import REPORT
from ..plugin.sharing import PREPARATION, only_lists_tests
from ..reports.model import Report
from ..runner import suite
from ..runner.ledger import NOTHING_SELECTED
from ..runner.preparing import Preparation
from ..runner.subjects import Launched
from ..worker.serve import SELDOM


class _Driver:
    def __init__(self, preparation: Preparation, launched: list[Launched]) -> None:
        self._preparation = preparation
        self._launched = launched
        self.report: Report | None = None
        self.listed = False

    def pytest_load_initial_conftests(self, parser: pytest.Parser) -> None:
        add_short_options(parser)

    def pytest_configure(self, config: pytest.Config) -> None:
        self.listed = only_lists_tests(config) or config.option.help
        settings = self._preparation.settings
        if settings.given(typed_values(config)) == settings:  # else some came after "--"
            config.stash[PREPARATION] = self._preparation
            config.stash[LAUNCHED] = self._launched

    def pytest_report_teststatus(self, config: pytest.Config) -> tuple[str, str, str] | None:
        """Leaves the summary alone on the screen, without a dot for each of 4,000 tests."""
        return ("", "", "") if config.option.verbose < -1 else None

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.report = config.stash.get(REPORT, None)


def run_pytest(preparation: Preparation, launched: list[Launched], extra: list[str]) -> int:
    gc.set_threshold(SELDOM)
    driver = _Driver(preparation, launched)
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
            "-pno:unraisableexception",  # which ends with several searches for garbage
            f"--capture={'fd' if preparation.settings.in_process else 'sys'}",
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
