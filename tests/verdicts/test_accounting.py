"""Every selected case is judged, unsupported or untried, and an untried one rules out exit 0."""

import json
import random
import shutil
import sys

import pytest
from running import CHECKOUT, run_pytest

GOLDEN = ("--", "-k", "golden")
CRASH = """
[[accept]]
implementation = "demo"
targets = ["native"]
operation = "from_array"
types = [{types}]
pattern = "{pattern}"
reason = "Known."
"""


def test_an_accepted_crash_hides_no_later_case(run, tmp_path):
    (tmp_path / "b.toml").write_text(CRASH.format(types='"INT32"', pattern="crashed:SIGABRT"))
    done = run("--impl=mistaken:aborts_and_swaps", "--baseline=b.toml", *GOLDEN)
    assert (done.returncode, done.count("untried")) == (1, 0)
    assert done.count() == run("--impl=mistaken:sound_int32", *GOLDEN).count()
    assert "bytes are reversed" in done.stdout


@pytest.mark.parametrize(("name", "code"), [("skips", 2), ("skips_by_unittest", 2), ("exits", 2)])
def test_leaving_a_case_gives_the_same_verdict_in_process_as_in_a_worker(run, name, code):
    for how in ([], ["--in-process"]):
        done = run(f"--impl=mistaken:{name}", *how, *GOLDEN)
        # In process nothing needs restarting, so there every case is tried, and has crashed.
        due = 1 if name == "exits" and how else code
        assert done.returncode == due, done.output
        doubles = [c["counts"] for c in done.report["runs"][0]["cells"] if c["type"] == "DOUBLE"]
        assert [counts.keys() <= {"untried", "crashed"} for counts in doubles] == [True]


@pytest.fixture
def project(tmp_path, cli):
    assert cli("vendor", "vendored").returncode == 0
    settings = 'impl = "mistaken:slow_and_sound"\nprofile = "quick"\nreport = "report.json"\n'
    (tmp_path / "vendored/conformance.toml").write_text(settings)
    (tmp_path / "test_own.py").write_text("def test_fails(): assert False\n")
    return tmp_path


SKIP = "def pytest_collection_modifyitems(items): items[-1].add_marker('skip')"
BREAKS_THE_SUITE = "def pytest_runtest_setup(item): type(item.trial.rule).generated_cases = None"
QUIT = "import pytest\ndef pytest_runtest_teardown(): pytest.exit('enough', 0)"


@pytest.mark.parametrize(
    ("arguments", "conftest"),
    [
        (["-x", "test_own.py"], ""),
        (["-x", "-n2", "test_own.py"], ""),
        (["--session-timeout=1"], ""),
        (["--timeout=0.3"], ""),
        ([], SKIP),
        ([], QUIT),
    ],
    ids=["-x", "-x -n2", "session timeout", "test timeout", "skip mark", "pytest.exit"],
)
def test_a_run_that_stops_early_is_incomplete(project, cli, run, arguments, conftest):
    (project / "conftest.py").write_text(conftest)
    done = run_pytest(*arguments, "vendored", cwd=project)
    done.report = json.loads((project / "report.json").read_text())
    assert (done.returncode, cli("report", "report.json").returncode) == (2, 2), done.output
    assert (
        f"COULD NOT RUN: incomplete, with {done.count('untried'):,} cases untried" in done.verdict
    )
    assert done.count() == run("--impl=mistaken:sound", "--profile=quick").count()
    assert done.findings == []


@pytest.mark.parametrize("seconds", [0.02, 0.05, 0.08, 0.12])
def test_a_timeout_in_the_first_generated_test_is_no_divergence(project, seconds):
    chosen = ("--conformance-profile=default", "-k", "generated and INT16")
    done = run_pytest(f"--timeout={seconds}", "vendored", *chosen, cwd=project)
    assert done.returncode == 2, done.output
    assert done.verdict.startswith("COULD NOT RUN")


def test_nor_is_an_error_while_the_untried_cases_are_counted(project):
    (project / "conftest.py").write_text(BREAKS_THE_SUITE)
    done = run_pytest("vendored", "-k", "generated", cwd=project)
    assert done.returncode == 2, done.output
    assert "The suite itself failed" in done.output


@pytest.mark.parametrize(
    "arguments",
    [
        ["--baseline=missing.toml"],
        ["--profile=fast"],
        ["--impl=nowhere:adapter"],
        ["--", "--no-such-option"],
        ["--", "-k", "nothing_at_all"],
    ],
)
def test_a_green_report_does_not_outlive_a_run_that_failed_to_start(cli, arguments):
    small = ("run", "--type=BOOL", "--operation=type_map", "--report=old.json")
    assert cli(*small).returncode == 0
    assert cli(*small, *arguments).returncode == 2
    verdict = cli("report", "old.json").verdict
    assert (verdict.startswith("COULD NOT RUN"), "1 case of 1 type" in verdict) == (True, True)


@pytest.mark.parametrize("command", ["run", "compare"])
def test_a_mistyped_option_leaves_the_report_alone(cli, command, tmp_path):
    cli("run", "--type=BOOL", "--operation=type_map", "--report=old.json")
    before = (tmp_path / "old.json").read_bytes()
    assert cli(command, "--tagret", "s390x", "--report", "old.json").returncode == 2
    assert (tmp_path / "old.json").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "setting"),
    [(["vendored"], 'seed = "many"'), (["-n2"], ""), (["-k", "test_fails"], "")],
    ids=["a bad setting", "no controller", "none of ours selected"],
)
def test_nor_one_of_a_vendored_copy(project, cli, arguments, setting):
    assert run_pytest("vendored", "-k", "INT8 and golden", cwd=project).returncode == 0
    with (project / "vendored/conformance.toml").open("a") as file:
        file.write(f'{setting}\ntype = "INT8"')
    assert run_pytest(*arguments, cwd=project).returncode in (1, 2)
    assert cli("report", "report.json").returncode == 2


def test_listing_the_tests_leaves_the_report_alone(project, cli):
    assert run_pytest("vendored", "-k", "INT8 and golden", cwd=project).returncode == 0
    assert run_pytest("vendored", "--collect-only", cwd=project).returncode == 0
    assert cli("report", "report.json").returncode == 0


def test_every_interpreter_that_is_named_is_tested(run, tmp_path):
    python = sys.executable
    done = run(f"--python={python}", f"--python={python} -B", "--type=BOOL", "--operation=type_map")
    assert (done.returncode, len(done.report["runs"])) == (0, 2)


def test_nothing_depends_on_the_name_of_a_file_or_a_function(project):
    suite = project / "vendored/test_onnx_conformance/suite"
    source = (suite / "test_writing.py").read_text()
    (suite / "test_writing.py").unlink()
    (suite / "renamed.py").write_text(source.replace("def test_", "def clause_"))
    (project / "pytest.ini").write_text("[pytest]\npython_files = *_check.py\n")
    done = run_pytest("vendored", "--conformance-impl=mistaken:swaps", cwd=project)
    assert (done.returncode, done.verdict.split(":")[0]) == (1, "DIVERGES")


def test_a_checkout_runs_without_being_installed_and_says_how_to_rerun_it(tmp_path):
    copy = tmp_path / "clone"
    for name in ("conformance", "golden", "strategies"):
        shutil.copytree(CHECKOUT / name, copy / name)
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, copy)
    site = tmp_path / "site"
    site.mkdir()
    for entry in (CHECKOUT / pytest.__file__).parents[1].iterdir():
        if "onnx_conformance" not in entry.name:
            (site / entry.name).symlink_to(entry)
    chosen = ("--type=INT4", "--operation=checker", "--conformance-strict")
    done = run_pytest(*chosen, flags=["-S"], cwd=copy, variables={"PYTHONPATH": str(site)})
    assert done.returncode == 1, done.output
    assert "pytest conformance/suite --conformance-operation=checker" in done.stdout


@pytest.mark.parametrize("seed", range(10))
def test_no_mishap_gives_exit_0_over_a_wrong_answer_or_an_untried_case(run, tmp_path, seed):
    draw = random.Random(seed)
    mishaps = draw.choices(
        ["crash", "hang", "skip", "stop", "wrong", "wrong"], k=draw.randint(1, 3)
    )
    plan = mishaps + ["right"] * draw.choice([8, 40])
    draw.shuffle(plan)
    options = ["--impl=mistaken:unreliable", "--profile=quick", "--case-timeout=1.5", "--type=INT8"]
    healthy = run(*options, variables={"PLAN": '["right"]'})
    accepted = ("crashed:SIGABRT", "crashed:timed out")
    entries = (
        CRASH.format(types='"INT8"', pattern=p) + "generated_only = true\n" for p in accepted
    )
    (tmp_path / "b.toml").write_text("".join(entries))
    for baseline in ([], ["--baseline=b.toml"]):
        (tmp_path / "wrong-answers").unlink(missing_ok=True)
        done = run(
            *options,
            *baseline,
            *draw.choice([(), ("--", "-x")]),
            variables={"PLAN": json.dumps(plan)},
        )
        assert done.count() == healthy.count(), done.output
        if done.count("untried"):
            assert done.returncode == 2
        elif (tmp_path / "wrong-answers").exists() or (done.findings and not baseline):
            assert done.returncode == 1
        else:
            assert done.returncode == 0
