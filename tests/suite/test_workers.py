"""A worker that dies, hangs, prints or cannot start."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from running import IMPLEMENTATIONS

from onnx_conformance.runner.workers import CRASHES_IN_A_ROW

GOLDEN = ("--type=INT8", "--", "-k", "golden")


def alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.1)
    return False


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("killed", "killed by SIGKILL"),
        ("segfault", "killed by SIGSEGV"),
        ("exits", "exit status 3"),
        ("hangs", "timed out after 4 s"),
    ],
)
def test_one_case_crashes_and_the_rest_go_on(run, name, cause):
    healthy = run("--impl=wrong:adapter_noisy", *GOLDEN).report["runs"][0]["counts"]
    done = run(f"--impl=wrong:adapter_{name}", "--case-timeout=4", *GOLDEN)
    [finding] = done.report["findings"]
    assert (done.returncode, finding["case"], finding["outcome"]) == (1, "INT8/scalar", "crashed")
    assert finding["detail"].startswith(f"{cause}\nlast words")
    assert done.report["runs"][0]["counts"] == healthy | {"pass": healthy["pass"] - 1, "crashed": 1}


def test_printing_does_no_harm(run):
    done = run("--impl=wrong:adapter_noisy", *GOLDEN)
    assert (done.returncode, done.report["findings"]) == (0, [])


def test_a_library_that_always_crashes_is_not_restarted_for_ever(run):
    healthy = run("--impl=wrong:adapter_noisy", *GOLDEN)
    done = run("--impl=wrong:adapter_always_aborts", *GOLDEN)
    assert (done.returncode, done.count("crashed")) == (2, CRASHES_IN_A_ROW)
    assert done.count("crashed", "untried") == healthy.count() > CRASHES_IN_A_ROW


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--impl=nowhere:adapter", "No module named 'nowhere'"),
        ("--impl=wrong:adapter_broken_bridge", "the bridge to arrays is broken"),
        ("--impl=wrong:adapter_typo", "declares 'fromarray'"),
        ("--python=no-such-python", "no-such-python"),
    ],
)
def test_a_worker_that_cannot_start_is_exit_2_with_the_cause(run, option, cause, processes):
    done = run(option, "--", processes)
    assert done.returncode == 2
    assert cause in done.output


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
def test_ctrl_c_leaves_no_process_behind(tmp_path, processes):
    command = [
        sys.executable,
        "-m",
        "onnx_conformance",
        "run",
        "--impl=wrong:adapter_hangs",
        "--case-timeout=900",
        *GOLDEN,
        processes,
    ]
    variables = os.environ | {"PYTHONPATH": str(IMPLEMENTATIONS)}
    pid_file = tmp_path / "worker.pid"
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=variables,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert wait_for(lambda: pid_file.exists() and pid_file.read_text())
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 2
    assert wait_for(lambda: not alive(pid_file.read_text()))


def test_an_interpreter_behind_a_shell_needs_nothing_of_ours(run, tmp_path):
    """Like ssh, the wrapper joins its arguments into one shell line."""
    bare = tmp_path / "site"
    bare.mkdir()
    packages = Path(pytest.__file__).parent.parent
    for name in ("numpy", "numpy.libs", "onnx", "google", "ml_dtypes", "typing_extensions.py"):
        (bare / name).symlink_to(packages / name)
    for found in packages.glob("onnx-*.dist-info"):
        (bare / found.name).symlink_to(found)
    wrapper = shlex.join(
        ["sh", "-c", 'cd / && exec sh -c "$*"', "-", f"PYTHONPATH={bare}", sys.executable, "-S"]
    )
    done = run("--python", wrapper, "--operation=from_array", *GOLDEN)
    assert (done.returncode, done.report["runs"][0]["types"]) == (0, ["INT8"]), done.stdout
