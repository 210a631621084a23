"""Runs a command everywhere at once, and puts what differs into a study."""

from __future__ import annotations

import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..common import progress
from ..common.grouping import group
from ..common.wording import count
from ..reports.model import FAIL_EVERYWHERE, Observation, Study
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
        outputs = Outputs(control, lambda: run(0, "again"))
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
    failed = [each for each in attempts if each.fails_beyond_its_tests]
    differs = len(failed) < len(attempts)
    if not differs and not any(each.tests.results for each in attempts):
        return []  # nothing can be compared, which is an error
    return [
        Observation(
            heading="The command fails on some targets only" if differs else FAIL_EVERYWHERE,
            subject=f"{each.target}: {each.ending}",
            fails=differs,
            detail=each.output,
        )
        for each in failed
    ]
