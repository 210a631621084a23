"""Debian packages extracted into a folder, and how to run their programs from there."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import CannotRun
from . import cache
from .jobs import CommandFailed, Job
from .table import HOSTS, Target

# Enough to run Python, and to compile and load onnx's extension.
BASE = ("python3", "libpython3-dev", "libprotobuf-dev", "libstdc++6")

_REMEDY = (
    "Check the network, that debian-archive-keyring is installed, and that this Debian release "
    "has these packages. ONNX_CONFORMANCE_DEBIAN_RELEASE and ONNX_CONFORMANCE_DEBIAN_MIRROR "
    "choose another release or mirror, and --python takes an interpreter of your own."
)


@dataclass(frozen=True)
class Root:
    """A folder of extracted packages."""

    path: Path
    target: Target
    emulator: tuple[str, ...] = ()

    @property
    def libraries(self) -> Path:
        """The folder of this architecture's libraries."""
        return self.path / "usr/lib" / self.target.multiarch

    @property
    def python(self) -> Path:
        """The interpreter, under its versioned name, such as `python3.11`."""
        return self.path / "usr/bin" / (self.path / "usr/bin/python3").readlink().name

    @property
    def loader(self) -> tuple[str, ...]:
        """The words to put before a program of this root.

        Its own loader, told where to look, makes it independent of the host's glibc. Nothing is
        exported, so the host programs that it starts are not disturbed either.
        """
        usr = self.libraries
        folders = [self.path / "lib" / usr.name, usr, usr / "blas", usr / "lapack", usr.parent]
        loader = next(file for folder in folders for file in folder.glob("ld*.so.[0-9]"))
        search = ":".join(str(folder) for folder in folders if folder.is_dir())
        return (*self.emulator, str(loader), "--inhibit-cache", "--library-path", search)


def release() -> str:
    """Return the Debian release in use."""
    return os.environ.get("ONNX_CONFORMANCE_DEBIAN_RELEASE") or "bookworm"


def host() -> Target:
    """Return this machine's architecture, if it can host Debian's roots."""
    if sys.platform != "linux" or platform.machine() not in HOSTS:
        raise CannotRun(
            f"Other targets, checkouts and --stack debian need Linux on {' or '.join(HOSTS)}. "
            "Here, use --python to name an interpreter that you already have."
        )
    return HOSTS[platform.machine()]


async def tools() -> Root:
    """Return the host's root: QEMU, protoc, and the guests' Python at native speed."""
    return await extract("tools", host(), (*BASE, "protobuf-compiler", "qemu-user-static"))


async def extract(purpose: str, target: Target, packages: Sequence[str]) -> Root:
    """Return a root with these packages and their dependencies. No package's script is run."""
    mirror = os.environ.get("ONNX_CONFORMANCE_DEBIAN_MIRROR", "")
    if special := re.search(r"""[:;$"'\\]""", str(cache.root())):
        raise CannotRun(
            f"The build tools cannot handle the {special[0]} in {cache.root()}. "
            "Set ONNX_CONFORMANCE_CACHE to another folder."
        )

    async def build(job: Job) -> None:
        if not shutil.which("mmdebstrap"):
            raise CannotRun("mmdebstrap is missing. Install it: sudo apt-get install mmdebstrap")
        settings = job.scratch / "apt.conf"
        settings.write_text(apt_settings())
        await job.run(
            "mmdebstrap",
            "--verbose",
            "--mode=chrootless",
            "--variant=extract",
            "--skip=check/chrootless",  # that check is about package scripts run as root
            f"--aptopt={settings}",
            f"--architectures={target.debian}",
            f"--include={','.join(packages)}",
            release(),
            job.folder,
            *filter(None, [mirror]),
            remedy=_REMEDY,
        )
        for unwanted in ("dev", "etc/apt", "usr/share/doc"):  # apt's settings may hold passwords
            shutil.rmtree(job.folder / unwanted, ignore_errors=True)
        _confine_links(job.folder)
        root = Root(job.folder, target)
        if "python3" in packages:
            native = root if target == host() else await tools()
            await compile_bytecode(job, (*native.loader, native.python), *_python_folders(root))

    title = f"Debian {release()} {purpose} for {target.debian}"
    return Root(await cache.entry(title, (tuple(packages), mirror), build), target)


def apt_settings() -> str:
    """Return the user's proxies, certificates and logins, which mmdebstrap does not read."""

    def ask(*words: str) -> str:
        return subprocess.run(["apt-config", *words], capture_output=True, text=True).stdout

    # Which indexes to fetch is the one thing that is about the host's own packages.
    lines = [
        line
        for line in ask("dump", "Acquire").splitlines()
        if not line.startswith(("Acquire::IndexTargets", "Acquire::Languages"))
    ]
    logins = ask("shell", "netrc", "Dir::Etc::netrc/f", "netrcparts", "Dir::Etc::netrcparts/d")
    for assignment in shlex.split(logins):
        name, _, path = assignment.partition("=")
        lines.append(f'Dir::Etc::{name} "{path}";')
    return "\n".join(lines) + "\n"


async def compile_bytecode(job: Job, python: Sequence[str | Path], *folders: Path) -> None:
    """Compile at native speed what a guest would otherwise compile under emulation."""
    with suppress(CommandFailed):  # packages ship templates that are not valid Python
        await job.run(*python, "-I", "-m", "compileall", "-qq", "-x", "/tests?/", *folders)


def _python_folders(root: Root) -> list[Path]:
    return sorted(root.path.glob("usr/lib/python3*"))


def _confine_links(root: Path) -> None:
    """Make absolute links point into the root, not at the host's files."""
    for folder, folders, files in os.walk(root):
        for link in (Path(folder, name) for name in folders + files):
            if link.is_symlink() and (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(os.path.relpath(root / target.relative_to("/"), folder))
