"""Build a maintainer's onnx checkout, uncommitted edits included.

The checkout is only read. Its entry holds a copy, a build folder and the package, and is the
one kind that changes: a stamp, written last, says which state of the checkout it matches.
"""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path

from packaging.requirements import Requirement

from ..common import progress
from ..errors import CannotRun
from . import build_onnx, cache, packages, toolchain, versions
from .pythons import DebianPython

_REQUIRED_FILES = ("VERSION_NUMBER", "CMakeLists.txt", "onnx/cpp2py_export.cc")
_ONLY_IN_ONNX = ("onnx/__init__.py", "onnx/cpp2py_export.cc")
_SOURCE_FOLDERS = ("cmake", "onnx", "tools")
_TEST_DATA = "onnx/backend/test/data"


def folder_named(text: str) -> Path | None:
    """Return the folder that a `--with` value names, or None if it is not a path."""
    path = Path(text).expanduser()
    # As with pip, a bare name is a package even if there is such a folder.
    looks_like_path = text.startswith((".", "~")) or "/" in text or os.sep in text
    return path.resolve() if looks_like_path and os.path.isdir(path) else None


def find(text: str) -> Path | None:
    """Return the onnx checkout that a `--with` value names, if it names one."""
    path = folder_named(text)
    if not (path and any((path / file).is_file() for file in _ONLY_IN_ONNX)):
        return None
    for file in _REQUIRED_FILES:
        if not (path / file).is_file():
            raise CannotRun(f"--with {text}: this is not an onnx checkout, as it has no {file}.")
    return path


def requirements(checkout: Path) -> list[Requirement]:
    """Return what the checkout says that it needs at run time."""
    try:
        lines = _dependency_lines(checkout)
    except (OSError, ValueError) as error:
        raise CannotRun(f"Could not read the dependencies of {checkout}: {error}") from error
    without_comments = [line.partition("#")[0].strip() for line in lines]
    return [versions.parse_requirement(line) for line in without_comments if line]


async def provide(python: DebianPython, checkout: Path) -> Path:
    """Return a folder with the checkout's `onnx` package, as the checkout is now."""
    guest_toolchain = await toolchain.for_python(python)
    title = f"checkout {checkout.name} for {python.name}"
    entry = cache.locate(title, (str(checkout), str(guest_toolchain.folder), build_onnx.CACHE_KEY))
    source = entry / "source"
    site = entry / "site"
    stamp = entry / "stamp"
    async with cache.working_on(entry, title) as job:
        files = read(checkout)
        digest = _digest(files)
        if stamp.exists() and stamp.read_bytes() == digest:
            return site

        progress.say(f"updating {title}")
        stamp.unlink(missing_ok=True)
        job.log.write_bytes(b"")
        sync_folder(source, files)
        built_files = await build_onnx.compile_source(job, guest_toolchain, source, entry / "build")

        package = {name: content for name, content in files.items() if name.startswith("onnx/")}
        for name, file in built_files.items():
            package[name] = file.read_bytes()
        sync_folder(site, package)
        packages.write_metadata(site, "onnx", build_onnx.source_version(source))
        await python.compile_bytecode(job, site)
        cache.require_space(job)
        stamp.write_bytes(digest)
    return site


def read(checkout: Path) -> dict[str, bytes]:
    """Return the files that a build uses, by their path in the checkout."""
    files = {}
    pending = [
        path for path in checkout.iterdir() if path.is_file() or path.name in _SOURCE_FOLDERS
    ]
    while pending:
        path = pending.pop()
        name = path.relative_to(checkout).as_posix()
        hidden = path.name.startswith(".")
        build_product = path.name == "__pycache__" or path.suffix in (".so", ".pyd")
        if hidden or build_product or name == _TEST_DATA:
            continue
        if path.is_dir():
            pending.extend(path.iterdir())
        elif path.is_file():
            files[name] = path.read_bytes()
    return dict(sorted(files.items()))


def sync_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold these files, touching only those that differ, since Ninja goes by time."""
    existing = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    for path in existing:
        name = path.relative_to(folder).as_posix()
        if files.get(name) == path.read_bytes():
            continue
        path.unlink()  # not overwritten: a running guest may have it mapped
        # Bytecode goes by whole seconds and size, and would miss a quick edit.
        shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    for name, content in files.items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _dependency_lines(checkout: Path) -> list[str]:
    pyproject = checkout / "pyproject.toml"
    if pyproject.exists():
        project = tomllib.loads(pyproject.read_text("utf-8")).get("project", {})
        if project.get("dependencies"):
            return list(project["dependencies"])
    return (checkout / "requirements.txt").read_text().splitlines()


def _digest(files: Mapping[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name}\0{len(content)}\0".encode())
        digest.update(content)
    return digest.digest()
