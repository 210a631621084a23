"""The formats of `report`, and how to recognise a file that each has written."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..reports import storage
from ..reports.model import Report
from ..summary import text
from ..summary.verdict import VERDICTS
from . import markdown, page, regression_tests

_ENOUGH = 2**16  # bytes at either end of a file


class Format(NamedTuple):
    kind: str
    render: Callable[[Report], str]
    wrote: Callable[[Path], bool]


def _start(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_ENOUGH).decode(errors="replace")


def _ends_with_verdict(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(os.path.getsize(path) - _ENOUGH, 0))
        last_line = file.read().decode(errors="replace").rstrip().rpartition("\n")[2]
    return last_line.partition(": ")[0] in VERDICTS


FORMATS = {
    "text": Format(kind="a text report", render=text.render, wrote=_ends_with_verdict),
    "markdown": Format(
        kind="a Markdown report",
        render=markdown.render,
        wrote=lambda path: _start(path).startswith(markdown.TITLE),
    ),
    "html": Format(
        kind="an HTML report", render=page.render, wrote=lambda path: page.TITLE_END in _start(path)
    ),
    "pytest": Format(
        kind="a file of generated tests",
        render=regression_tests.render,
        wrote=lambda path: _start(path).startswith(regression_tests.TITLE),
    ),
    "json": Format(kind="a JSON report", render=storage.dumps, wrote=storage.is_report),
}
