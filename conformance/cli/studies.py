"""What `compare` and `inspect` share: their options, and how each ends."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from ..errors import CannotRun
from ..reports import storage
from ..reports.model import Report
from ..reports.studies import Study
from ..runner.settings import OPTIONS
from ..summary import text
from .console import show


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    for option in OPTIONS:
        if option.name in names:
            parser.add_argument(f"--{option.name}", dest=option.setting, **option.for_argparse)


def conduct(study: Callable[[], Study], path: str | None) -> int:
    """Show the study and save it. No earlier report outlives one that does not finish."""
    if path:
        storage.void(path, "The command did not finish.")
    try:
        report = Report(runs=[], findings=[], choices=[], studies=[study()])
    except CannotRun as error:
        if path:
            storage.void(path, str(error))
        raise
    show(text.render(report))
    if path:
        storage.save(report, path)
    return report.exit_code
