"""The suite's files and tests, as pytest nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..common.wording import count, for_console
from ..judge.outcomes import Outcome
from ..reports.model import Inputs
from ..runner.conducting import Result
from ..runner.ledger import Ledger, Selection
from ..runner.naming import named
from ..runner.schedule import Schedule
from ..runner.suite import rules_by_module
from ..runner.trials import Trial, trials_of
from ..summary import text
from .sharing import preparation_of


class RuleFile(pytest.File):
    def __init__(self, *, schedule: Callable[[], Schedule | None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._schedule = schedule

    def collect(self) -> Iterator[RuleItem]:
        schedule = self._schedule()
        if schedule is None:
            return
        conductor = schedule.conductor
        offered = {id for subject in conductor.subjects for id in subject.greeting.operations}
        for rule in rules_by_module()[self.path.stem]:
            for trial in trials_of(rule, conductor.settings, offered):
                yield RuleItem.from_parent(self, name=trial.name, trial=trial, schedule=schedule)


class RuleItem(pytest.Item):
    def __init__(self, *, trial: Trial, schedule: Schedule, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.trial = trial
        self.result = Result(trial)
        self._schedule = schedule

    def runtest(self) -> None:
        settings = self._schedule.conductor.settings
        result = self.result = self._schedule.result_of(self.trial)
        findings = named(result.findings)
        failing = [finding for finding in findings if finding.fails(settings.strict)]
        complaints = list(result.errors)
        if untried := sum(result.untried(run) for run in result.counts):
            complaints.append(f"{count(untried, 'case')} could not be tried.")
        if failing and not settings.update_baseline:
            complaints.append(text.describe(failing))
        if complaints:
            pytest.fail(for_console("\n".join(complaints)), pytrace=False)
        if findings:
            pytest.xfail(findings[0].fault.id if findings[0].fault else "in the baseline")
        if all(counts.keys() == {Outcome.UNSUPPORTED} for counts in result.counts.values()):
            pytest.skip("declared unsupported")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Our own messages need no traceback, which takes pytest longer than a test does."""
        if excinfo.errisinstance(pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def take_result(self) -> Result:
        """It is not kept here, since a failing run has thousands of findings."""
        result, self.result = self.result, Result(self.trial)
        return result

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.trial.rule.function.__code__.co_firstlineno - 1, self.name


class WholeRunItem(pytest.Item):
    """Fails for what belongs to no one test, where no process has the results of them all."""

    def __init__(self, *, selection: Selection, schedule: Schedule, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._selection = selection
        self._schedule = schedule

    def runtest(self) -> None:
        preparation = preparation_of(self.config)
        entries = preparation.baseline.accept
        listed = {(each.operation, type, Inputs.GOLDEN) for each in entries for type in each.types}
        trials = [trial for trial in self._selection.trials if trial.cell in listed]
        ledger = Ledger(preparation)
        ledger.selection = Selection(self._selection.subjects, trials)
        for trial in trials:
            ledger.enter(self._schedule.result_of(trial))
        if problems := ledger.problems():
            pytest.fail(for_console("\n".join(problems)), pytrace=False)
