"""However a command is stopped, it gives no verdict and leaves nothing behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from inspected import WEIGHTS, inspect, save
from running import COMMAND

from onnx_conformance.inspecting import swapping

SLEEPER = """
import os, subprocess, tempfile, time
def sleep(array=None, name=None):
    tempfile.mkdtemp()
    child = subprocess.Popen(["sleep", "120"], start_new_session=True)
    for process in (os.getpid(), child.pid):
        open(f"{os.environ['PROCESSES']}/{process}", "w").close()
    time.sleep(120)
class Adapter:
    name, version, types, operations = "slow", "1", ["FLOAT"], {"from_array": sleep}
"""
SLEEP = ["--", "python", "-c", "import sleeper; sleeper.sleep()"]


def wait_until(condition):
    deadline = time.monotonic() + 900  # the first use builds the guest
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("arguments", "sides"),
    [
        (["run", "--impl=sleeper:Adapter", "--type=FLOAT"], 1),
        (["exec", "--target=native", *SLEEP], 1),
        pytest.param(["compare", "--target=s390x", *SLEEP], 2, marks=pytest.mark.qemu),
    ],
)
def test_sigterm_leaves_no_process_and_no_file(arguments, sides, tmp_path):
    work, temporary, processes = folders = [
        tmp_path / name for name in ("work", "tmp", "processes")
    ]
    for folder in folders:
        folder.mkdir()
    (work / "sleeper.py").write_text(SLEEPER)
    variables = os.environ | {"TMPDIR": str(temporary), "PROCESSES": str(processes)}
    with subprocess.Popen([*COMMAND, *arguments], cwd=work, env=variables) as command:
        wait_until(lambda: len(os.listdir(processes)) == 2 * sides or command.poll() is not None)
        command.send_signal(signal.SIGTERM)
        assert command.wait(60) == 2
    time.sleep(0.5)
    assert [process for process in os.listdir(processes) if is_running(process)] == []
    # What the user's own command makes under `exec` is theirs.
    assert len(os.listdir(temporary)) == (1 if arguments[0] == "exec" else 0)


def terminate(*_):
    signal.raise_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (terminate, "interrupted"),
        (lambda *_: 1 / 0, "a bug of ours"),
        (lambda *_: bytes(2**60), "memory"),
    ],
)
def test_a_repair_that_is_cut_short_is_exit_2_and_leaves_no_copy(
    failure, said, tmp_path, monkeypatch
):
    monkeypatch.setattr(swapping, "_reverse", failure)
    monkeypatch.setattr("onnx_conformance.common.stopping._descendants", list)  # spare pytest's own
    path = save(tmp_path / "bad/m.onnx", WEIGHTS, external=True)
    done = inspect(path, "--repair", tmp_path / "m.onnx")
    assert (done.returncode, said in done.stderr, os.listdir(tmp_path)) == (2, True, ["bad"])
