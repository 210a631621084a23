"""Runs a command everywhere at once, and puts the results into a study."""

from __future__ import annotations

import asyncio
import shlex
import tempfile
from functools import cache
from pathlib import Path

from ..common import progress
from ..reports.studies import Results, Study
from ..runner.settings import Settings
from ..targets.environments import Environment, prepare
from ..tensor_files.differences import ToleranceFor, errors_in_words
from . import journal, tests
from .attempts import JOURNALS_FOLDER, OUT, Attempt, UserCommand
from .outputs import Outputs

NOTHING_COMPARED = (
    "Nothing was compared: no test passed or failed on both sides, and no file in "
    f"{OUT} could be checked. Seed any random values."
)


def compare(
    settings: Settings, command: UserCommand, tolerance_for: ToleranceFor, ignore: list[str]
) -> Study:
    # With a requirement, the control is built as the targets are. This interpreter would have
    # other packages, and a test that needs one would seem to fail only on a target.
    requirements = [*settings.requirement, "numpy"]
    environments = prepare(
        settings.target, requirements, settings.stack, without=settings.without, pytest=True
    )
    results = Results()
    with tempfile.TemporaryDirectory() as scratch:
        sides = {Path(scratch, str(number)): each for number, each in enumerate(environments)}
        control, *targets = attempts = _attempts(command, sides)

        @cache
        def again() -> Attempt:
            return _attempts(command, {Path(scratch, str(len(sides))): environments[0]})[0]

        outputs = Outputs(control, again, tolerance_for, ignore)
        for target in targets:
            prefix = f"{target.target}: " if len(targets) > 1 else ""
            results.extend(tests.compare_tests(control, target, again), prefix)
            results.extend(outputs.compare_with(target), prefix)
    errors = [error for each in attempts for error in tests.errors(each)]
    endings = [ending for each in targets if (ending := tests.compare_endings(control, each))]
    if all(each.status and not each.has_tests for each in attempts):
        errors.append(f"The command fails everywhere. On the control:\n{control.output}")
    else:
        if not (results.checked_any or any(each.fails for each in endings)):
            errors.append(NOTHING_COMPARED)
        results.observations[:0] = endings
    where = ", ".join(f"{each.target} ({each.byteorder}-endian)" for each in environments)
    conclusion = f"was compared on {where}"
    if any(outputs.errors):
        conclusion += f"; within the tolerance, {errors_in_words(*outputs.errors)}"
    subject = shlex.join(["python", *command.arguments])
    return Study("compare", subject, conclusion, results.observations, errors, results.same)


def _attempts(command: UserCommand, sides: dict[Path, Environment]) -> list[Attempt]:
    """All at once, each in its folder."""

    async def run() -> list[Attempt]:
        return await asyncio.gather(*(command.attempt(sides[folder], folder) for folder in sides))

    def state() -> str:
        return ", ".join(
            f"{each.target} {journal.how_far(folder / JOURNALS_FOLDER)}"
            for folder, each in sides.items()
        )

    with progress.showing("comparing", state):
        return asyncio.run(run())
