"""Rejecting valid input is a finding. A rejection that is allowed is counted, and shown."""

from dataclasses import replace

import pytest
from running import assert_reproduce, run

from onnx_conformance.baselines import entries
from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.runner.settings import Settings
from onnx_conformance.runner.suite import rules
from onnx_conformance.runner.trials import trials_of


def run_adapter(name, *options):
    return run(f"--impl=optimisers:{name}", "--profile=quick", "--type=FLOAT", *options)


def rejections(done):
    [only] = done.report["runs"]
    return only["rejections"]


def test_a_tool_that_raises_on_subgraphs_fails_until_a_short_baseline_accepts_it(tmp_path):
    done = run_adapter("trips_on_subgraphs")
    assert (done.returncode, rejections(done)) == (1, [])
    assert {finding["outcome"] for finding in done.findings} == {"refused"}
    assert "KeyError" in done.output
    assert_reproduce(done.samples())

    path = tmp_path / "baseline.toml"
    run_adapter("trips_on_subgraphs", f"--baseline={path}", "--update-baseline")
    [entry] = entries.load(path).accept
    assert entry.pattern == "refused:KeyError"
    assert len(entry.cases) <= len(done.findings) // 2
    assert run_adapter("trips_on_subgraphs", f"--baseline={path}").returncode == 0


def test_an_allowed_rejection_is_counted_and_shown_with_its_error():
    done = run_adapter("rejects_swapped_arrays")
    assert done.returncode == 0, done.output
    [rejection] = rejections(done)
    assert rejection["operation"] == "from_array"
    assert rejection["error"].startswith("ValueError: swap it first")
    assert 0 < rejection["cases"] < done.count("pass")
    assert f"{rejection['cases']} passed by a rejection" in done.output
    assert f"{rejection['question']}: {rejection['cases']} cases, as with ValueError" in done.output
    assert "swap it first" in done.output


def test_a_rejection_of_malformed_input_is_counted_too():
    done = run_adapter("reads")
    assert done.returncode == 0, done.output
    assert "" in {rejection["question"] for rejection in rejections(done)}
    assert "malformed input: " in done.output


@pytest.mark.parametrize("how", [[], ["--in-process"]], ids=["worker", "in process"])
def test_an_adapter_that_cannot_import_its_library_gets_no_pass(how):
    done = run_adapter("lacks_its_library", *how)
    assert (done.returncode, done.count("pass"), done.findings) == (2, 0, [])
    assert "No module named 'no_such_library'" in done.output


def test_an_adapter_whose_only_passes_are_rejections_gets_no_verdict():
    done = run_adapter("rejects_everything", "--", "-k", "is_refused")
    assert (done.returncode, done.findings) == (2, [])
    assert done.verdict.startswith("COULD NOT RUN")
    assert "rejected every case" in done.output
    assert "RuntimeError: no licence" in done.output


def test_an_adapter_that_rejects_valid_input_too_diverges():
    done = run_adapter("rejects_everything")
    assert (done.returncode, {finding["outcome"] for finding in done.findings}) == (1, {"refused"})


def test_stated_only_selects_every_stated_rule_and_no_other():
    def selected(settings):
        return [rule for rule in rules() if trials_of(rule, settings, OPERATIONS)]

    every = Settings(profile="deep")
    stated = selected(replace(every, stated_only=True))
    assert stated == [rule for rule in selected(every) if not rule.inferred]
    assert 0 < len(stated) < len(selected(every))


def test_stated_only_leaves_out_a_finding_that_rests_on_an_inference():
    done = run_adapter("reads_short_data")
    assert (done.returncode, {f["patterns"][0] for f in done.findings}) == (1, {"accepted"})
    stated = run_adapter("reads_short_data", "--stated-only")
    assert stated.returncode == 0, stated.output
    assert 0 < stated.count("pass") < done.count("pass")
