"""One large tensor through the raw conversions: python benchmarks/large.py TARGET TYPE MIB"""

from __future__ import annotations

import json
import resource
import shlex
import sys
import time
from contextlib import ExitStack

from throughput import generated_trials, in_guest

from onnx_conformance.arrays.array import Array
from onnx_conformance.golden.vector import by_formula
from onnx_conformance.judge.outcomes import Outcome
from onnx_conformance.rules.samples import Sample
from onnx_conformance.runner.settings import Settings
from onnx_conformance.spec.types import TYPES
from onnx_conformance.targets.environments import prepare


def main(target: str, name: str, mebibytes: str) -> None:
    # By --python the worker is no fork, and so its memory counts as that of a child.
    [environment] = prepare([target], control=False)
    type, settings = TYPES[name], Settings(python=[shlex.join(environment.command)], type=[name])
    with ExitStack() as cleanup:
        conductor = in_guest(settings, cleanup)
        began = time.perf_counter()
        sample = Sample(Array(by_formula("scatter", type, (int(mebibytes) * 2**23 // type.bits,))))
        for trial in generated_trials(settings):
            result = conductor.finish(conductor.begin(trial, trial.rule.cases_for(sample)))
            assert result.counts[0] == {Outcome.PASS: 1}
        seconds = time.perf_counter() - began
    peaks = [
        resource.getrusage(who).ru_maxrss >> 10
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    ]
    print(json.dumps([seconds, *peaks]))


if __name__ == "__main__":
    main(*sys.argv[1:])
