"""Many tensors to a call: each is judged alone, and each failure is pinned on its own case."""

import pytest
from running import assert_reproduce, run

from onnx_conformance.rules.placements import placements_of
from onnx_conformance.runner.settings import DEFAULTS
from onnx_conformance.runner.suite import rules
from onnx_conformance.runner.trials import trials_of
from onnx_conformance.spec.placed import Placed
from onnx_conformance.spec.types import FLOAT


def run_tool(name, rule="keeps_every_tensor"):
    return run(f"--impl=tools:{name}", "--", "-k", f"golden and {rule}")


def failed(done):
    return {(f["case"].partition("+")[2], f["patterns"][0]) for f in done.findings}


@pytest.mark.parametrize(
    "name",
    [
        "renames_initializers",
        "merges_equal_initializers",
        "merges_equal_weights",
        "takes_a_branchs_weight_from_outside",
        "puts_dummies_in_references",
    ],
)
def test_a_tool_may_rename_merge_and_pad(name):
    assert run_tool(name, rule="a_tool_keeps").verdict.startswith("CONFORMS")


@pytest.mark.parametrize(
    ("name", "place", "pattern"),
    [
        ("drops_functions", "function+", "dropped"),
        ("doubles_initializers", "initializer+", "doubled"),
        ("points_nowhere", "initializer+", "dangling"),
        ("crashes_on_defaults", "function+default+", "crashed"),
    ],
)
def test_a_lost_tensor_is_found_in_its_place_alone(name, place, pattern):
    done = run_tool(name)
    assert (f"{place}raw", pattern) in failed(done)
    nested = (
        ("nested+call+", "nested+then+call+") if place == "function+" else ("nested+then+outer+",)
    )
    assert all(case.startswith((place, *nested)) for case, _ in failed(done))
    assert {found for _, found in failed(done)} == {pattern}
    assert not any("with other tensors" in finding["detail"] for finding in done.findings)
    if pattern != "crashed":
        assert_reproduce(done.samples())


def test_a_merge_with_other_bits_is_a_loss():
    findings = run_tool("merges_unequal_weights", rule="a_tool_keeps").findings
    assert findings
    assert all(finding["case"].startswith("FLOAT/transpose+") for finding in findings)


def test_a_refusal_of_one_placement_hides_no_other():
    done = run_tool("refuses_training_and_spoils_lists")
    refused = {case for case, pattern in failed(done) if pattern == "refused"}
    assert refused == {str(each) for each in placements_of(FLOAT) if "training" in each.place}
    spoilt = {case for case, _ in failed(done)} - refused
    assert spoilt == {"attribute+list+raw", "attribute+list+external", "constant+value_floats"}
    assert_reproduce(done.samples())


def test_a_tool_that_refuses_everything_does_not_conform():
    every = {(str(each), "refused") for each in placements_of(FLOAT)}
    assert failed(run_tool("refuses_everything")) == every


@pytest.mark.parametrize("name", ["drops_the_ninth_initializer", "refuses_many_outputs"])
def test_a_fault_that_needs_many_tensors_is_shown_with_them(name):
    findings = run_tool(name).findings
    assert 1 <= len(findings) <= 2  # one for each model that is large enough
    assert all("in a model with other tensors" in finding["detail"] for finding in findings)
    assert_reproduce(findings)


def test_each_tool_gets_twenty_generated_tensors_of_each_type():
    for rule in rules():
        if rule.takes is Placed:
            for trial in trials_of(rule, DEFAULTS, [rule.operations[0].id]):
                if trial.inputs == "generated":
                    assert len({id(case.sample) for case in trial.cases(DEFAULTS)}) >= 20
