"""What comes out of `transform` must compute what went in, however it was rewritten."""

import pytest
from running import assert_reproduce, errors_of, run

from onnx_conformance.spec.computed import computed_of
from onnx_conformance.spec.types import FLOAT

CASES = {f"FLOAT/{piece.variant}" for piece in computed_of(FLOAT)}
TRANSPOSES = {case for case in CASES if case.startswith("FLOAT/transpose+")}
INVITED = {piece.rewrite for piece in computed_of(FLOAT)}


def run_tool(name):
    options = ("--profile=quick", "--type=FLOAT", "--operation=transform")
    return run(f"--impl=optimisers:{name}", *options, "--", "-k", "what_a_model_computes")


def failed(done):
    return {finding["case"]: finding["patterns"] for finding in done.findings}


def rewrites(done):
    [only] = done.report["runs"]
    return only["rewrites"]


def test_a_tool_that_changes_nothing_passes_and_is_seen_to_fold_nothing():
    done = run_tool("changes_nothing")
    assert (done.returncode, done.count("pass")) == (0, len(CASES))
    assert rewrites(done) == dict.fromkeys(INVITED, False)
    assert "nothing was folded or fused" in done.output


@pytest.mark.parametrize("name", ["folds", "folds_by_path"])
def test_a_right_fold_passes_and_is_listed(name):
    done = run_tool(name)
    assert (done.returncode, done.count("pass")) == (0, len(CASES))
    assert rewrites(done) == dict.fromkeys(INVITED, False) | {"transpose": True}
    assert "made: transpose" in done.output
    assert "nothing was folded or fused" not in done.output


@pytest.mark.parametrize(
    ("name", "right"), [("swaps", "folds"), ("swaps_by_path", "folds_by_path")]
)
def test_a_swapped_fold_is_named_and_its_script_fails_until_the_tool_is_fixed(name, right):
    done = run_tool(name)
    assert done.returncode == 1
    assert failed(done) == {case: ["byte-swap"] for case in TRANSPOSES}
    assert_reproduce(done.samples())
    [sample] = done.samples()
    assert errors_of([sample["reproduce"].replace(name, right)]) == [""]


@pytest.mark.parametrize("name", ["folds_to_other_values", "folds_without_transposing"])
def test_another_wrong_fold_is_not_taken_for_a_swap(name):
    done = run_tool(name)
    assert (done.returncode, failed(done).keys()) == (1, TRANSPOSES)
    assert not any("byte-swap" in patterns for patterns in failed(done).values())
    assert_reproduce(done.samples())


def test_a_weight_that_a_branch_has_lost_is_dropped():
    done = run_tool("drops_the_weights_of_branches")
    assert done.returncode == 1
    assert failed(done) == {case: ["dropped"] for case in CASES if case.startswith("FLOAT/if")}
    assert_reproduce(done.samples())


def test_an_operator_that_the_suite_cannot_evaluate_neither_passes_nor_fails():
    done = run_tool("uses_its_own_operator")
    assert done.findings == []
    assert done.count("unsupported") == len(TRANSPOSES)
    assert done.count("pass") == len(CASES - TRANSPOSES)
    assert "transpose" not in rewrites(done)
    assert "a result with com.example.Turn, which the suite cannot evaluate" in done.output
