"""Runs a command everywhere at once, and puts what differs into a study."""

from __future__ import annotations

import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from ..common import progress
from ..common.grouping import group
from ..common.wording import count
from ..reports.model import Observation, Study
from ..runner.settings import Settings
from ..targets.environments import prepare
from . import journal, tests
from .attempts import JOURNAL_FILE, OUT, Attempt, attempt
from .outputs import Outputs

NOTHING_COMPARED = (
    "Nothing was compared: no test passed or failed on both sides, and no model, tensor or .npy "
    f"file was written to {OUT}."
)


def compare(settings: Settings, arguments: list[str], variables: dict[str, str]) -> Study:
    # With a requirement, the control is built as the targets are. This interpreter would have
    # other packages, and a test that needs one would seem to fail only on a target.
    requirements = [*settings.requirement, "numpy"]
    environments = prepare(
        settings.target, requirements, settings.stack, without=settings.without, pytest=True
    )
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:

        def run(number: int, folder: str = "") -> Attempt:
            own = Path(scratch, folder or str(number))
            return attempt(environments[number], arguments, variables, own)

        def state() -> str:
            return ", ".join(
                f"{each.target} {journal.how_far(Path(scratch, str(number), JOURNAL_FILE))}"
                for number, each in enumerate(environments)
            )

        with progress.showing("comparing", state):
            control, *targets = attempts = list(threads.map(run, range(len(environments))))
        outputs = Outputs(control, cache(lambda: run(0, "again")))
        for target in targets:
            outputs.compare_with(target)
    observations = [*_endings(attempts), *tests.observations(attempts), *outputs.observations]
    compared = {"test": len(tests.compared(control, targets)), "tensor": len(outputs.compared)}
    errors = list(tests.errors(attempts))
    if control.status and not any(each.tests.results or not each.status for each in attempts):
        errors.append(f"The command fails everywhere. On the control:\n{control.output}")
    elif not (any(compared.values()) or any(each.fails for each in observations)):
        errors.append(NOTHING_COMPARED)
    counts = " and ".join(count(number, noun) for noun, number in compared.items())
    where = ", ".join(f"{each.target} ({each.byteorder}-endian)" for each in environments)
    found = group(observations, lambda each: each.heading)
    listed = "".join(f"; {h[0].lower()}{h[1:]}: {len(items):,}" for h, items in found.items())
    conclusion = f"had {counts} compared on {where}{listed}"
    return Study("compare", shlex.join(["python", *arguments]), conclusion, observations, errors)


def _endings(attempts: list[Attempt]) -> list[Observation]:
    """Where pytest ran on each, its tests say more than its exit status."""
    failed = [each for each in attempts if each.status]
    if len(failed) == len(attempts) or all(each.tests.results for each in attempts):
        return []
    return [
        Observation(
            heading="The command fails on some targets only",
            subject=f"{each.target}: {each.ending}",
            fails=True,
            detail=each.output,
        )
        for each in failed
    ]
