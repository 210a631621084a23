"""The suite as users run it: through pytest and through the command line."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from running import CHECKOUT, call, run_pytest

from onnx_conformance.spec.types import TYPES


def pytest_at_root(*arguments):
    return run_pytest(*arguments, cwd=CHECKOUT)


def verdicts(report, run=0):
    findings = [
        (f["operation"], f["case"], f["patterns"], f["known"])
        for f in report["findings"]
        if f["run"] == run
    ]
    return report["runs"][run]["cells"], findings


def test_plain_pytest_judges_every_type(tmp_path):
    done = pytest_at_root("-n2", f"--report={tmp_path}/r.json", f"--junitxml={tmp_path}/j.xml")
    [run] = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert (done.returncode, run["types"], run["counts"]["unsupported"]) == (0, list(TYPES), 0)
    assert int(ElementTree.parse(tmp_path / "j.xml").getroot()[0].get("tests")) > len(run["cells"])
    generated = [
        c for c in run["cells"] if (c["operation"], c["inputs"]) == ("from_array", "generated")
    ]
    assert [cell["counts"] for cell in generated] == [{"pass": 100}] * 28


def test_verdicts_depend_on_the_seed_and_on_nothing_else(run):
    chosen = ("--type=UINT4", "--type=FLOAT")
    first, *others = [
        verdicts(run(*chosen, *how).report) for how in ([], ["--in-process"], ["--", "-n2"])
    ]
    assert first[1]
    assert others == [first, first]
    assert verdicts(run(*chosen, "--seed=1").report) != first


def test_open_faults_fail_only_under_strict_and_rerun_shows_them_again(run):
    chosen = ("--type=UINT4", "--operation=model_container")
    assert run(*chosen).returncode == 0
    strict = run(*chosen, "--strict")
    assert strict.returncode == 1
    assert call(*shlex.split(strict.findings[0]["rerun"])).returncode == 1


def test_a_type_that_the_table_lacks_fails_the_run(run):
    done = run("--impl=wrong:adapter_future_type", "--type=INT8")
    assert (done.returncode, done.report["findings"]) == (1, [])
    assert "FLOAT3E1M1" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["--impl=wrong:adapter_no_types", "--type=INT8"],
        ["--", "-k", "nothing_at_all"],
        ["--type=FLOAT", "--operation=cast.e8m0"],
    ],
)
def test_a_run_that_judges_nothing_is_exit_2(run, arguments):
    assert run(*arguments).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--target=s390"], "s390x, i386"),
        (["--type=float32"], "FLOAT, UINT8"),
        (["--operation=toarray"], "to_array.raw"),
        (["--impl=onnxrt"], "onnx-ir, onnxruntime"),
        (["--profile=fast"], "quick"),
        (["--update-baseline"], "needs --baseline"),
        (["--baseline=missing.toml"], "--update-baseline creates it"),
        (["--report=no/such/folder.json"], "folder does not exist"),
        (["--in-process", "--target=s390x"], "drop --target"),
        (["--python=python3", "--with=onnx==1.19.1"], "used as it is"),
    ],
)
def test_a_mistake_gets_advice_and_no_traceback(cli, arguments, advice):
    done = cli("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr
    assert "Traceback" not in done.stderr


def test_a_baseline_accepts_old_faults_and_goes_stale(run, tmp_path):
    baseline = tmp_path / "baseline.toml"
    chosen = ("--impl=wrong:adapter_flatten", "--type=int8", "--baseline", baseline)
    assert run(*chosen, "--update-baseline").returncode == 0
    assert run(*chosen, "--seed=5").returncode == 0
    written = baseline.read_text()
    baseline.write_text(written.replace('"shape"', '"name"'))
    stale = run(*chosen)
    assert (stale.returncode, len(stale.report["problems"])) == (1, 1)


def test_the_command_line_leaves_the_folder_clean_and_ignores_its_pytest_set_up(cli, tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit('not ours')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    assert cli("run", "--type=INT8").returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"conftest.py", "pytest.ini"}


def test_reports_merge_and_a_missing_one_fails(cli, tmp_path):
    for name in ("noisy", "flatten"):
        cli("run", f"--impl=wrong:adapter_{name}", "--type=INT8", f"--report={name}.json")
    assert cli("report", "noisy.json").returncode == 0
    assert (
        cli("report", "noisy.json", "flatten.json", "--format=html", "-o", "r.html").returncode == 1
    )
    assert "the shape is wrong" in (tmp_path / "r.html").read_text()
    missing = cli("report", "noisy.json", "--expect=2")
    assert (missing.returncode, "Only 1 of 2 reports" in missing.stdout) == (2, True)
    assert cli("report", "noisy.json", "-o", "noisy.json").returncode == 2
    assert cli("report", "noisy.json").returncode == 0


@pytest.mark.qemu
def test_s390x_conforms_and_pytest_in_the_guest_agrees(run, cli, tmp_path):
    done = run("--target=s390x")
    assert done.returncode == 0, done.stdout
    described = [(r["target"], r["byteorder"], r["types"]) for r in done.report["runs"]]
    assert described == [("native", "little", list(TYPES)), ("s390x", "big", list(TYPES))]
    # Under emulation the suite's own work is slow, so one type of each kind goes there.
    some = ["--type=DOUBLE", "--type=INT4", "--type=BFLOAT16", "--type=COMPLEX64"]
    done = run("--target=s390x", *some)
    inside = cli(
        "exec",
        "--target=s390x",
        "--",
        "python",
        "-m",
        "pytest",
        "-n2",
        *some,
        f"--report={tmp_path}/guest.json",
        cwd=CHECKOUT,
    )
    assert inside.returncode == 0, inside.stdout
    guest = json.loads((tmp_path / "guest.json").read_text())
    assert guest["runs"][0]["byteorder"] == "big"
    assert verdicts(guest) == verdicts(done.report, 1)


@pytest.mark.qemu
def test_exec_runs_users_own_tests_with_the_strategies(cli, tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import sys\nfrom onnx_conformance.strategies import arrays\n"
        "def test_big(): assert sys.byteorder == 'big'\ndef test_fails(): assert False\n"
    )
    done = cli("exec", "--target=s390x", "--", "python", "-m", "pytest", "-q")
    assert (done.returncode, "1 failed, 1 passed" in done.stdout) == (1, True)
