"""The report as a pytest file: the reproduction of each cause, as a test."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection

from ..common.wording import for_console, lines
from ..errors import CannotRun
from ..judge.outcomes import Outcome
from ..reports.model import Report
from ..summary.causes import Cause, Standing, history
from ..summary.summary import Summary, summarise

TITLE = '"""Regression tests from onnx-conformance. Each needs only the library that it tests."""'
HANG = 600  # seconds


def render(report: Report, chosen: Collection[str] = ()) -> str:
    """A limit is no fault, and gets a test only if it is chosen."""
    summary = summarise(report, chosen)
    tests = [
        _test(address, cause, summary)
        for address, cause in summary.by_address.items()
        if (chosen or cause.standing != Standing.LIMIT) and _calls_the_library(cause)
    ]
    if not tests:
        raise CannotRun("There is no test to write: no cause has a reproduction in Python.")
    return for_console("\n\n\n".join([TITLE, *tests]))


def _calls_the_library(cause: Cause) -> bool:
    """That of a program in another language only lists its input."""
    script = cause.example.reproduce
    return bool(script) and not re.search(r"(?m)^# Give these to ", script)


def _test(address: str, cause: Cause, summary: Summary) -> str:
    example = cause.example
    about = [
        cause.title,
        f"{example.operation} on {example.case}: {summary.comparison.where(example)}",
        f"Rule: {example.rule}",
        f"Known: {history(example)}" if example.fault else "",
    ]
    comments = [
        line
        for text in about
        for line in textwrap.wrap(" ".join(lines(text)), 94, break_on_hyphens=False)
    ]
    script = example.reproduce
    if example.outcome == Outcome.CRASHED:
        script = _in_a_process_of_its_own(script)
    body = "".join(f"# {line}\n" for line in comments) + script
    return f"def test_{address.replace('-', '_')}():\n{textwrap.indent(body, '    ')}"


def _in_a_process_of_its_own(script: str) -> str:
    """Or the crash would take pytest with it."""
    quoted = "".join(f"    {line!a}\n" for line in script.splitlines(keepends=True))
    return (
        f"import subprocess\nimport sys\n\nscript = (\n{quoted})\n"
        f"subprocess.run([sys.executable, '-'], input=script.encode(), check=True, timeout={HANG})"
    )
