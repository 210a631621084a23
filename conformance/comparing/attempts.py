"""Runs the user's command in one environment. If a test crashes it, the others still run."""

from __future__ import annotations

import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..common.variables import appended
from ..targets.environments import Environment
from . import journal

OUT = "{out}"
JOURNAL_FILE = "journal"
MOST_CRASHES = 20
OUTPUT_KEPT = 2000  # bytes, from the end
# Exit statuses of pytest.
_TESTS_FAILED = 1
_NO_TESTS = 5


@dataclass(frozen=True)
class Attempt:
    target: str
    status: int
    output: str  # the end of what it printed
    out: Path
    tests: journal.Journal

    @property
    def fails_beyond_its_tests(self) -> bool:
        """As a script does, or a pytest that passes every test and then crashes as it exits."""
        outcomes = {result.outcome for result in self.tests.results.values()}
        if self.status == _TESTS_FAILED and journal.FAILED in outcomes:
            return False
        # After a crash in the last test, pytest is started again and finds none left.
        if self.status == _NO_TESTS and outcomes:
            return False
        return self.status != 0

    @property
    def ending(self) -> str:
        if self.status < 0:
            return f"killed by {signal.Signals(-self.status).name}"
        return f"exit status {self.status}"


def attempt(
    environment: Environment, arguments: list[str], variables: dict[str, str], folder: Path
) -> Attempt:
    """`folder` is new, and is this attempt's own."""
    out, log, record = folder / "out", folder / "log", folder / JOURNAL_FILE
    out.mkdir(parents=True)
    command = [*environment.command, *(argument.replace(OUT, str(out)) for argument in arguments)]
    variables = appended(variables, "PYTEST_PLUGINS", ",", "onnx_conformance.comparing.recorder")
    variables[journal.JOURNAL] = str(record)
    for _ in range(MOST_CRASHES + 1):
        with log.open("w+b") as file:
            status = subprocess.call(
                command, env=variables, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
            file.seek(max(file.seek(0, os.SEEK_END) - OUTPUT_KEPT, 0))
            output = file.read().decode(errors="replace").strip()
        done = Attempt(environment.target, status, output, out, journal.read(record))
        # With several under way, xdist's controller has died, and no one test is to blame.
        if not done.tests.is_open or len(done.tests.under_way) != 1:
            break
        journal.add_crash(record, done.tests.under_way[0], f"the process crashed: {done.ending}")
    return done
