"""No file is lost or changed, and nothing ordinary ends in a traceback."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from running import CHECKOUT, COMMAND, call, run_pytest

from onnx_conformance.cli.package import contents
from onnx_conformance.common.files import write_all

SMALL = ("--type=BOOL", "--operation=type_map")
BASELINE = """# Ours.
[[accept]]
implementation = "Demo"
targets = ["Native"]
operation = "From_Array"
types = ["float"]
pattern = "Refused:ValueError"
reason = "Empty arrays."
"""


@pytest.mark.parametrize("content", [BASELINE, '{"their": "data"}', "\0\1\2"])
def test_a_report_replaces_no_file_of_another_kind(cli, tmp_path, content):
    (tmp_path / "theirs").write_text(content)
    done = cli("run", *SMALL, "--report=theirs")
    assert (done.returncode, (tmp_path / "theirs").read_text()) == (2, content)
    assert "would be lost" in done.stderr


def test_a_report_and_a_new_baseline_cannot_share_a_path(cli, tmp_path):
    done = cli("run", *SMALL, "--report=x", "--baseline=./x", "--update-baseline")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])


def test_each_format_replaces_only_its_own_kind_or_an_empty_file(cli, tmp_path):
    formats = ["text", "markdown", "html", "json"]
    cli("run", *SMALL, "--report=r.json")
    for format in formats:
        (tmp_path / format).touch()
        assert cli("report", "r.json", f"--format={format}", "-o", format).returncode == 0
    for format in formats:
        codes = {
            o: cli("report", "r.json", f"--format={format}", "-o", o).returncode for o in formats
        }
        assert codes == {other: 0 if other == format else 2 for other in formats}


def test_the_vectors_alone_do_not_replace_a_whole_copy(cli):
    cli("vendor", "copy")
    assert cli("vendor", "copy", "--vectors-only").returncode == 2
    assert cli("vendor", "copy", "--check").returncode == 0


def test_an_update_keeps_line_ends_and_mode_and_names_match_in_any_case(run, tmp_path):
    path = tmp_path / "b.toml"
    path.write_text(BASELINE, newline="\r\n")
    path.chmod(0o600)
    chosen = ("--impl=mistaken:refuses_empty", "--type=FLOAT", "--baseline=b.toml")
    assert run(*chosen).returncode == run(*chosen, "--update-baseline").returncode == 0
    written = path.read_bytes()
    assert (written.count(b"[[accept]]"), b"FLOAT/empty" in written) == (1, True)
    assert written.count(b"\n") == written.count(b"\r\n")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def rival(tmp_path):
    """An installed plugin that owns some of our short option names."""
    site = tmp_path / "site"
    (site / "rival-1.dist-info").mkdir(parents=True)
    (site / "rival-1.dist-info/METADATA").write_text("Name: rival\nVersion: 1\n")
    (site / "rival-1.dist-info/entry_points.txt").write_text("[pytest11]\nrival = rival\n")
    (site / "rival.py").write_text(
        "def pytest_addoption(parser):\n"
        "    parser.addoption('--profile', action='store_true')\n"
        "    parser.addoption('--report')\n"
        "    parser.addoption('--target')\n"
    )
    return {"PYTHONPATH": str(site)}


def test_another_plugin_may_own_a_short_option_and_the_free_ones_stay(rival, run, tmp_path):
    assert run(*SMALL, "--profile=quick", variables=rival).verdict.startswith("CONFORMS")
    assert "1 passed" in run_pytest(*SMALL, "--profile", cwd=CHECKOUT, variables=rival).stdout
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser): parser.addoption('--seed')"
    )
    done = run_pytest(
        "--pyargs", "onnx_conformance", *SMALL, "--seed=x", cwd=tmp_path, variables=rival
    )
    assert "1 passed" in done.stdout, done.output


def test_neither_xdist_nor_autoloading_is_needed(run, tmp_path):
    off = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert run(*SMALL, variables=off).verdict.startswith("CONFORMS")
    assert run(*SMALL, "--", "-p", "no:xdist").verdict.startswith("CONFORMS")
    done = run_pytest("--pyargs", "onnx_conformance", "-k", "type_map", cwd=tmp_path, variables=off)
    assert done.verdict.startswith("CONFORMS")


def test_it_runs_below_a_folder_that_cannot_be_listed(tmp_path):
    """Root may list any folder, so as root the test drops the capabilities that allow it."""
    package = tmp_path / "closed/site/onnx_conformance"
    write_all(package, contents())
    (tmp_path / "closed").chmod(0o311)
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    assert call(*drop, "ls", tmp_path / "closed").returncode != 0
    done = call(*drop, *COMMAND, "run", *SMALL, cwd=package.parent)
    (tmp_path / "closed").chmod(0o755)
    assert done.returncode == 0, done.output


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("case_timeout = 30", None),
        ("case-timeout = '2.5'", None),
        ("profile = 'Quick'", None),
        ("Target = 'NATIVE'", None),
        ("case_timeout = -1", "must be over 0"),
        ("case_timeout = true", "takes a SECONDS"),
        ("profile = 'fast'", "no profile 'fast'"),
        ("stack = 'conda'", "no stack 'conda'"),
        ("strict = 'yes'", "true or false"),
        ("seed = 1.5", "whole number"),
        ("sede = 1", "Did you mean 'seed'"),
        ("python = ''", "is empty"),
    ],
)
def test_settings_are_taken_as_people_type_them_or_refused_by_name(cli, tmp_path, line, complaint):
    cli("vendor", "copy")
    (tmp_path / "copy/conformance.toml").write_text(
        f"type = 'bool'\noperation = 'type_map'\n{line}"
    )
    done = run_pytest("copy", cwd=tmp_path)
    assert done.returncode == (2 if complaint else 0), done.output
    assert (complaint or "1 passed") in done.output
    assert "Traceback" not in done.output


@pytest.mark.parametrize("option", ["python", "impl", "target", "baseline", "with"])
def test_an_empty_value_is_refused(cli, option):
    done = cli("run", f"--{option}=")
    assert (done.returncode, f"--{option} is empty" in done.stderr) == (2, True)


def test_exec_drops_no_target(cli):
    done = cli("exec", "--target=native", "--target=s390x", "--", "python", "-V")
    assert (done.returncode, "one --target" in done.stderr) == (2, True)


def test_a_reader_that_stops_early_is_no_error(cli, tmp_path):
    cli("run", *SMALL, "--report=r.json")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "report", "r.json"], cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_path_outside_ascii_is_vendored_and_rerun(cli, tmp_path):
    folder = "donn\xe9es \u65e5"
    assert cli("vendor", folder, variables={"PYTHONIOENCODING": "cp1252"}).returncode == 0
    done = run_pytest(
        folder, "--conformance-impl=mistaken:swaps", "--conformance-profile=quick", cwd=tmp_path
    )
    command = re.search(r"rerun: .*?pytest (.*)", done.stdout)[1]
    again = call("sh", "-c", f"{shlex.quote(sys.executable)} -m pytest {command}", cwd=tmp_path)
    assert command.isascii()
    assert again.verdict.split(";")[0] == done.verdict.split(";")[0]


def test_large_answers_and_a_flood_of_stderr_are_not_kept(tmp_path):
    """About 40 answers of 32 MiB, each with 8 MiB of stderr."""
    measure = (
        "import resource, subprocess, sys\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, 2**22))\n"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    )
    flood = (
        "run",
        "--impl=mistaken:flooding",
        "--type=FLOAT",
        "--report=r.json",
        "--",
        "-k",
        "golden",
    )
    status, mebibytes = call(
        sys.executable, "-c", measure, *COMMAND, *flood, cwd=tmp_path
    ).stdout.split()
    assert (status, int(mebibytes) < 500) == ("1", True)
    assert '"crashed":0' in Path(tmp_path, "r.json").read_text()


def test_a_librarys_words_are_no_command_to_github(cli, tmp_path):
    chosen = ("--impl=mistaken:commands_the_runner", "--type=FLOAT", "--profile=quick")
    outputs = [
        cli("run", *chosen, "--report=r.json").stdout,
        cli("report", "r.json", "--format=markdown").stdout,
        run_pytest("--pyargs", "onnx_conformance", *chosen, cwd=tmp_path).stdout,
    ]
    for output in outputs:
        assert "error::y" in output
        assert not re.search(r"^\s*::|##\[", output, re.MULTILINE)
