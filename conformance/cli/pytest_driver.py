"""Calls pytest for `run`: without the user's own set-up, and leaving nothing in their folder."""

from __future__ import annotations

import gc
import io
import os
import shlex
import tempfile
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest

from ..common import files, progress
from ..common.files import PACKAGE_FOLDER
from ..common.wording import ascii_command
from ..errors import CannotRun
from ..plugin import hooks
from ..plugin.collecting import LAUNCHED
from ..plugin.options import PREFIX, add_short_options, typed_values
from ..plugin.reporting import PRINTS_SUMMARY, REPORT
from ..plugin.sharing import PREPARATION, only_lists_tests
from ..reports import storage
from ..reports.model import Report
from ..runner import suite
from ..runner.ledger import NOTHING_SELECTED
from ..runner.preparing import Preparation
from ..runner.subjects import Launched
from ..summary import text
from ..targets import cache
from ..worker.serve import SELDOM
from .console import show

_ASKING_FOR_OUTPUT = ("-r", "-s", "--capture", "--durations", "--pdb", "--tb", "--trace")


class _Driver:
    def __init__(self, preparation: Preparation, launched: list[Launched]) -> None:
        self._preparation = preparation
        self._launched = launched
        self.report: Report | None = None
        self.settings = preparation.settings  # with any that came after "--"
        self.listed = False
        self._selected = self._finished = 0

    def pytest_load_initial_conftests(self, parser: pytest.Parser) -> None:
        add_short_options(parser)

    def pytest_configure(self, config: pytest.Config) -> None:
        self.listed = only_lists_tests(config) or config.option.help
        config.stash[PRINTS_SUMMARY] = False
        settings = self._preparation.settings
        if settings.given(typed_values(config)) == settings:  # else some came after "--"
            config.stash[PREPARATION] = self._preparation
            config.stash[LAUNCHED] = self._launched

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._selected = len(ids)

    def pytest_runtest_logfinish(self) -> None:
        self._finished += 1

    def state(self) -> str:
        return f"{self._finished:,} of {self._selected:,} tests" if self._selected else "starting"

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.report = config.stash.get(REPORT, None)
        self.settings = config.stash.get(PREPARATION, self._preparation).settings


def run_pytest(preparation: Preparation, launched: list[Launched], extra: list[str]) -> int:
    gc.set_threshold(SELDOM)
    driver = _Driver(preparation, launched)
    verbose = any(argument.startswith(("-v", "--verbos")) for argument in extra)
    is_heard = verbose or preparation.settings.in_process
    is_heard |= any(argument.startswith(_ASKING_FOR_OUTPUT) for argument in extra)
    chatter = io.StringIO()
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
            f"--capture={'fd' if preparation.settings.in_process else 'no'}",
            "--tb=no",
            "-rN",
            "-v" if verbose else "-qq",
            *preparation.settings.arguments(PREFIX),
            *extra,
        ]
        with ExitStack() as quiet:
            if not is_heard:
                quiet.enter_context(redirect_stdout(chatter))
                quiet.enter_context(progress.showing("running", driver.state))
            status = pytest.main(arguments, plugins=[driver])
    said = chatter.getvalue().strip()
    if said and (status == pytest.ExitCode.INTERNAL_ERROR or not driver.report):
        show(said)
    if report := driver.report:
        show(text.render(report, saved=lambda: _saved(report, driver.settings.report)))
        return report.exit_code
    if driver.listed and status == pytest.ExitCode.OK:
        return 0
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise CannotRun(NOTHING_SELECTED)
    raise CannotRun("pytest stopped before any test of the suite.")


def _saved(report: Report, path: str | None) -> str:
    """The user's own file, or else a copy in the cache, so that no run is needed to see more."""
    if not path:
        path = str(cache.locate("last report", None))
        try:
            files.write(path, storage.dumps(report).encode())
        except CannotRun:
            return ""
    return ascii_command(shlex.quote(path))
