"""The interpreters that environments are made from, and virtual environments for them."""

import asyncio
import os
import re
import shlex
import sys
import sysconfig
import venv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from . import debian, debian13
from .debian import Root
from .jobs import Job
from .table import Target


class CurrentPython:
    """The interpreter that runs the suite. `DebianPython` describes the members."""

    name = "this Python"
    cache_key = (sys.base_prefix, sys.version, sysconfig.get_platform())
    byteorder = sys.byteorder
    version = Version(sysconfig.get_python_version())
    launcher = None

    @property
    def native(self) -> "CurrentPython":
        return self

    def foreign_platforms(self) -> list[str]:
        return []

    def venv_executable(self, folder: Path) -> Path:
        return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def make_venv(self, folder: Path, package_folders: Sequence[Path] = ()) -> None:
        venv.create(folder, symlinks=os.name != "nt")
        site_packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
        _put_first_on_path(Path(site_packages), package_folders)

    async def compile_bytecode(self, job: Job, folder: Path) -> None:
        await debian.compile_bytecode(job, [sys.executable], [folder])


@dataclass(frozen=True, kw_only=True)
class DebianPython:
    """Debian's Python for some architecture."""

    root: Root
    native_root: Root  # has the same version of Python, for the host's architecture

    @property
    def name(self) -> str:
        """What to call it in messages and in the names of entries."""
        return self.root.target.machine

    @property
    def cache_key(self) -> str:
        """What tells it from other interpreters, wherever the cache is."""
        return self.root.path.name

    @property
    def byteorder(self) -> str:
        """What `sys.byteorder` is in it."""
        return self.root.target.byteorder

    @property
    def version(self) -> Version:
        """The version of the language, such as 3.11."""
        return Version(self.root.python.name.removeprefix("python"))

    @property
    def launcher(self) -> tuple[str, ...]:
        """The arguments to put before the interpreter."""
        return self.root.launcher

    @property
    def native(self) -> "DebianPython":
        """The same version of Python, without emulation."""
        return DebianPython(root=self.native_root, native_root=self.native_root)

    def foreign_platforms(self) -> list[str]:
        """Return the platform tags of its wheels, best first, or none if they are the host's."""
        if not self.root.emulator:
            return []
        libc = self.root.find_library("libc.so.6").read_bytes()
        glibc_minor = max(int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", libc))
        oldest_manylinux = 5
        systems = [f"manylinux_2_{minor}" for minor in range(oldest_manylinux, glibc_minor + 1)]
        systems.reverse()
        systems += ["manylinux2014", "linux"]
        return [f"{system}_{self.root.target.machine}" for system in systems]

    def venv_executable(self, folder: Path) -> Path:
        """Return the interpreter of the virtual environment in `folder`."""
        return folder / "bin/python"

    def make_venv(self, folder: Path, package_folders: Sequence[Path] = ()) -> None:
        """Make a virtual environment that sees these folders of packages and no others."""
        site_packages = folder / "lib" / self.root.python.name / "site-packages"
        site_packages.mkdir(parents=True)
        _put_first_on_path(site_packages, package_folders)
        (folder / "pyvenv.cfg").write_text(
            f"home = {self.root.python.parent}\ninclude-system-site-packages = false\n", "utf-8"
        )
        launcher = shlex.join(self.launcher)
        interpreter = shlex.quote(str(self.root.python))
        # With the script as argv[0], it is sys.executable, and so subprocesses work.
        write_script(
            self.venv_executable(folder),
            f'unset PYTHONHOME\nexec {launcher} --argv0 "$0" {interpreter} "$@"',
        )

    async def compile_bytecode(self, job: Job, folder: Path) -> None:
        """Write the bytecode that this interpreter would for the modules in `folder`."""
        command = [*self.native_root.launcher, str(self.native_root.python)]
        await debian.compile_bytecode(job, command, [folder])


Python = CurrentPython | DebianPython


async def for_building(target: Target) -> DebianPython:
    """Return Debian's bare Python for a target, with the headers to compile packages for it."""
    if target == debian.host():
        tools = await debian.host_tools()
        return DebianPython(root=tools, native_root=tools)
    tools, root = await asyncio.gather(
        debian.host_tools(), debian.extract("Python", target, debian.BUILD_PACKAGES)
    )
    root = replace(root, emulator=await debian.emulator(target))
    return DebianPython(root=root, native_root=tools)


async def with_debian_packages(target: Target, names: Sequence[str]) -> DebianPython:
    """Return Debian's Python for a target, with Debian's builds of these Python packages."""
    packages = ["python3", *(f"python3-{name}" for name in names)]
    if debian13.is_needed(packages):
        extract_native = debian13.extract(debian.host(), packages)
        extract_guest = debian13.extract(target, packages)
    else:
        extract_native = debian.host_tools()
        extract_guest = debian.extract("stack", target, packages)
    native_root, root, emulator = await asyncio.gather(
        extract_native, extract_guest, debian.emulator(target)
    )
    return DebianPython(root=replace(root, emulator=emulator), native_root=native_root)


def write_script(path: Path, body: str) -> None:
    """Write an executable shell script."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", "utf-8")
    path.chmod(0o755)


def _put_first_on_path(site_packages: Path, package_folders: Sequence[Path]) -> None:
    # Plain lines in a .pth file would come after PYTHONPATH.
    paths = [str(folder) for folder in package_folders]
    (site_packages / "packages.pth").write_text(f"import sys; sys.path[:0] = {paths!a}\n")
