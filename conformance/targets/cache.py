"""The cache of Debian roots, packages and environments.

An entry is a folder named after a digest of all that went into it. It is made elsewhere and
renamed into place, so an entry that exists is whole.
"""

import asyncio
import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..common import progress
from ..errors import CannotRun
from .jobs import Job

# Part of every key. Raise it when entries change in a way that their keys do not show.
FORMAT = 1

# Only names of this form are ours to list and remove.
_OUR_NAME = re.compile(r"(?P<entry>.+-oc[0-9a-f]{16})(\.log|\.lock|\.part\w+)?")
_MINIMUM_FREE_BYTES = 32 * 1024 * 1024
_SLOW_BUILD_SECONDS = 10
_LONG_WAIT_SECONDS = 2

_locked_by_this_process: set[Path] = set()


class Entry(NamedTuple):
    """What one build left in the cache. The size, in bytes, includes its log."""

    name: str
    size: int
    path: Path


def root() -> Path:
    """Return the cache folder, which need not exist yet."""
    chosen = os.environ.get("ONNX_CONFORMANCE_CACHE")
    if chosen:
        return Path(chosen).expanduser().absolute()
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    user_caches = os.environ.get(variable) or Path.home() / ".cache"
    return Path(user_caches).absolute() / "onnx-conformance"


def entries() -> list[Entry]:
    """List the entries by name, and what failed builds left."""
    return [
        Entry(name=name, size=sum(_size(path) for path in paths), path=paths[0])
        for name, paths in _paths_by_entry().items()
    ]


def clear() -> None:
    """Remove all that we made and nothing else, waiting for builds in progress."""

    async def remove(path: Path) -> None:
        async with _locked(path):
            if path.exists():
                # Renamed first, so that an interruption does not leave half an entry.
                path.rename(_new_scratch(path) / "entry")
            _remove_scratch(path)
        for suffix in (".log", ".lock"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)

    try:
        for name in _paths_by_entry():
            asyncio.run(remove(root() / name))
    except OSError as error:
        raise CannotRun(f"Could not clear the cache: {error}") from error


def locate(title: str, key: object) -> Path:
    """Return the place of an entry. `key` is plain data, with a stable `repr`."""
    digest = hashlib.sha256(repr((FORMAT, title, key)).encode()).hexdigest()
    label = re.sub(r"[^A-Za-z0-9_.]+", "-", title)
    return root() / f"{label}-oc{digest[:16]}"


async def entry(title: str, key: object, build: Callable[[Job], Awaitable[None]]) -> Path:
    """Return an entry's folder, first having `build` fill it if it is missing."""
    path = locate(title, key)
    if os.path.isdir(path):
        return path
    async with working_on(path, title) as job:
        if path.is_dir():  # another run made it while we waited
            return path
        progress.say(f"preparing {title}")
        job.log.write_bytes(b"")
        start = time.monotonic()
        await build(job)
        require_space(job)
        job.folder.rename(path)
        seconds = time.monotonic() - start
        if seconds > _SLOW_BUILD_SECONDS:
            progress.say(f"finished {title} in {seconds:.0f} s")
    return path


@asynccontextmanager
async def working_on(path: Path, title: str) -> AsyncIterator[Job]:
    """Hold an entry's lock and a scratch folder, and turn file errors into `CannotRun`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        async with _locked(path):
            _remove_scratch(path)  # of a build that was killed
            scratch = _new_scratch(path)
            job = Job(
                title=title, folder=scratch / "entry", scratch=scratch, log=Path(f"{path}.log")
            )
            try:
                job.folder.mkdir()
                yield job
            except CannotRun:
                require_space(job)  # the likelier cause, whatever the tool made of it
                raise
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise CannotRun(f"Could not prepare {title}: {error}\n{_space_remedy()}") from error


def require_space(job: Job) -> None:
    """Refuse what was made on a full disk, since not every tool notices a short write."""
    if shutil.disk_usage(job.scratch).free < _MINIMUM_FREE_BYTES:
        raise CannotRun(job.explain("the disk is full.", _space_remedy()))


def _space_remedy() -> str:
    return f"Make room in {root()}, or set ONNX_CONFORMANCE_CACHE to another writable folder."


@asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    import filelock  # a warm run takes no lock, and need not pay for the import

    lock = filelock.FileLock(f"{path}.lock")
    start = time.monotonic()
    announced = False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0)  # polled, so that this run's other builds go on
        except filelock.Timeout:
            long_wait = time.monotonic() - start > _LONG_WAIT_SECONDS
            if long_wait and not announced and path not in _locked_by_this_process:
                progress.say(f"waiting for another run to finish {path.name}")
                announced = True
            await asyncio.sleep(0.1)
    _locked_by_this_process.add(path)
    try:
        yield
    finally:
        _locked_by_this_process.discard(path)
        lock.release()


def _new_scratch(path: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"{path.name}.part", dir=path.parent))


def _remove_scratch(path: Path) -> None:
    for scratch in path.parent.glob(f"{path.name}.part*"):
        shutil.rmtree(scratch, ignore_errors=True)


def _paths_by_entry() -> dict[str, list[Path]]:
    """Group our folders, logs and locks by the name of their entry."""
    paths: dict[str, list[Path]] = {}
    for path in sorted(root().glob("*")):
        match = _OUR_NAME.fullmatch(path.name)
        if match:
            paths.setdefault(match["entry"], []).append(path)
    return paths


def _size(path: Path) -> int:
    files = [path] if path.is_file() else []
    for folder, _, names in os.walk(path):
        files += [Path(folder, name) for name in names]
    size = 0
    for file in files:
        with suppress(FileNotFoundError):  # a build may be at work
            size += file.lstat().st_size
    return size
