"""Debian's compiler for one guest, with CMake and Ninja, as a folder of plain commands."""

import asyncio
import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import cache, debian, wheels
from .debian import Root
from .jobs import Job
from .pythons import DebianPython, write_script

CMAKE_AND_NINJA = ("cmake==3.31.6", "ninja==1.11.1.4")
COMPILER_FLAGS = ("-pipe", "-w", "-g0")
CACHE_KEY = (CMAKE_AND_NINJA, COMPILER_FLAGS)


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    """Commands that compile for `python`: cc, c++, ar, cmake, ninja, protoc and python3."""

    folder: Path
    python: DebianPython
    pythonpath: str = ""  # a folder that python3 can import from

    @property
    def commands(self) -> Path:
        """The folder of the commands."""
        return self.folder / "bin"

    async def run(self, job: Job, step: str, *command: str | Path) -> None:
        """Run a build step. CFLAGS and the like are left out, as no cache key has them."""
        variables = {
            "PATH": f"{self.commands}:{os.defpath}",
            "LC_ALL": "C.UTF-8",
            "PYTHONPATH": self.pythonpath,
        }
        await job.run(*command, step=step, env=variables)

    async def ninja(self, job: Job, build_folder: Path, *goals: str) -> None:
        """Compile on the cores that this process may use."""
        cores = len(os.sched_getaffinity(0))
        await self.run(job, "compiling", "ninja", "-C", build_folder, f"-j{cores}", *goals)

    async def cmake(
        self, job: Job, cmake_file: Path, build_folder: Path, variables: Mapping[str, str | Path]
    ) -> Path:
        """Build the module `extension` of one of this package's CMake files, and return it."""
        project = build_folder / "project"
        project.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(cmake_file, project / "CMakeLists.txt")
        variables = {
            **variables,
            "CMAKE_SYSTEM_NAME": "Linux",
            "CMAKE_SYSTEM_PROCESSOR": self.python.root.target.machine,
            "CMAKE_CXX_COMPILER": self.commands / "c++",
            "CMAKE_BUILD_TYPE": "Plain",  # no flags but the file's own
        }
        options = [f"-D{name}={value}" for name, value in variables.items()]
        await self.run(
            job, "configuring", "cmake", "-GNinja", "-S", project, "-B", build_folder, *options
        )
        await self.ninja(job, build_folder, "extension")
        return build_folder / "libextension.so"


@dataclass(frozen=True, kw_only=True)
class BuildInputs:
    """What one package is compiled from."""

    toolchain: Toolchain
    source: Path
    packages: Mapping[str, Path]  # the folders that hold the packages it needs, by name


def cmake_key(cmake_file: Path) -> list[str]:
    """Return what a CMake file says, less its comments and layout."""
    tokens = []
    for line in cmake_file.read_text().splitlines():
        code, _, _comment = line.partition("#")
        tokens += code.split()
    return tokens


async def for_python(python: DebianPython) -> Toolchain:
    """Return the toolchain for one of Debian's Pythons."""
    guest = python.root
    # From the guest's own Debian release: a newer compiler would link against a newer glibc.
    package = f"g++-{guest.target.triplet}".replace("_", "-") if guest.emulator else "g++"
    compiler, cmake_and_ninja = await asyncio.gather(
        debian.extract(f"{guest.target.machine} compiler", debian.host(), [package]),
        wheels.cached("CMake and Ninja", python.native, *CMAKE_AND_NINJA),
    )
    title = f"toolchain for {python.name}"
    key = (str(compiler.path), str(cmake_and_ninja), python.cache_key, COMPILER_FLAGS)
    # The scripts are written in a scratch folder, but must name the place where they end up.
    final_folder = cache.locate(title, key)

    async def build(job: Job) -> None:
        # Code generators run natively, but must name modules as the guest does.
        standard_library = guest.path / "usr/lib" / guest.python.name
        guest_sysconfig = next(standard_library.glob("_sysconfigdata__*-*.py"))
        shutil.copyfile(guest_sysconfig, job.folder / "guest_sysconfig.py")
        python.native.make_venv(job.folder / "venv", [final_folder])
        native_python = python.native.venv_executable(final_folder / "venv")

        host = python.native_root
        commands: dict[str, list[str | Path]] = {
            **_compiler_commands(compiler, guest, final_folder),
            "protoc": [*host.launcher, host.path / "usr/bin/protoc"],
            "cmake": [cmake_and_ninja / "cmake/data/bin/cmake"],
            "ninja": [cmake_and_ninja / "bin/ninja"],
            "python3": ["env", "_PYTHON_SYSCONFIGDATA_NAME=guest_sysconfig", native_python],
            "cython": ["python3", "-m", "cython"],
        }
        for name, command in commands.items():
            line = shlex.join(str(argument) for argument in command)
            write_script(job.folder / "bin" / name, f'exec {line} "$@"')

    return Toolchain(folder=await cache.entry(title, key, build), python=python)


def _compiler_commands(
    compiler: Root, guest: Root, toolchain_folder: Path
) -> dict[str, list[str | Path]]:
    """Return how to start each program of GCC and binutils, by its plain name."""
    triplet = guest.target.triplet
    programs = compiler.path / "usr/bin"
    flags = [
        *COMPILER_FLAGS,
        f"-B{toolchain_folder}/bin/",  # so that its subprograms also start through the launcher
        f"--sysroot={compiler.path}",
        f"-I{guest.path}/usr/include/{guest.python.name}",
        f"-idirafter{guest.path}/usr/include",
    ]
    commands: dict[str, list[str | Path]] = {
        "cc": [*compiler.launcher, programs / f"{triplet}-gcc", *flags],
        "c++": [*compiler.launcher, programs / f"{triplet}-g++", *flags],
    }
    for name in ("as", "ld", "ar", "ranlib", "nm", "strip"):
        commands[name] = [*compiler.launcher, programs / f"{triplet}-{name}"]
    for name in ("cc1", "cc1plus", "collect2"):
        subprogram = next(compiler.path.glob(f"usr/lib*/gcc*/{triplet}/*/{name}"))
        commands[name] = [*compiler.launcher, subprogram]
    return commands
