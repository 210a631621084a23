"""Resolve and install wheels. pip does both, so the user's settings apply."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from ..errors import CannotRun
from . import cache
from .jobs import CommandFailed, Job, first_error
from .pythons import Python

REMEDY = "Check the names and versions, the network and pip's settings."

# Undo whatever the user's pip settings say about where packages go. Their indexes still apply.
OWN_PLACE = ["--no-user", "--prefix=", "--root=/", "--target="]
_PLACE_VARIABLES = ("PIP_USER", "PIP_PREFIX", "PIP_ROOT", "PIP_TARGET")


def pip_variables() -> dict[str, str]:
    """Options do not reach the pip that installs a build's own requirements."""
    return {name: value for name, value in os.environ.items() if name not in _PLACE_VARIABLES}


class Unsatisfiable(CannotRun):
    """The index answered, and no set of its wheels meets the requirements."""


async def resolve(
    job: Job, python: Python, requirements: Sequence[str], constraints: Sequence[str]
) -> dict[str, str]:
    """Return the versions that pip would install, dependencies included."""
    constraints_file = job.scratch / "constraints.txt"
    constraints_file.write_text("\n".join(constraints))
    report = job.scratch / "report.json"
    options = ["--dry-run", f"--report={report}", f"--constraint={constraints_file.as_uri()}"]
    await _pip_install(job, python, [*options, *requirements])

    pins: dict[str, str] = {}
    for item in json.loads(report.read_bytes())["install"]:
        pins[canonicalize_name(item["metadata"]["name"])] = item["metadata"]["version"]
    return dict(sorted(pins.items()))


async def install(job: Job, python: Python, *arguments: str) -> None:
    """Unpack wheels that suit `python` into the job's folder. The arguments are for pip."""
    options = ["--no-compile", f"--target={job.folder}"]
    options += [f"--platform={platform}" for platform in python.foreign_platforms()]
    await _pip_install(job, python, [*options, *arguments])
    await python.compile_bytecode(job, job.folder)


async def cached(purpose: str, python: Python, *requirements: str) -> Path:
    """Return a cached folder with these packages and their dependencies."""

    async def build(job: Job) -> None:
        await install(job, python, *requirements)

    title = f"{purpose} for {python.name}"
    return await cache.entry(title, (python.cache_key, requirements), build)


async def _pip_install(job: Job, python: Python, arguments: Sequence[str]) -> None:
    # pip evaluates markers for the interpreter that runs it, so that has the guest's version.
    venv = Path(tempfile.mkdtemp(dir=job.scratch))
    python.native.make_venv(venv)
    for settings in Path(sys.prefix).glob("pip.*"):  # pip.conf or pip.ini of the user's venv
        shutil.copy(settings, venv)
    pip = [sys.executable, "-m", "pip", "--python", str(python.native.venv_executable(venv))]
    options = [
        "--only-binary=:all:",
        "--no-input",
        "--disable-pip-version-check",
        "--progress-bar=off",
    ]
    variables = {
        **pip_variables(),
        "PIP_QUIET": "0",  # the output is read on failure
        "PIP_VERBOSE": "0",
        "PYTHONPATH": "",  # what it holds would count as installed
    }
    try:
        await job.run(
            *pip, "install", *OWN_PLACE, *options, *arguments, step="running pip", env=variables
        )
    except CommandFailed as error:
        raise _pip_failure(job, error.output) from error


def _pip_failure(job: Job, output: str) -> CannotRun:
    """Turn pip's output into an error. Nothing else depends on pip's wording.

    pip exits with 1 and writes no report both when requirements conflict and when the network is
    down. Only the first may lead us to other versions, since that choice is cached.
    """
    # pip calls its list of unsuitable versions an error, though it is never the cause.
    lines = [line for line in output.splitlines() if "ERROR: Ignored the following" not in line]
    message = job.explain(first_error("\n".join(lines)) or "pip failed.", REMEDY)
    nothing_suits = "No matching distribution" in output or "ResolutionImpossible" in output
    network_failed = "Retrying" in output or "Could not fetch URL" in output
    if nothing_suits and not network_failed:
        return Unsatisfiable(message)
    return CannotRun(message)
