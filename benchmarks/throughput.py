"""Generated arrays judged per second on s390x, through the plain suite's three calls."""

from __future__ import annotations

import time
from contextlib import ExitStack

from onnx_conformance.judge.outcomes import Outcome
from onnx_conformance.reports.model import Inputs
from onnx_conformance.runner.conducting import Conductor
from onnx_conformance.runner.preparing import check_and_build
from onnx_conformance.runner.schedule import Schedule
from onnx_conformance.runner.settings import PROFILES, Settings
from onnx_conformance.runner.subjects import identify, launch
from onnx_conformance.runner.suite import rules
from onnx_conformance.runner.trials import Trial, draw_ahead, trials_of
from onnx_conformance.spec.types import STRING, TYPES

CALLS = ("from_array", "make_tensor.raw_bytes", "to_array.raw")


def in_guest(settings: Settings, cleanup: ExitStack) -> Conductor:
    """With one worker of the last host alone, and no control."""
    preparation = check_and_build(settings)
    subjects = identify(launch(preparation, [], cleanup), settings)
    return Conductor(preparation, subjects[-1:], repr)


def generated_trials(settings: Settings) -> list[Trial]:
    trials = [trial for rule in rules() for trial in trials_of(rule, settings, CALLS)]
    return [trial for trial in trials if trial.inputs == Inputs.GENERATED]


def arrays_per_second(seed: int) -> float:
    """Drawing, converting and judging are all timed. The control and start-up are not."""
    types = [name for name, type in TYPES.items() if type.in_numpy and type is not STRING]
    settings = Settings(target=["s390x"], seed=seed, type=types)
    with ExitStack() as cleanup:
        schedule, trials = Schedule(in_guest(settings, cleanup)), generated_trials(settings)
        draw_ahead(Settings(type=["STRING"]))  # with another seed; it imports Hypothesis
        began = time.perf_counter()
        schedule.expect(trials)
        for trial in trials:
            assert schedule.result_of(trial).counts[0] == {Outcome.PASS: PROFILES["default"]}
        return len(types) * PROFILES["default"] / (time.perf_counter() - began)
