"""Runs the user's command in one environment. If a test crashes it, the others still run."""

from __future__ import annotations

import os
import signal
from dataclasses import dataclass
from pathlib import Path

from ..common.variables import appended
from ..targets.environments import Environment
from ..targets.jobs import run_tethered
from . import journal
from .folders import CurrentFolder

OUT = "{out}"
JOURNALS_FOLDER = "journals"
MOST_CRASHES = 20
OUTPUT_KEPT = 2000  # bytes, from the end


@dataclass(frozen=True)
class Attempt:
    target: str
    status: int
    output: str  # the end of what it printed
    out: Path
    runs: list[journal.Journal]  # of pytest

    @property
    def has_tests(self) -> bool:
        return any(run.results for run in self.runs)

    @property
    def ends_as_its_tests_do(self) -> bool:
        """A script that fails does not, nor a pytest that crashes after its last test."""
        return self.status == int(any(run.has_failure for run in self.runs))

    @property
    def ending(self) -> str:
        if self.status < 0:
            return f"killed by {signal.Signals(-self.status).name}"
        return f"exit status {self.status}"


@dataclass(frozen=True)
class UserCommand:
    arguments: list[str]  # of Python
    variables: dict[str, str]
    current_folder: CurrentFolder

    async def attempt(self, environment: Environment, folder: Path) -> Attempt:
        """`folder` is new, and is this attempt's own."""
        out, journals, temporary = folder / "out", folder / JOURNALS_FOLDER, folder / "tmp"
        for each in (out, journals, temporary):
            each.mkdir(parents=True)
        start = self.current_folder.copy_under(folder / "root")
        command = [*environment.command, *(each.replace(OUT, str(out)) for each in self.arguments)]
        variables = appended(self.variables, "PYTEST_PLUGINS", ",", f"{__package__}.recorder")
        variables |= {journal.JOURNALS: str(journals), "TMPDIR": str(temporary)}
        for _ in range(MOST_CRASHES + 1):
            with (folder / "log").open("w+b") as log:
                status = await run_tethered(command, variables, log, start, ending_by="KILL")
                log.seek(max(log.seek(0, os.SEEK_END) - OUTPUT_KEPT, 0))
                output = log.read().decode(errors="replace").strip()
            done = Attempt(environment.target, status, output, out, journal.read_all(journals))
            # With several under way, xdist's controller has died, and no one test is to blame.
            crashed = [run for run in done.runs if run.status is None and len(run.under_way) == 1]
            if not crashed:
                break
            for run in crashed:
                run.add_crash("the process crashed" + (f": {done.ending}" if status else ""))
            journal.release_all(journals)
        return done
