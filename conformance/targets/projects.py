"""A user's pure-Python working tree, uncommitted edits included. The tree is only read."""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..errors import CannotRun, one_of
from . import cache, checkouts
from .jobs import Job
from .wheels import OWN_PLACE, pip_variables

_NOT_SOURCE = ("build", "dist", "node_modules")
_EXTRAS = re.compile(r"(?P<path>.+)\[(?P<extras>[\w., -]+)\]")  # as in ./project[test]


@dataclass(frozen=True)
class Project:
    name: str  # of its distribution, if it has one
    folder: Path  # to import from
    requirements: list[Requirement]


def find(text: str) -> tuple[Path, list[str]] | None:
    """Return the tree that a `--with` value names, and the extras that it asks for."""
    if tree := checkouts.folder_named(text):
        return tree, []
    match = _EXTRAS.fullmatch(text)
    if not match or checkouts.find(match["path"]):
        return None
    tree = checkouts.folder_named(match["path"])
    return (tree, match["extras"].replace(",", " ").split()) if tree else None


async def provide(tree: Path, extras: Sequence[str]) -> Project:
    """A tree that declares a package is built with this Python. Any other is imported as it is."""
    if not _declares_a_package(tree):
        if extras:
            raise CannotRun(f"--with {tree}: it declares no package, and so has no extras.")
        if not any(tree.rglob("*.py")):
            raise CannotRun(
                f"--with {tree}: this is not an onnx checkout, and has no Python files."
            )
        return Project("", tree / "src" if (tree / "src").is_dir() else tree, [])
    sources = _sources(tree)

    async def build(job: Job) -> None:
        copy = _linked_surroundings(tree, job.scratch / "copy")  # a build writes beside its sources
        for path in sources:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree / path, copy / path)
        options = ["--no-deps", "--no-compile", "--no-input", f"--target={job.folder}"]
        variables = pip_variables() | {"GIT_OPTIONAL_LOCKS": "0"}
        pip = [sys.executable, "-m", "pip", "install"]
        await job.run(*pip, *OWN_PLACE, *options, copy, step="running pip", env=variables)
        [built] = metadata.distributions(path=[str(job.folder)])
        if "-none-any" not in (built.read_text("WHEEL") or ""):
            raise CannotRun(f"--with {tree}: it has compiled code, and only onnx's is cross-built.")

    states = [(path.as_posix(), (tree / path).stat()) for path in sources]
    key = str(tree), [(name, state.st_size, state.st_mtime_ns) for name, state in states]
    folder = await cache.entry(f"project {tree.name}", key, build)
    [project] = metadata.distributions(path=[str(folder)])
    return Project(canonicalize_name(project.name), folder, _requirements(tree, project, extras))


def _declares_a_package(tree: Path) -> bool:
    """Many a pyproject.toml only has settings for tools."""
    file = tree / "pyproject.toml"
    if (tree / "setup.py").is_file():
        return True
    if not file.is_file():
        return False
    try:
        tables = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise CannotRun(f"Cannot read {file}: {error}") from error
    return "project" in tables or "build-system" in tables


def _linked_surroundings(tree: Path, scratch: Path) -> Path:
    """Return an empty folder that lies among links to the rest of the tree's repository.

    A build may take its version from git, or its README from a folder above.
    """
    top = next((folder for folder in (tree, *tree.parents) if (folder / ".git").exists()), tree)
    real, copy = top, scratch / top.name
    copy.mkdir(parents=True)
    if (top / ".git").exists():
        (copy / ".git").symlink_to(top / ".git")
    for step in tree.relative_to(top).parts:
        for entry in real.iterdir():
            if entry.name not in (step, ".git"):
                (copy / entry.name).symlink_to(entry)
        real, copy = real / step, copy / step
        copy.mkdir()
    return copy


def _requirements(
    tree: Path, project: metadata.Distribution, extras: Sequence[str]
) -> list[Requirement]:
    offered = [canonicalize_name(name) for name in project.metadata.get_all("Provides-Extra", [])]
    chosen = [one_of(f"extra of {tree.name}", canonicalize_name(name), offered) for name in extras]
    needed, wanted = [], ["", *chosen]
    for extra in wanted:  # which grows, since one extra may name others of the project
        for requirement in map(Requirement, project.requires or []):
            if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
                continue
            requirement.name = canonicalize_name(requirement.name)
            requirement.marker = None  # it holds, and pip would know of no extra
            if requirement.name == canonicalize_name(project.name):
                wanted += sorted(requirement.extras - set(wanted))
            else:
                needed.append(requirement)
    return needed


def _sources(tree: Path) -> list[Path]:
    """Without what is hidden, built, or part of a virtual environment."""
    found = []
    for folder, subfolders, names in os.walk(tree):
        at_top = Path(folder) == tree
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not (name.startswith(".") or name.endswith(".egg-info") or name == "__pycache__")
            and not (at_top and name in _NOT_SOURCE)
            and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        files = [Path(folder, name) for name in sorted(names) if name != ".git"]
        found += [path.relative_to(tree) for path in files if path.is_file()]
    return found
