"""Cross-compile NumPy with the Meson that its source carries."""

import shlex
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from ..errors import CannotRun
from . import wheels
from .jobs import Job
from .pythons import write_script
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
# The suite hardly calls these parts, and optimising them takes as long as all the rest.
UNOPTIMISED = (
    "lapack_lite", "umath_linalg", "pocketfft", "numpy/random/", "_tests.", "npysort", "einsum",
    "unique", "string_ufuncs", "stringdtype", "textreading",
)  # fmt: skip
CACHE_KEY = (MESON_OPTIONS, UNOPTIMISED)


async def build(job: Job, inputs: BuildInputs) -> None:
    """Put the `numpy` package in the job's folder."""
    source = inputs.source
    meson_script = source / "vendored-meson/meson/meson.py"
    if not meson_script.exists():
        raise CannotRun(f"Cannot cross-compile {job.title}. Choose NumPy 1.26 or later.")
    cython = await wheels.cached("Cython", inputs.toolchain.python.native, *_cython_needed(source))
    toolchain = replace(inputs.toolchain, pythonpath=str(cython))

    async def meson(step: str, *arguments: str | Path) -> None:
        await toolchain.run(job, step, "python3", meson_script, *arguments)

    cross_file = job.scratch / "cross.ini"
    cross_file.write_text(_cross_file_text(toolchain, job.scratch), "utf-8")
    for name in ("cc", "c++"):
        write_script(job.scratch / name, _compiler_script(toolchain.commands / name))
    build_folder = job.scratch / "build"
    staging = job.scratch / "staging"
    await meson(
        "configuring", "setup", build_folder, source, f"--cross-file={cross_file}", *MESON_OPTIONS
    )
    await toolchain.ninja(job, build_folder)
    await meson(
        "installing",
        "install",
        "-C",
        build_folder,
        "--no-rebuild",
        "--quiet",
        f"--destdir={staging}",
    )
    shutil.move(staging / "site/numpy", job.folder)


def _cython_needed(source: Path) -> list[str]:
    """Return those of NumPy's build requirements that are about Cython."""
    pyproject = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))
    requirements = pyproject["build-system"]["requires"]
    return [text for text in requirements if Requirement(text).name.lower() == "cython"]


def _compiler_script(compiler: Path) -> str:
    """Meson takes options only for a whole project, so this script chooses them for each file."""
    command = shlex.quote(str(compiler))
    patterns = "|".join(f"*{part}*" for part in UNOPTIMISED)
    return f'case "$*" in {patterns}) exec {command} "$@" -O0;; esac\nexec {command} "$@"'


def _cross_file_text(toolchain: Toolchain, compilers: Path) -> str:
    guest = toolchain.python.root
    commands = toolchain.commands
    return f"""\
[properties]
# Meson would otherwise start i386 programs directly, and the host may have no loader for them.
needs_exe_wrapper = true

[binaries]
c = '{compilers}/cc'
cpp = '{compilers}/c++'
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
