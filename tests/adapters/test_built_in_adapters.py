"""The suite against the real onnx, onnx-ir and ONNX Runtime."""

import importlib
from dataclasses import replace
from functools import cache
from importlib.metadata import version

import pytest
from running import assert_reproduce, run

from onnx_conformance.adapters.built_in import BUILT_IN
from onnx_conformance.common.records import build
from onnx_conformance.faults.catalogue import entries, identify
from onnx_conformance.judge.mismatch import Excerpt
from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.reports.model import Report
from onnx_conformance.runner.settings import DEFAULTS
from onnx_conformance.runner.suite import rules
from onnx_conformance.runner.trials import trials_of

qemu = pytest.mark.qemu
# Patterns that say what kind of thing is wrong, and do not predict the answer.
VAGUE = {"refused", "crashed", "garbled", "value", "accepted", "shape", "type", "not-saturated"}
RUNS = [
    *((name, "native") for name in BUILT_IN),
    pytest.param("onnx-ir", "s390x", marks=qemu),
]


def adapter_of(name):
    return importlib.import_module(f"onnx_conformance.adapters.{BUILT_IN[name].module}").adapter


def unfixed(name, target):
    byteorders = (None, "big" if target == "s390x" else "little")
    ours = [entry for entry in entries() if entry.implementation == name and not entry.fixed]
    return [entry for entry in ours if entry.byteorder in byteorders and not entry.last_run]


@cache
def default_run(name, target):
    """With the findings of the target alone."""
    done = run(f"--impl={name}", f"--target={target}")
    done.report["findings"] = [f for f in done.findings if f["target"] == target]
    return done


def test_every_operation_has_a_built_in_adapter():
    assert {id for name in BUILT_IN for id in adapter_of(name).operations} == set(OPERATIONS)


@pytest.mark.parametrize(("name", "target"), RUNS)
def test_the_default_run_shows_just_the_unfixed_faults_and_they_reproduce(name, target):
    done = default_run(name, target)
    assert done.verdict.startswith("NO NEW FAULTS"), done.output
    every = unfixed(name, target)
    certain = {e.id for e in every if not all(symptom.varies for symptom in e.symptom)}
    assert certain <= done.faults <= {entry.id for entry in every}
    assert done.report["gone"] == []
    assert done.judged == set(adapter_of(name).operations)
    environment = [f"--target={target}", f"--with={name}=={version(name)}"]
    assert_reproduce(done.samples(), *(environment if target != "native" else []))


def altered(finding):
    """The same case with another wrong answer, in each way that an answer can differ."""
    yield replace(finding, patterns=["unexplained"])
    if finding.patterns[0] in VAGUE:
        junk = finding.actual and Excerpt("a5 a5", "junk")
        yield replace(finding, detail="AnotherError: something else", actual=junk)


@pytest.mark.parametrize(("name", "target"), RUNS)
def test_another_wrong_answer_in_a_known_case_fails_the_run(name, target):
    report = build(Report, default_run(name, target).report)
    candidates = unfixed(name, target)
    assert (report.exit_code, bool(report.findings)) == (0, True)
    hiding = set()
    for finding in report.findings:
        for other in altered(finding):
            fault = identify(other, candidates)
            new = replace(other, fault=fault, known=bool(fault))
            if replace(report, findings=[new]).exit_code != 1:
                hiding.add((fault.id, finding.operation, finding.patterns[0]))
    assert hiding == set()


def is_open_to_it(symptom, case):
    """A swap cannot show in an empty tensor, or in a malformed one that is refused."""
    has_elements = case.sample and case.sample.array.tensor.size
    return has_elements or symptom.pattern != "host-order"


@pytest.mark.parametrize(("name", "target"), RUNS)
def test_an_unfixed_entry_covers_no_golden_case_that_passes(name, target):
    """Or a new fault there would be taken for the known one."""
    done, adapter = default_run(name, target), adapter_of(name)
    failed = {(f["operation"], f["case"]) for f in done.findings}
    symptoms = [(e.id, s) for e in unfixed(name, target) for s in e.symptom if not s.varies]
    spare = [
        (id, trial.operation, case.id)
        for rule in rules()
        for trial in trials_of(rule, DEFAULTS, adapter.operations)
        if trial.inputs == "golden"
        and trial.type in adapter.types
        and trial.type not in adapter.lacks.get(trial.operation, ())
        for id, symptom in symptoms
        if symptom.covers_cell(trial.operation, trial.type)
        for case in trial.cases(DEFAULTS)
        if symptom.covers_case(trial.operation, case.id)
        and (trial.operation, case.id) not in failed
        and is_open_to_it(symptom, case)
    ]
    assert spare == []


@pytest.mark.parametrize(
    ("name", "operation", "faulty"),
    [("onnx-ir", "to_array.raw", "INT4"), ("onnxruntime", "runtime.saved.folded", "INT2")],
)
def test_strict_fails_only_where_there_is_a_fault(name, operation, faulty):
    strict = (f"--impl={name}", "--strict", f"--operation={operation}")
    assert run(*strict, f"--type={faulty}").returncode == 1
    assert run(*strict, "--type=INT8").returncode == 0


@qemu
def test_tobytes_of_int32_data_is_in_host_order_on_s390x():
    findings = default_run("onnx-ir", "s390x").findings
    [found] = [
        f for f in findings if (f["operation"], f["case"]) == ("to_bytes", "INT32/one+typed")
    ]
    assert found["patterns"][0] == "host-order"
    assert (found["expected"]["hex"], found["actual"]["hex"]) == ("01 00 00 00", "00 00 00 01")


@pytest.mark.parametrize(
    ("operation", "type", "answers"),
    [
        ("runtime.saved.folded", "FLOAT", {"Transpose", "none"}),
        ("runtime.saved.fused", "FLOAT", {"Conv Mul", "Conv"}),
        ("runtime.saved.fused", "INT64", {"Shape Gather Unsqueeze Concat Reshape", "Reshape"}),
        ("runtime.sparse.initializer", "FLOAT", {"accepts"}),
        ("runtime.sparse.indices", "INT8", {"accepts"}),
        ("runtime.sparse.indices", "INT16", {"accepts"}),
        ("runtime.sparse.indices", "INT32", {"accepts"}),
    ],
)
def test_onnxruntime_really_takes_the_optional_ways(operation, type, answers):
    choices = default_run("onnxruntime", "native").report["choices"]
    [choice] = [c for c in choices if (c["operation"], c["type"]) == (operation, type)]
    assert set(choice["answers"]) == answers


def test_a_target_with_no_wheel_names_the_command_that_works():
    refused = run("--impl=onnxruntime", "--target=s390x")
    assert refused.returncode == 2
    assert "There is no wheel of onnxruntime" in refused.output
    assert "--impl onnxruntime --target s390x --stack debian" in refused.output
    assert "Traceback" not in refused.output
