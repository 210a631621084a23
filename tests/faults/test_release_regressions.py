"""Faults that real releases shipped. A general rule finds each, and the catalogue names it."""

# The tables read best with one row to a line.
# ruff: noqa: E501

import pytest
from release_runs import Stack

qemu, releases = pytest.mark.qemu, pytest.mark.releases


def row(release, operation, case, pattern, fault, fixed_in, target="native", marks=()):
    values = Stack(release, target), operation, case, pattern, fault, fixed_in
    return pytest.param(*values, id=f"{release}-{target}-{fault}-{case}", marks=marks)


# fmt: off
ROWS = [
    row("1.14.1", "cast.make_tensor", "FLOAT8E4M3FNUZ/float64-underflow", "negative-zero-nan", "fnuz-negative-zero", "1.16.0"),
    row("1.15.0", "cast.make_tensor", "FLOAT8E4M3FNUZ/float64-underflow", "negative-zero-nan", "fnuz-negative-zero", "1.16.0"),
    row("1.16.1", "make_tensor.typed", "INT4/length-2", "sign-extension", "int4-entries-signed", "1.17.0"),
    # Uninitialised memory may fit any pattern, or none.
    row("1.17.0", "to_array.raw", "BFLOAT16/all-patterns", None, "bfloat16-raw-ignored", "1.18.0"),
    row("1.18.0", "to_array.raw", "UINT4/one-byte", "accepted", "packed-short-payload", "1.22.0"),
    row("1.21.0", "to_array.raw", "UINT4/one-byte", "accepted", "packed-short-payload", "1.22.0"),
    row("1.19.1", "make_tensor.raw_array", "INT32/one+swapped", "array-order", "raw-array-order", "1.20.0"),
    row("1.18.0", "model_container.save", "UINT4/specials+one-file", "unpacked", "container-unpacked", None),
    row("1.24.0", "model_container.save", "UINT4/specials+one-file", "unpacked", "container-unpacked", None),
    row("1.24.0", "text.onnx.round_trip", "COMPLEX64/scalar", "refused", "printer-elides-values", None),
    row("1.24.0", "text.onnx.round_trip", "UINT4/scalar", "refused", "printer-elides-values", None),
    row("1.24.0", "cast.e8m0", "FLOAT8E8M0/float32-underflow+nearest", "rounded-first", "e8m0-rounded-first", None),
    row("debian", "to_array.twice", "INT32/scalar+raw", "changed-input", "read-swaps-message", "1.16.0", "s390x", qemu),
    row("1.16.1", "to_array.raw", "FLOAT8E4M3FN/one", "refused", "narrow-swapped-as-float32", "1.17.0", "s390x", releases),
    row("1.16.1", "to_array.raw", "BFLOAT16/rank-3", "swap-4", "narrow-swapped-as-float32", "1.17.0", "s390x", releases),
    row("1.19.1", "from_array", "FLOAT/one", "host-order", "from-array-host-order", "1.20.0", "s390x", releases),
]
# fmt: on


@pytest.mark.parametrize(("stack", "operation", "case", "pattern", "fault", "fixed_in"), ROWS)
def test_a_real_fault_is_found_and_named(stack, operation, case, pattern, fault, fixed_in):
    done = stack.run([operation], [case.split("/")[0]])
    # On a foreign target, the native control must not have it.
    findings = [f for f in done.findings if (f["operation"], f["case"]) == (operation, case)]
    assert {(f["target"], f["fault"]["id"]) for f in findings} == {(stack.target, fault)}
    assert pattern in (None, findings[0]["patterns"][0])
    assert findings[0]["fault"]["fixed_in"] == (fixed_in and f"onnx {fixed_in}")
    assert done.returncode == (1 if fixed_in else 0)
    assert not fixed_in or f"fixed in onnx {fixed_in}" in done.output


@pytest.mark.parametrize(
    ("stack", "operation", "type", "words"),
    [
        pytest.param(Stack("debian", "s390x"), "to_array.twice", "INT32", "swaps the caller's message", marks=qemu),
        pytest.param(Stack("1.16.1", "s390x"), "to_array.raw", "BFLOAT16", "as 4-byte elements", marks=releases),
        pytest.param(Stack("1.16.1", "s390x"), "to_array.raw", "FLOAT8E5M2", "as 4-byte elements", marks=releases),
        pytest.param(Stack("1.19.1", "s390x"), "from_array", "FLOAT", "written in host order", marks=releases),
    ],
)  # fmt: skip
def test_the_summary_says_what_goes_wrong_only_on_s390x(stack, operation, type, words):
    summary = stack.run([operation], [type]).output
    assert words in summary
    assert "only on s390x" in summary


def test_a_fault_of_a_dependency_names_the_release_of_that():
    done = Stack("1.24.0").run(["cast"], ["BFLOAT16"], "--with=ml_dtypes==0.6.0")
    assert done.returncode == 1
    assert {f["fault"] and f["fault"]["fixed_in"] for f in done.findings} == {"ml_dtypes 0.7.0"}


def test_an_unfixed_fault_fails_a_strict_run_and_a_limit_does_not():
    assert Stack("1.24.0").run(["cast.e8m0"], ["FLOAT8E8M0"], "--strict").returncode == 1
    limited = Stack("1.24.0").run(["text.onnx.round_trip"], ["INT4"], "--strict")
    assert limited.verdict.startswith("NO NEW FAULTS")
    assert "0 unfixed faults, 1 known limit" in limited.verdict


def test_the_release_with_the_fix_passes():
    done = Stack("1.22.0").run(["to_array.raw"], ["UINT4"])
    assert (done.returncode, done.findings) == (0, [])


def answers(report, question):
    choices = [choice for choice in report["choices"] if question in choice["question"]]
    return {report["runs"][choice["run"]]["target"]: choice["answers"] for choice in choices}


@qemu
def test_refusing_the_other_byte_order_is_shown_and_not_failed():
    """On s390x that order is `<f4`, which a little-endian host converts as its own."""
    done = Stack("1.24.0", "s390x").run(["from_array"], ["FLOAT"])
    assert (done.returncode, done.findings) == (0, [])
    assert answers(done.report, "other byte order")["s390x"] == ["refuses"]


@releases
def test_a_signalling_nan_that_x87_quietens_is_shown_and_not_failed():
    done = Stack("debian", "s390x").run(["make_tensor.typed"], ["DOUBLE"], "--target=i386")
    assert (done.returncode, done.findings) == (0, [])
    assert answers(done.report, "NaN")["s390x"] == ["keeps its bits"]
    assert "becomes another NaN" in answers(done.report, "NaN")["i386"]
    assert "becomes another NaN" in done.output


@pytest.mark.releases
def test_separate_runs_merge_into_a_page_that_leads_with_what_only_s390x_has(cli, tmp_path):
    targets = ("native", "s390x", "i386")
    narrow = ("--type=FLOAT", "--operation=from_array", "--operation=make_tensor")
    for target in targets:
        cli("run", f"--target={target}", "--with=onnx==1.19.1", *narrow, f"--report={target}.json")
    reports = [f"{target}.json" for target in targets]
    causes = cli("report", *reports).stdout.partition("What diverges")[2].strip("-\n")
    assert causes.startswith("from_array | FLOAT | FLOAT/one | only on s390x (onnx 1.19.1)")
    assert "only on s390x (onnx 1.19.1)" in cli("report", *reports, "--format=html").stdout
