"""Which state of an onnx checkout a run tested."""

from __future__ import annotations

import hashlib
import subprocess
from functools import cache
from pathlib import Path

from ..reports.model import Checkout
from ..targets import checkouts


def named_in(requirements: list[str]) -> Path | None:
    return next((path for path in map(checkouts.find, requirements) if path), None)


@cache
def describe(folder: Path) -> Checkout:
    if not folder.is_dir():  # it is on the machine behind --python
        return Checkout(commit=None, edits="unknown")
    sources = checkouts.read(folder)
    digest = hashlib.sha256()
    for name, content in sources.items():
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    contents = digest.hexdigest()[:8]
    # An unpacked archive may lie within some other project's repository.
    commit = _git(folder, "rev-parse", "HEAD") if (folder / ".git").exists() else None
    # Unlike `git diff`, this does not write to the index.
    status = _git(folder, "status", "-z", "--porcelain", "--untracked-files=all", "--no-renames")
    if commit is None or status is None:
        return Checkout(commit=None, edits=contents)
    states = {line[3:]: line[:2] for line in status.split("\0") if line}
    # A file that git does not track is an edit only if it is one that gets built.
    edited = any(
        state != "??" or ("/" in name and name in sources) for name, state in states.items()
    )
    return Checkout(commit=commit.strip(), edits=contents if edited else None)


def version_of(checkout: Checkout, stated: str) -> str:
    """With a local part, so that nothing takes it for the release that VERSION_NUMBER names."""
    parts = [part for part in ((checkout.commit or "")[:10], checkout.edits) if part]
    return f"{stated.partition('+')[0]}+checkout.{'.'.join(parts)}"


def _git(folder: Path, *arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace")
