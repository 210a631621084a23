"""A user's pure-Python working tree, uncommitted edits included. The tree is only read."""

import os
import shutil
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from ..errors import CannotRun
from . import cache, versions
from .jobs import Job

_NOT_SOURCE = ("build", "dist", "node_modules")
_BUILD_FILES = ("pyproject.toml", "setup.py")


@dataclass(frozen=True)
class Project:
    folder: Path  # to import from
    requirements: list[Requirement]


async def provide(tree: Path) -> Project:
    """A tree with no build file is imported as it is. Any other is built with this Python."""
    if not any((tree / name).is_file() for name in _BUILD_FILES):
        if not any(tree.rglob("*.py")):
            raise CannotRun(
                f"--with {tree}: this is not an onnx checkout, and has no Python files."
            )
        return Project(tree / "src" if (tree / "src").is_dir() else tree, [])
    sources = _sources(tree)

    async def build(job: Job) -> None:
        copy = job.scratch / tree.name  # since a build writes beside the sources
        for path in sources:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree / path, copy / path)
        if (tree / ".git").exists():  # from which some projects take their version
            (copy / ".git").symlink_to(tree / ".git")
        options = ["--no-deps", "--no-compile", "--no-input", "--no-user", f"--target={job.folder}"]
        variables = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
        pip = [sys.executable, "-m", "pip", "install"]
        await job.run(*pip, *options, copy, step="running pip", env=variables)
        [built] = metadata.distributions(path=[str(job.folder)])
        if "-none-any" not in (built.read_text("WHEEL") or ""):
            raise CannotRun(f"--with {tree}: it has compiled code, and only onnx's is cross-built.")

    states = [(path.as_posix(), (tree / path).stat()) for path in sources]
    key = str(tree), [(name, state.st_size, state.st_mtime_ns) for name, state in states]
    folder = await cache.entry(f"project {tree.name}", key, build)
    [project] = metadata.distributions(path=[str(folder)])
    declared = [versions.parse_requirement(line) for line in project.requires or []]
    needed = [each for each in declared if not each.marker or each.marker.evaluate({"extra": ""})]
    return Project(folder, needed)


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
