"""The half of the plugin that makes the suite's tests, and attaches their results to reports."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from ..common.wording import for_console
from ..errors import CannotRun
from ..runner import suite
from ..runner.conducting import Conductor
from ..runner.ledger import Selection
from ..runner.schedule import Schedule
from ..runner.subjects import Identity, Launched, identify, launch, workers_for
from ..runner.trials import draw_ahead, error_of
from .items import RuleFile, RuleItem, WholeRunItem
from .rerun import rerun
from .sharing import KEY, has_controller, pack, preparation_of

if TYPE_CHECKING:
    from pluggy import Result as HookResult  # which is public only from 1.3 on

LAUNCHED = pytest.StashKey[list[Launched]]()  # by the command line, before it loads pytest


class Collecting:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._cleanup = ExitStack()
        config.add_cleanup(self._cleanup.close)
        self._schedule: Schedule | None = None
        self._failed_to_start = False
        self._shares_the_run = hasattr(config, "workerinput")  # with xdist's other processes
        self._unsent: list[object] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, HookResult[list[pytest.Collector]], None]:
        """Each file of the suite is ours alone, whatever patterns the project gives pytest."""
        outcome = yield
        if file_path.suffix != ".py" or file_path.parent.resolve() != suite.FOLDER.resolve():
            return
        if file_path.stem in suite.rules_by_module():
            file = RuleFile.from_parent(parent, path=file_path, schedule=self._started)
            outcome.force_result([file])

    def _started(self) -> Schedule | None:
        """None once starting has failed, so that the error is given only once."""
        if self._schedule or self._failed_to_start:
            return self._schedule
        config = self._config
        folders = [*config.getini("pythonpath"), config.invocation_params.dir, config.rootpath]
        try:
            preparation = preparation_of(config)
            workers = 1 if self._shares_the_run else workers_for(preparation.settings)
            launched = config.stash.get(LAUNCHED, None) or launch(
                preparation, [str(folder) for folder in folders], self._cleanup, workers
            )
            draw_ahead(preparation.settings)
            subjects = identify(launched, preparation.settings)
        except CannotRun as error:
            self._failed_to_start = True
            raise pytest.Collector.CollectError(for_console(str(error))) from None
        self._schedule = Schedule(Conductor(preparation, subjects, rerun))
        return self._schedule

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, HookResult[pytest.CollectReport], None]:
        report = (yield).get_result()
        if isinstance(collector, RuleFile) and report.failed:
            setattr(report, KEY, pack([str(report.longrepr)]))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """xdist's controller loads only the conftest.py files that its arguments lead to."""
        ours = [item for item in items if isinstance(item, RuleItem)]
        if self._schedule and ours and self._shares_the_run and not has_controller(self._config):
            selection = Selection(_identities(self._schedule), [item.trial for item in ours])
            items.append(
                WholeRunItem.from_parent(
                    ours[-1].session,
                    name="test_the_baseline_and_the_types_are_up_to_date",
                    selection=selection,
                    schedule=self._schedule,
                )
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        trials = [item.trial for item in session.items if isinstance(item, RuleItem)]
        if self._schedule and trials:
            self._unsent = [Selection(_identities(self._schedule), trials)]
            if not self._shares_the_run:  # else only the next test is ever known
                self._schedule.expect(trials)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        if self._schedule and self._shares_the_run and isinstance(item, RuleItem):
            known = [each.trial for each in (item, nextitem) if isinstance(each, RuleItem)]
            self._schedule.expect(known)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, HookResult[pytest.TestReport], None]:
        """The selection goes with the first report of any test, since ours may never be reached."""
        report = (yield).get_result()
        parcel, self._unsent = self._unsent, []
        if isinstance(item, RuleItem) and call.when == "call":
            result = item.take_result()
            outcomes = (pytest.fail.Exception, pytest.skip.Exception)
            if call.excinfo and not call.excinfo.errisinstance(outcomes):
                result.errors.append(error_of(item.trial, call.excinfo.value))
            if result.errors:
                item.session.shouldfail = "onnx-conformance could not go on"
            parcel.append(result)
        if parcel:
            setattr(report, KEY, pack(parcel))


def _identities(schedule: Schedule) -> list[Identity]:
    return [Identity(s.target, s.greeting, s.checkout) for s in schedule.conductor.subjects]
