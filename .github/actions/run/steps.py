"""The action's two steps. To try them anywhere:

INPUTS='{"target": "s390x"}' python .github/actions/run/steps.py install run
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
WORK = Path(os.environ.get("RUNNER_TEMP") or tempfile.gettempdir(), "onnx-conformance")
PYTHON = str(WORK / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python")
CACHE = os.environ.setdefault("ONNX_CONFORMANCE_CACHE", str(WORK / "cache"))
INPUTS = json.loads(os.environ["INPUTS"])
TARGETS = INPUTS["target"].split()
ARGUMENTS = shlex.split(INPUTS.get("arguments", ""))
NEED_DEBIAN = ("--target", "--stack", "--with")


def append(variable: str, text: str) -> None:
    with open(os.environ.get(variable, os.devnull), "a", encoding="utf-8") as file:
        print(text, file=file)


def install() -> int:
    venv.create(WORK / "venv", with_pip=True)
    options = ["--disable-pip-version-check", "--no-warn-script-location"]
    pinned = ["-c", str(SOURCE / "constraints.txt"), f"{SOURCE}[onnx-ir,onnxruntime]"]
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *options, *pinned], check=True)
    has_keys = any(Path("/usr/share/keyrings").glob("debian-archive-keyring.*"))
    needs_debian = TARGETS != ["native"] or any(a.startswith(NEED_DEBIAN) for a in ARGUMENTS)
    if needs_debian and shutil.which("apt-get") and not (shutil.which("mmdebstrap") and has_keys):
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*sudo, "apt-get", "-qq", "-y", "--no-install-recommends"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "mmdebstrap", "debian-archive-keyring"], check=True)
    # The cache checks its own entries, so this key only decides when a new copy is uploaded.
    recipes = [
        *SOURCE.glob("conformance/targets/*.py"),
        *SOURCE.glob("conformance/targets/*.cmake"),
    ]
    deciding = [SOURCE / "constraints.txt", *sorted(recipes)]
    unseeded = [argument for argument in ARGUMENTS if not argument.startswith("--seed=")]
    asked = [TARGETS, INPUTS.get("in-guest"), bool(INPUTS.get("compare")), unseeded]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, deciding)) + repr(asked).encode())
    key = f"onnx-conformance-{platform.system()}-{platform.machine()}-{digest.hexdigest()[:16]}"
    append("GITHUB_OUTPUT", f"cache={CACHE}\nkey={key}")
    return 0


def how_to_install() -> str:
    """For a reader of the job's summary, whose own project does not have the suite."""
    names = ("GITHUB_SERVER_URL", "ACTION_REPOSITORY", "ACTION_REF")
    server, repository, ref = map(os.environ.get, names)
    if not (server and repository and ref):
        return ""
    command = shlex.join(["pip", "install", f"git+{server}/{repository}@{ref}"])
    return f"\nThe rerun commands need the suite:\n\n```sh\n{command}\n```\n"


def run() -> int:
    command = [PYTHON, "-m", "onnx_conformance"]
    report = INPUTS.get("report", "onnx-conformance.json")
    targets = [f"--target={target}" for target in TARGETS]
    if INPUTS.get("compare"):
        own = shlex.split(INPUTS["compare"])
        arguments = ["compare", *targets, f"--report={report}", *ARGUMENTS, "--", *own]
    elif INPUTS.get("in-guest") == "true":
        pytest = ["python", "-m", "pytest", "-q", "-n2", "--pyargs", "onnx_conformance"]
        arguments = ["exec", *targets, *ARGUMENTS, "--", *pytest, f"--report={report}"]
    else:
        arguments = ["run", *targets, f"--report={report}", *ARGUMENTS]
    # So that the commands in the report name no folder of this runner.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(PYTHON), os.environ["PATH"]])
    status = subprocess.call([*command, *arguments])
    if status in (0, 1):
        summary = subprocess.run(
            [*command, "report", report, "--format=markdown"], stdout=subprocess.PIPE, text=True
        )
        append("GITHUB_STEP_SUMMARY", summary.stdout + how_to_install())
        append("GITHUB_OUTPUT", f"built={str(os.path.isdir(CACHE)).lower()}")
    return 0 if status == 1 and INPUTS.get("fail-on-divergence") == "false" else status


if __name__ == "__main__":
    for step in sys.argv[1:]:
        if status := {"install": install, "run": run}[step]():
            sys.exit(status)
