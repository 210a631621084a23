"""What is pasted upstream: readable reproductions, and the tests of `report --format pytest`."""

import base64
import json
import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import onnx
import pytest
from release_runs import Stack
from running import run_pytest

from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.reproductions.code import bytes_literal
from onnx_conformance.reproductions.messages import serialised
from onnx_conformance.runner.settings import Settings
from onnx_conformance.runner.suite import rules
from onnx_conformance.runner.trials import trials_of
from onnx_conformance.spec import wire
from onnx_conformance.spec.schema import SCHEMA

NAMES = {"np": np, "onnx": onnx, "base64": base64, "struct": struct, "zlib": zlib}


def messages_of(type):
    """The kind and the bytes of the small messages that the suite gives to any operation."""
    settings = Settings(type=[type], profile="quick")
    for trial in (trial for rule in rules() for trial in trials_of(rule, settings, OPERATIONS)):
        parameters = OPERATIONS[trial.operation].signature.parameters
        for case in trial.cases(settings):
            for name, value in case.arguments.items():
                kind = parameters[name].annotation.split()[0]
                if kind == "Files" and "model.onnx" in value:
                    kind, value = "ModelProto", value["model.onnx"]
                if kind in SCHEMA and len(value) < 2**13:
                    yield kind, value


@pytest.mark.parametrize("type", ["FLOAT", "STRING", "INT64", "UINT64", "COMPLEX128", "INT4"])
def test_the_calls_build_the_very_message_that_was_given(type):
    messages = set(messages_of(type))
    assert len(messages) > 50
    for kind, data in messages:
        code = serialised(kind, data)
        assert code.startswith(f"onnx.{kind}("), code
        built = wire.write(kind, wire.read(kind, eval(code, NAMES)))
        # A signalling NaN in a typed field passes through a host float, and so is only as long.
        if re.search(r"'<f[48]'\)\.tolist", code):
            assert len(built) == len(data)
        else:
            assert built == data, code


@pytest.mark.parametrize(
    "data",
    [b"", b"a\nb 'c'\n\nd", b"\xa5" * 4096 + b"\x01", bytes(range(256)) * 9, b"\x08\x81\x00"],
)
def test_other_bytes_are_given_as_they_are(data):
    assert eval(bytes_literal(data), NAMES) == data
    if data:
        assert eval(serialised("TensorProto", data), NAMES) == data


def write_tests(cli, tmp_path, report, *more):
    (tmp_path / "r.json").write_text(json.dumps(report))
    done = cli("report", "r.json", "--format=pytest", "-o", "test_upstream.py", *more)
    assert done.stderr == ""
    return (tmp_path / "test_upstream.py").read_text()


def outcomes(done):
    found = re.findall(r"^(PASSED|FAILED) test_upstream.py::test_(\w+)", done.stdout, re.MULTILINE)
    return {name.replace("_", "-"): outcome for outcome, name in found}


@pytest.mark.parametrize(
    "release",
    [
        pytest.param("debian", marks=pytest.mark.qemu),
        pytest.param("1.19.1", marks=pytest.mark.releases),
    ],
)
def test_on_s390x_they_fail_on_the_faulty_release_and_pass_on_the_fixed(release, cli, tmp_path):
    faulty = Stack(release, "s390x")
    done = faulty.run([], ["FLOAT", "INT64"])
    done.report["findings"] = [f for f in done.findings if f["target"] == "s390x"]
    source = write_tests(cli, tmp_path, done.report)
    assert "onnx_conformance" not in source
    faults = {f["fault"]["id"]: f["fault"] for f in done.findings if not f["fault"]["limit"]}
    command = ("--", "python", "-m", "pytest", "-rA", "--tb=no", "test_upstream.py")
    assert outcomes(cli("exec", *faulty.options, *command)) == dict.fromkeys(faults, "FAILED")
    # The fix of these was to refuse the model, which is valid.
    now_refused = ("converter-sparse-output", "converter-drops-sparse", "checker-skips-defaults")
    fixed = {id for id, fault in faults.items() if fault["fixed_in"] and id not in now_refused}
    due = {id: "PASSED" if id in fixed else "FAILED" for id in faults}
    assert "PASSED" in due.values()
    assert outcomes(cli("exec", "--target=s390x", *command)) == due


def test_a_crash_fails_its_own_test_and_no_other(run, cli, tmp_path):
    done = run("--impl=mistaken:aborts_and_swaps", "--", "-k", "golden")
    write_tests(cli, tmp_path, done.report)
    tested = run_pytest("-rA", "test_upstream.py", cwd=tmp_path)
    assert tested.returncode == 1
    assert outcomes(tested)["from-array-crashed"] == "FAILED"
    assert list(outcomes(tested).values()) == ["FAILED", "FAILED"]


def test_a_known_fault_needs_no_second_run_and_the_commands_work_without_activation(tmp_path):
    variables = {"PATH": "/usr/bin:/bin", "ONNX_CONFORMANCE_CACHE": str(tmp_path / "cache")}

    def shell(command):
        options = {"cwd": tmp_path, "env": variables, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, check=True, **options).stdout

    summary = shell(f"{sys.executable} -m onnx_conformance run --operation transform --type STRING")
    assert "reproduce:" not in summary
    cause = shell(re.search(r"reproduction of any of these:\n(.*)", summary)[1])
    assert "reproduce:" in cause
    assert "NO NEW FAULTS" in shell(re.search(r"rerun: (.*)", cause)[1])
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


@pytest.mark.qemu
def test_a_rerun_of_pytest_in_a_guest_goes_to_that_guest(cli, tmp_path):
    suite = ("--pyargs", "onnx_conformance", "--operation=to_array.twice", "--type=FLOAT")
    done = cli("exec", "--target=s390x", "--stack=debian", "--", "pytest", *suite, "-k", "golden")
    command = re.search(r"rerun: (.*)", done.stdout)[1]
    again = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (again.returncode, "(big-endian)" in again.stdout) == (1, True), (
        again.stdout + again.stderr
    )
