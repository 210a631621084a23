"""Nothing that is accepted or known hides something new."""

import shutil
import subprocess
from pathlib import Path

import onnx
import pytest
from running import run_pytest

QUICK = ("--profile=quick", "--type=FLOAT", "--baseline=b.toml")
STORED = """# Ours.
[[accept]]
implementation = "demo"
targets = ["native"]
operation = "from_array"
types = ["FLOAT"]
pattern = "refused:ValueError"
reason = "Empty arrays."
"""


def test_a_written_entry_covers_just_the_golden_cases_that_failed(run):
    assert run("--impl=mistaken:refuses_empty", *QUICK, "--update-baseline").returncode == 0
    worse = run("--impl=mistaken:refuses_all", *QUICK)
    golden = {f["case"] for f in worse.findings if f["accepted"] and f["inputs"] == "golden"}
    assert (worse.returncode, golden) == (
        1,
        {"FLOAT/empty", "FLOAT/empty-0x0", "FLOAT/empty-2x0x3"},
    )


def test_a_stored_entry_keeps_its_meaning_until_an_update_narrows_it(run, tmp_path):
    (tmp_path / "b.toml").write_text(STORED)
    assert run("--impl=mistaken:refuses_all", *QUICK).returncode == 0
    assert run("--impl=mistaken:refuses_empty", *QUICK, "--update-baseline").returncode == 0
    assert (tmp_path / "b.toml").read_text().startswith(STORED)
    assert run("--impl=mistaken:refuses_all", *QUICK).returncode == 1


def test_a_case_that_is_mended_makes_its_entry_stale(run):
    run("--impl=mistaken:refuses_all", *QUICK, "--update-baseline")
    better = run("--impl=mistaken:refuses_empty", *QUICK)
    assert (better.returncode, "is stale" in better.output) == (1, True)


def test_selecting_some_rules_of_an_operation_makes_nothing_stale(run):
    chosen = ("--impl=wrong:adapter_lenient", "--type=UINT8", "--baseline=b.toml")
    run(*chosen, "--update-baseline")
    partial = run(*chosen, "--", "-k", "little_endian")
    assert partial.returncode == 0
    assert "some rules of those operations" in partial.verdict


@pytest.mark.parametrize("name", ["refuses_empty", "zeros", "negates", "counts_up", "swaps"])
def test_an_entry_does_not_flicker_with_the_seed(run, name):
    chosen = (f"--impl=mistaken:{name}", "--baseline=b.toml", "--in-process")
    assert run(*chosen, "--profile=quick", "--update-baseline").returncode == 0
    assert [run(*chosen, f"--seed={seed}").returncode for seed in (1, 2)] == [0, 0]


def test_an_accepted_fault_in_one_part_of_an_answer_does_not_hide_the_rest(run):
    assert run("--impl=mistaken:flattens", *QUICK, "--update-baseline").returncode == 0
    worse = run("--impl=mistaken:flattens_and_swaps", *QUICK)
    parts = [
        (f["patterns"][0], bool(f["accepted"]))
        for f in worse.findings
        if f["case"] == "FLOAT/rank-2"
    ]
    assert (worse.returncode, parts) == (1, [("shape", True), ("byte-swap", False)])


@pytest.fixture
def checkout(tmp_path):
    """The installed onnx as a source tree in git, to be edited."""
    folder = tmp_path / "onnx-source"
    shutil.copytree(
        Path(onnx.__file__).parent, folder / "onnx", ignore=shutil.ignore_patterns("test")
    )
    (folder / "VERSION_NUMBER").write_text(onnx.__version__)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "VERSION_NUMBER", "onnx/*.py"], ["commit", "-m", "first"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    (folder / ".git/info/exclude").write_text("*")
    return folder


def edit(checkout, file, old, new):
    text = (checkout / file).read_text()
    assert old in text
    (checkout / file).write_text(text.replace(old, new))


def test_a_checkout_is_named_as_one_and_a_fault_that_it_mends_is_gone(checkout, cli):
    def run(report):
        chosen = ("--operation=cast.e8m0", f"--report={report}")
        return cli("run", *chosen, variables={"PYTHONPATH": str(checkout)})

    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)[:10]
    before = run("before.json")
    assert f"onnx checkout {commit} without edits" in before.output
    assert "gone" not in before.verdict
    in_range = "(magnitude >= 2.0**-127) & (magnitude <= 2.0**127)"
    mended = f"(saturate | (round_mode != 'nearest') | {in_range}) & np.isfinite(magnitude)"
    edit(checkout, "onnx/numpy_helper.py", "np.isfinite(magnitude)", mended)
    after = run("after.json")
    assert after.verdict.startswith("CONFORMS"), after.output
    assert "1 known fault gone" in after.verdict
    assert f"gone from onnx checkout {commit} with edits" in after.output
    both = cli("report", "before.json", "after.json").output
    assert f"onnx checkout {commit} without edits to checkout {commit} with edits" in both
    assert "fixed: To nearest without saturation" in both
    assert f"(onnx {onnx.__version__})" not in both


def test_a_known_fault_in_one_part_of_an_answer_does_not_hide_the_rest(checkout, run):
    """ModelContainer leaves the first tensor unpacked, as is known. Here it spoils the second."""
    edit(
        checkout,
        "onnx/model_container.py",
        "f.write(copy.SerializeToString())",
        "copy.graph.initializer[1].dims.append(1); f.write(copy.SerializeToString())",
    )
    done = run(
        "--operation=model_container.save", "--type=UINT4", variables={"PYTHONPATH": str(checkout)}
    )
    parts = [
        (f["patterns"][0], f["known"])
        for f in done.findings
        if f["case"] == "UINT4/rank-3+one-file"
    ]
    assert (done.returncode, parts) == (1, [("unpacked", True), ("shape", False)])


def test_an_onnx_that_makes_a_sparse_constant_dense_passes(checkout, run):
    fill_out = """self.cst = np.zeros(self.sparse_value.shape, self.sparse_value.values.dtype)
            where = self.sparse_value.indices
            where = np.unravel_index(where, self.cst.shape) if where.ndim == 1 else tuple(where.T)
            self.cst[where] = self.sparse_value.values
            self.cst_convert"""
    old = "self.cst = self.sparse_value\n            self.cst_convert"
    edit(checkout, "onnx/reference/ops/op_constant.py", old, fill_out)
    done = run("--operation=sparse.read", "--type=FLOAT", variables={"PYTHONPATH": str(checkout)})
    assert done.faults == {"reference-sparse-initializer"}
    assert [gone["fault"]["id"] for gone in done.report["gone"]] == ["reference-sparse-constant"]


def test_a_catalogue_added_to_a_vendored_copy_is_drift_and_hides_nothing(cli, tmp_path):
    cli("vendor", "copy")
    (tmp_path / "copy/test_onnx_conformance/faults/known/mine.toml").write_text(
        '[[fault]]\nid = "mine"\nimplementation = "demo"\ncause = "Ours."\n'
        'symptom = [{ operations = ["*"], types = ["*"], pattern = "*" }]\n'
    )
    check = cli("vendor", "copy", "--check")
    assert (check.returncode, check.stdout.startswith("added: ")) == (1, True)
    assert run_pytest("copy", "--conformance-impl=mistaken:swaps", cwd=tmp_path).returncode == 1
