"""The command to run after each finding."""

from __future__ import annotations

import itertools
import os
import shlex
from pathlib import Path
from typing import TypedDict

from ..common.programs import this_program


class Step(TypedDict):
    advice: str
    command: str


def step(advice: str, *arguments: str | Path) -> Step:
    words = [f"./{a}" if isinstance(a, Path) and str(a)[0] == "-" else str(a) for a in arguments]
    return {"advice": advice, "command": shlex.join([*this_program(), *words])}


def replace(path: Path) -> Step:
    return step("download or export the file again, and check the new one:", "inspect", path)


def against_good_copy(advice: str, path: Path) -> Step:
    return step(
        f"{advice}, so compare with a good copy:", "inspect", path, "--against", "GOOD_COPY"
    )


def repair(advice: str, path: Path, *options: str | Path) -> Step:
    """Into a new folder, since a copy has its own data files."""
    folders = (Path(f"repaired-{number}" if number else "repaired") for number in itertools.count())
    out = next(folder for folder in folders if not os.path.lexists(folder)) / path.name
    return step(advice, "inspect", path, *options, "--repair", out)


def swap_all(path: Path) -> Step:
    return repair("no tensor looks little-endian, so swap them all in a copy:", path, "--swap=*")
