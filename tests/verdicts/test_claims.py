"""The verdict line and the diagnoses say only what was shown."""

import pytest
from running import run

from onnx_conformance.operations.table import OPERATIONS

QUICK = ("--profile=quick", "--in-process")


def test_known_faults_are_not_conformance():
    assert run("--type=INT4", "--operation=checker").verdict.startswith("NO NEW FAULTS: ")
    assert run("--type=INT8", "--operation=checker").verdict.startswith("CONFORMS: ")


def test_accepted_faults_are_not_conformance():
    accepting = ("--baseline=b.toml", "--update-baseline")
    assert run("--impl=mistaken:swaps", *QUICK, *accepting).verdict.startswith("NO NEW FAULTS: ")


@pytest.mark.parametrize(
    ("arguments", "left_out"),
    [
        (["--impl=mistaken:sound"], "any big-endian target"),
        (["--impl=mistaken:only_round_trips"], "any big-endian target, stored bytes"),
        (["--impl=mistaken:sound", "--", "-k", "golden"], "any big-endian target, generated input"),
        (
            ["--impl=mistaken:sound", "--", "-k", "generated"],
            "any big-endian target, golden vectors",
        ),
    ],
)
def test_the_verdict_says_what_was_left_out(arguments, left_out):
    verdict = run(*QUICK, *arguments).verdict
    assert f" and 1 of {len(OPERATIONS)} operations judged on " in verdict
    assert verdict.endswith(f"; left out: {left_out}")


@pytest.mark.qemu
def test_nothing_is_said_to_be_left_out_that_was_not():
    assert "left out" not in run("--target=s390x", "--type=BOOL", "--operation=to_array").verdict


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("zeros", "zeros"),
        ("negates", "unexplained"),
        ("nans", "unexplained"),
        ("counts_up", "unexplained"),
        ("refuses_in_two_ways", "refused"),
    ],
)
def test_one_mistake_is_one_cause_whatever_fits_by_chance(name, pattern):
    done = run(f"--impl=mistaken:{name}", "--in-process")
    assert {finding["patterns"][0] for finding in done.findings} == {pattern}
    assert "from 1 cause;" in done.verdict


@pytest.mark.parametrize(
    "implementations",
    [["mistaken:swaps_both_ways"], ["mistaken:swaps", "wrong:adapter_big_endian"]],
)
def test_causes_are_not_merged_because_their_bytes_look_alike(implementations):
    chosen = [f"--impl={name}" for name in implementations]
    only = [] if len(chosen) == 1 else ["--operation=from_array"]
    assert "from 2 causes;" in run(*chosen, *only, *QUICK).verdict


def test_an_infinity_that_already_has_its_type_may_keep_its_bits_or_saturate():
    chosen = ("--operation=make_tensor.typed.array", "--type=FLOAT8E5M2", *QUICK)
    done = run("--impl=right:adapter", "--impl=onnx", *chosen)
    choices = [c["answers"] for c in done.report["choices"] if "infinity" in c["question"]]
    assert (done.returncode, choices) == (0, [["is kept"], ["saturates"]])


def test_a_sequence_of_sparse_tensors_is_valid_and_may_not_be_refused():
    assert run("--operation=sequence.sparse", "--type=FLOAT").faults == {"to-list-sparse"}


def test_the_parser_is_given_every_type():
    done = run("--operation=text.onnx.read", *QUICK)
    assert (len(done.report["runs"][0]["types"]), done.faults) == (28, set())


def test_an_optimiser_may_rename_what_it_stores():
    assert run("--impl=wrong_areas:renames", *QUICK).verdict.startswith("CONFORMS")


def test_a_string_outside_the_spec_may_not_come_back_as_junk():
    cases = {finding["case"] for finding in run("--impl=wrong_areas:junk_strings", *QUICK).findings}
    assert cases == {"STRING/trailing-nul", "STRING/not-utf-8"}
