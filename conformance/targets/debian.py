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
BUILD_PACKAGES = ("python3", "libpython3-dev", "libprotobuf-dev", "libstdc++6")

# What debian-archive-keyring installs, in its older and its newer versions.
_KEYRINGS = [Path(f"/usr/share/keyrings/debian-archive-keyring.{end}") for end in ("gpg", "pgp")]
_REMEDY = (
    "Check the network, and that debian-archive-keyring is installed and up to date. If the mirror "
    "no longer has this release for this architecture, set ONNX_CONFORMANCE_DEBIAN_RELEASE to a "
    "newer one, such as trixie, or ONNX_CONFORMANCE_DEBIAN_MIRROR to Debian's archive of old "
    "releases. --python takes an interpreter of your own."
)


@dataclass(frozen=True)
class Root:
    """A folder of extracted packages."""

    path: Path
    target: Target
    emulator: Path | None = None

    @property
    def libraries(self) -> Path:
        """The folder of this architecture's libraries."""
        return self.path / "usr/lib" / self.target.multiarch

    @property
    def python(self) -> Path:
        """The interpreter, under its versioned name, such as `python3.11`."""
        link = self.path / "usr/bin/python3"
        return link.with_name(link.readlink().name)

    @property
    def launcher(self) -> tuple[str, ...]:
        """The arguments to put before a program of this root.

        Its own loader, told where to look, makes it independent of the host's glibc. Nothing is
        exported, so the host programs that it starts are not disturbed either.
        """
        loader = self.find_library("ld*.so.[0-9]")
        search_path = ":".join(str(folder) for folder in self._library_folders())
        command = (str(loader), "--inhibit-cache", "--library-path", search_path)
        if self.emulator:
            return (str(self.emulator), *command)
        return command

    def find_library(self, pattern: str) -> Path:
        """Return the first library whose file name matches a glob pattern."""
        for folder in self._library_folders():
            for file in folder.glob(pattern):
                return file
        raise CannotRun(f"{self.path} has no {pattern}. Delete that folder to have it made anew.")

    def _library_folders(self) -> list[Path]:
        folders = [
            self.path / "lib" / self.target.multiarch,
            self.libraries,
            self.libraries / "blas",
            self.libraries / "lapack",
            self.path / "usr/lib",
        ]
        return [folder for folder in folders if folder.is_dir()]


def chosen_release() -> str:
    """Return the code name of the Debian release in use."""
    return os.environ.get("ONNX_CONFORMANCE_DEBIAN_RELEASE") or "bookworm"


def chosen_mirror() -> str:
    """Return the user's mirror, or nothing for mmdebstrap's default."""
    return os.environ.get("ONNX_CONFORMANCE_DEBIAN_MIRROR", "")


def host() -> Target:
    """Return this machine's architecture, if it can host Debian's roots."""
    if sys.platform != "linux" or platform.machine() not in HOSTS:
        raise CannotRun(
            f"Other targets, checkouts and --stack debian need Linux on {' or '.join(HOSTS)}. "
            "Here, use --python to name an interpreter that you already have."
        )
    return HOSTS[platform.machine()]


async def host_tools() -> Root:
    """Return the host's root: QEMU, protoc, and the guests' Python at native speed."""
    packages = (*BUILD_PACKAGES, "protobuf-compiler", "qemu-user-static")
    return await extract("tools", host(), packages)


async def emulator(target: Target) -> Path | None:
    """Return the QEMU that runs a target's programs, or None if the host runs them itself."""
    if target == host():
        return None
    tools = await host_tools()
    return tools.path / f"usr/bin/qemu-{target.qemu}-static"


async def extract(purpose: str, target: Target, packages: Sequence[str]) -> Root:
    """Return a root with these packages and their dependencies. No package's script is run."""
    release = chosen_release()

    async def build(job: Job) -> None:
        await run_mmdebstrap(job, release, target, packages)
        if "python3" in packages:
            native = Root(job.folder, target) if target == host() else await host_tools()
            await compile_root_bytecode(job, native)

    title = f"Debian {release} {purpose} for {target.debian}"
    return Root(await cache.entry(title, (tuple(packages), chosen_mirror()), build), target)


async def run_mmdebstrap(
    job: Job, release: str, target: Target, packages: Sequence[str], *, omitted: Sequence[str] = ()
) -> None:
    """Have apt fetch and verify packages, and extract them into the job's folder.

    The `omitted` dependencies are not fetched, nor is anything that only they depend on.
    """
    _require_plain_cache_path()
    if not shutil.which("mmdebstrap"):
        raise CannotRun("mmdebstrap is missing. Install it: sudo apt-get install mmdebstrap")
    settings = apt_settings()
    if omitted:
        status_file = job.scratch / "status"
        status_file.write_text(_status_providing(omitted))
        settings.append(f'Dir::State::status "{status_file}";')
    settings_file = job.scratch / "apt.conf"
    settings_file.write_text("\n".join(settings) + "\n")
    command = [
        "mmdebstrap",
        "--verbose",
        "--mode=chrootless",
        "--variant=extract",
        "--skip=check/chrootless",  # that check is about package scripts run as root
        f"--aptopt={settings_file}",
        f"--architectures={target.debian}",
        f"--include={','.join(packages)}",
        *_keyring_options(),
        release,
        str(job.folder),
    ]
    if chosen_mirror():
        command.append(chosen_mirror())
    await job.run(*command, step="fetching packages", remedy=_REMEDY)
    for unwanted in ("dev", "etc/apt", "usr/share/doc"):  # apt's settings may hold passwords
        shutil.rmtree(job.folder / unwanted, ignore_errors=True)
    _confine_links(job.folder)


async def compile_root_bytecode(job: Job, native: Root) -> None:
    """Compile the modules of the root in the job's folder, with the Python of a native root."""
    folders = sorted(job.folder.glob("usr/lib/python3*"))
    await compile_bytecode(job, [*native.launcher, native.python], folders)


async def compile_bytecode(job: Job, python: Sequence[str | Path], folders: Sequence[Path]) -> None:
    """Compile at native speed what a guest would otherwise compile under emulation."""
    with suppress(CommandFailed):  # packages ship templates that are not valid Python
        command = [*python, "-I", "-m", "compileall", "-qq", "-x", "/tests?/", *folders]
        await job.run(*command, step="compiling bytecode")


def _keyring_options() -> list[str]:
    """Without gpg, mmdebstrap cannot find Debian's keys on a host whose apt does not trust them."""
    return [f"--keyring={path}" for path in _KEYRINGS if path.exists()][:1]


def apt_settings() -> list[str]:
    """Return the user's proxies, certificates and logins, which mmdebstrap does not read."""
    settings = []
    for line in _apt_config("dump", "Acquire").splitlines():
        # Which indexes to fetch is the one thing that is about the host's own packages.
        if not line.startswith(("Acquire::IndexTargets", "Acquire::Languages")):
            settings.append(line)
    logins = _apt_config(
        "shell", "netrc", "Dir::Etc::netrc/f", "netrcparts", "Dir::Etc::netrcparts/d"
    )
    for assignment in shlex.split(logins):
        name, _, path = assignment.partition("=")
        settings.append(f'Dir::Etc::{name} "{path}";')
    return settings


def _apt_config(*arguments: str) -> str:
    return subprocess.run(["apt-config", *arguments], capture_output=True, text=True).stdout


def _require_plain_cache_path() -> None:
    special = re.search(r"""[:;$"'\\]""", str(cache.root()))
    if special:
        raise CannotRun(
            f"The build tools cannot handle the {special[0]} in {cache.root()}. "
            "Set ONNX_CONFORMANCE_CACHE to another folder."
        )


def _status_providing(packages: Sequence[str]) -> str:
    """Return a dpkg status file from which apt concludes that these packages are installed."""
    # With this epoch, each counts as newer than any version that a dependency asks for.
    provides = ", ".join(f"{package} (= 99:0)" for package in packages)
    return (
        "Package: omitted\n"
        "Status: install ok installed\n"
        "Version: 1\n"
        "Architecture: all\n"
        f"Provides: {provides}\n"
    )


def _confine_links(root: Path) -> None:
    """Make absolute links point into the root, not at the host's files."""
    for folder, subfolders, files in os.walk(root):
        for name in subfolders + files:
            link = Path(folder, name)
            if link.is_symlink() and link.readlink().is_absolute():
                destination = root / link.readlink().relative_to("/")
                link.unlink()
                link.symlink_to(os.path.relpath(destination, folder))
