"""Cross-compile NumPy with the Meson that its source carries."""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

from ..errors import CannotRun
from . import downloads
from .jobs import Job
from .toolchain import Toolchain

OPTIONS = (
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
KEY = OPTIONS


async def build(job: Job, toolchain: Toolchain, source: Path) -> None:
    """Put the `numpy` package in the job's folder."""
    meson = source / "vendored-meson/meson/meson.py"
    if not meson.exists():
        raise CannotRun(f"Cannot cross-compile {job.title}. Choose NumPy 1.26 or later.")
    needs = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["build-system"]
    wanted = [need for need in needs["requires"] if need.lower().startswith("cython")]
    cython = await downloads.wheels("Cython", toolchain.python.native, *wanted)
    toolchain = replace(toolchain, packages=str(cython))

    cross, folder, staged = job.scratch / "cross.ini", job.scratch / "build", job.scratch / "staged"
    cross.write_text(_cross_file(toolchain), "utf-8")
    await toolchain.run(
        job, "python3", meson, "setup", folder, source, f"--cross-file={cross}", *OPTIONS
    )
    await toolchain.ninja(job, folder)
    options = ("--no-rebuild", "--quiet", f"--destdir={staged}")
    await toolchain.run(job, "python3", meson, "install", "-C", folder, *options)
    shutil.move(staged / "site/numpy", job.folder)


def _cross_file(toolchain: Toolchain) -> str:
    target, commands = toolchain.guest.target, toolchain.folder / "bin"
    programs = {"c": "cc", "cpp": "c++", "ar": "ar", "strip": "strip", "python": "python3"}
    sections: dict[str, dict[str, str | list[str]]] = {
        "binaries": {
            **{role: str(commands / name) for role, name in programs.items()},
            "exe_wrapper": list(toolchain.guest.loader),  # NumPy probes its long double
        },
        "host_machine": {
            "system": "linux",
            "cpu_family": target.meson,
            "cpu": target.machine,
            "endian": target.byteorder,
        },
    }
    # Meson would otherwise start i386 programs directly, and the host may have no loader for them.
    return "[properties]\nneeds_exe_wrapper = true\n" + "".join(
        f"[{section}]\n" + "".join(f"{name} = {value!r}\n" for name, value in values.items())
        for section, values in sections.items()
    )
