"""Long work says how far it is, and nothing else gets between the user and the summary."""

import asyncio
import os
import pty
import re
import subprocess

import pytest
from running import COMMAND, IMPLEMENTATIONS

from onnx_conformance.common import progress
from onnx_conformance.targets.jobs import Job


def test_a_build_shows_its_step_its_time_and_its_log_in_plain_lines(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(progress, "BETWEEN_LINES", 0.05)
    job = Job(title="onnx", folder=tmp_path, scratch=tmp_path, log=tmp_path / "log")
    asyncio.run(job.run("sh", "-c", "echo '[1/9] a'; echo '[2/9] b'; sleep 1", step="compiling"))
    out, err = capsys.readouterr()
    assert (out, err.count(str(job.log)), "\r" in err) == ("", 1, False)
    assert re.search(r"^onnx-conformance: onnx: compiling, 2 of 9 \[0:\d\d\]$", err, re.MULTILINE)


def test_a_terminal_has_one_line_for_a_run_which_is_gone_at_the_end(tmp_path):
    ours, theirs = pty.openpty()
    variables = os.environ | {"PYTHONPATH": str(IMPLEMENTATIONS), "CI": ""}
    command = [*COMMAND, "run", "--impl=mistaken:slow_and_sound", "--operation=from_array"]
    subprocess.run(command, cwd=tmp_path, env=variables, stdout=subprocess.DEVNULL, stderr=theirs)
    shown = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert re.search(r"\rrunning: \d+ of \d+ tests \[0:\d\d\]\r", shown)
    assert "\n" not in shown
    assert re.search(r"\r +\r$", shown)


@pytest.mark.parametrize("impl", ["sound", "swaps", "skips"])
@pytest.mark.parametrize("more", [[], ["-n2"]], ids=["alone", "xdist"])
def test_the_output_of_a_run_is_its_summary_alone(cli, impl, more):
    done = cli("run", f"--impl=mistaken:{impl}", "--profile=quick", "--report=r.json", "--", *more)
    assert done.stdout == cli("report", "r.json").stdout
    assert [line for line in done.stderr.splitlines() if "running: " not in line] == []


def test_pytests_own_output_can_be_asked_for(cli):
    done = cli("run", "--type=BOOL", "--operation=type_map", "--", "-v")
    assert "[golden-type_map-BOOL] PASSED" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("CONFORMS")
