"""Cross-compile NumPy with the Meson that its source carries."""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from ..errors import CannotRun
from . import wheels
from .jobs import Job
from .toolchain import BuildInputs, Toolchain

MESON_OPTIONS = (
    "-Dbuildtype=plain",
    "-Doptimization=1",
    "-Db_ndebug=true",
    "-Dblas=none",
    "-Dlapack=none",
    "-Dallow-noblas=true",
    "-Ddisable-optimization=true",  # no SIMD variants
    "-Dpython.bytecompile=-1",
    "-Dpython.platlibdir=/site",
    "-Dpython.purelibdir=/site",
)
CACHE_KEY = MESON_OPTIONS


async def build(job: Job, inputs: BuildInputs) -> None:
    """Put the `numpy` package in the job's folder."""
    source = inputs.source
    meson_script = source / "vendored-meson/meson/meson.py"
    if not meson_script.exists():
        raise CannotRun(f"Cannot cross-compile {job.title}. Choose NumPy 1.26 or later.")
    cython = await wheels.cached("Cython", inputs.toolchain.python.native, *_cython_needed(source))
    toolchain = replace(inputs.toolchain, pythonpath=str(cython))

    async def meson(*arguments: str | Path) -> None:
        await toolchain.run(job, "python3", meson_script, *arguments)

    cross_file = job.scratch / "cross.ini"
    cross_file.write_text(_cross_file_text(toolchain), "utf-8")
    build_folder = job.scratch / "build"
    staging = job.scratch / "staging"
    await meson("setup", build_folder, source, f"--cross-file={cross_file}", *MESON_OPTIONS)
    await toolchain.ninja(job, build_folder)
    await meson("install", "-C", build_folder, "--no-rebuild", "--quiet", f"--destdir={staging}")
    shutil.move(staging / "site/numpy", job.folder)


def _cython_needed(source: Path) -> list[str]:
    """Return those of NumPy's build requirements that are about Cython."""
    pyproject = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))
    requirements = pyproject["build-system"]["requires"]
    return [text for text in requirements if Requirement(text).name.lower() == "cython"]


def _cross_file_text(toolchain: Toolchain) -> str:
    guest = toolchain.python.root
    commands = toolchain.commands
    return f"""\
[properties]
# Meson would otherwise start i386 programs directly, and the host may have no loader for them.
needs_exe_wrapper = true

[binaries]
c = '{commands}/cc'
cpp = '{commands}/c++'
ar = '{commands}/ar'
strip = '{commands}/strip'
python = '{commands}/python3'
# NumPy runs a program to learn the format of long double.
exe_wrapper = {list(guest.launcher)!r}

[host_machine]
system = 'linux'
cpu_family = '{guest.target.meson}'
cpu = '{guest.target.machine}'
endian = '{guest.target.byteorder}'
"""
