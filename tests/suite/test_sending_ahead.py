"""Requests are sent ahead, to several workers, and none of that may change a finding."""

import random
import sys

import pytest

from onnx_conformance.protocol.answers import Crashed, Returned
from onnx_conformance.runner.generate import draw
from onnx_conformance.runner.launchers import Command, Launcher
from onnx_conformance.runner.links import InWorkers
from onnx_conformance.runner.requests import Request
from onnx_conformance.spec.types import TYPES

# Loaded at the start of each interpreter. In a worker, it gives onnx a crash and a hang.
SPOILS_ONNX = """
import os, sys, time
if sys.argv == ["-c"]:
    from onnx import numpy_helper
    open("starts", "a").write("*")
    sound = numpy_helper.from_array

    def from_array(array, name=None):
        if array.dtype == "int32" and array.ndim == 0:
            print("last words", file=sys.stderr, flush=True)
            os.abort()
        if array.dtype == "int64" and array.ndim == 0:
            time.sleep(600)
        return sound(array, name)

    numpy_helper.from_array = from_array
"""
# It reads what there is, as a simple worker may, and so would lose a second request.
ECHOES = """
import json, os
print("{}", flush=True)
while text := os.read(0, 2**16):
    for case in json.loads(text)["cases"]:
        if case["dies"]:
            os._exit(3)
        print(json.dumps({"result": case["number"]}), flush=True)
"""
ECHOES_BY_LINE = ECHOES.replace("os.read(0, 2**16)", "input()")


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_a_forked_worker_that_dies_or_hangs_costs_one_case_and_no_import(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SPOILS_ONNX)
    arguments = ("--operation=from_array", "--case-timeout=2", "--", "-k", "golden")
    done = run(*arguments, variables={"PYTHONPATH": str(tmp_path)})
    details = {finding["case"]: finding["detail"] for finding in done.findings}
    assert (done.returncode, details.keys()) == (1, {"INT32/scalar", "INT64/scalar"}), done.output
    assert details["INT32/scalar"].startswith("killed by SIGABRT\nlast words")
    assert details["INT64/scalar"].startswith("timed out after 2 s")
    assert done.count("untried") == 0
    assert (tmp_path / "starts").read_text() == "*"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ahead", [False, True], ids=["one at a time", "ahead"])
def test_each_answer_meets_its_case_in_whatever_order_they_are_taken(seed, ahead):
    chance = random.Random(seed)
    command = Command(
        label="echo",
        words=[sys.executable, "-S", "-c", ECHOES_BY_LINE if ahead else ECHOES],
        timeout=30,
        preamble=(lambda channel: b"") if ahead else None,
    )
    launcher = Launcher(command, count=chance.randint(1, 3))
    launcher.start()
    try:
        link = InWorkers(launcher)
        link.greeting()
        asked = []
        for start in range(0, 200, 10):
            numbers = range(start, start + chance.randint(1, 5))
            cases = [{"number": number, "dies": chance.random() < 0.15} for number in numbers]
            asked.append((cases, link.ask(Request("echo", cases))))
        chance.shuffle(asked)
        for cases, answers in asked:
            due = [Crashed("exit status 3") if c["dies"] else Returned(c["number"]) for c in cases]
            assert list(answers) == due
    finally:
        launcher.close()


def test_findings_are_the_same_with_and_without_xdist(run):
    def found(*more):
        done = run("--operation=transform", "--type=STRING", "--type=INT4", "--", *more)
        return [(f["operation"], f["case"], f["patterns"]) for f in done.findings], done.count()

    findings, _ = alone = found()
    assert findings
    assert alone == found("-n2")


def test_each_type_gets_its_own_generated_tensors():
    samples = {name: draw(type, 0, 100) for name, type in TYPES.items()}
    assert len({tuple(s.array.tensor.shape for s in each) for each in samples.values()}) == len(
        TYPES
    )
    assert min(len({sample.id for sample in each}) for each in samples.values()) >= 70
