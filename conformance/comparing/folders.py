"""Gives each side a copy of the current folder, so that none can disturb another through it."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ..errors import CannotRun
from ..targets import cache

MOST_FILES = 100_000
MOST_BYTES = 4 * 2**30
_TOOL_FOLDERS = (".git", "node_modules")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class CurrentFolder:
    """As it was when it was listed. The folders of tools and environments are linked."""

    def __init__(self) -> None:
        self._here = Path.cwd()
        self._folders = [self._here]
        self._files: list[Path] = []
        self._links: dict[Path, Path] = {}
        size = 0
        for folder in self._folders:
            for entry in os.scandir(folder):
                size += self._add(entry)
                if size > MOST_BYTES or len(self._files) + len(self._folders) > MOST_FILES:
                    raise CannotRun(
                        f"Each side runs in a copy of {self._here}, and that has over "
                        f"{MOST_FILES:,} files or {MOST_BYTES >> 30} GiB. Start in a smaller "
                        "folder, and name large inputs by their absolute paths."
                    )

    def _add(self, entry: os.DirEntry[str]) -> int:
        path = Path(entry.path)
        if entry.is_symlink():
            self._links[path] = path.readlink()
        elif entry.is_dir() and _is_users_folder(path):
            self._folders.append(path)
        elif entry.is_file() and os.access(path, os.R_OK):
            self._files.append(path)
            return entry.stat().st_size
        else:
            self._links[path] = path
        return 0

    def copy_under(self, root: Path) -> Path:
        """The folders above it are there too, with links, so that `../data` is still found."""

        def copied(path: Path) -> Path:
            return root.joinpath(*path.parts[1:])

        for folder in self._folders:
            copied(folder).mkdir(parents=True)
        for parent in self._here.parents:
            with suppress(PermissionError):
                for path in parent.iterdir():
                    if not self._here.is_relative_to(path):
                        copied(path).symlink_to(path)
        for path in self._files:
            with suppress(FileNotFoundError):  # it has gone since
                shutil.copy2(path, copied(path))
        for path, target in self._links.items():
            leads_inside = target != path and target.is_relative_to(self._here)
            copied(path).symlink_to(copied(target) if leads_inside else target)
        return copied(self._here)


def _is_users_folder(path: Path) -> bool:
    if path.name in _TOOL_FOLDERS or path == cache.root() or not os.access(path, os.R_OK | os.X_OK):
        return False
    return not any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
