"""The report as GitHub-flavoured Markdown, small enough for a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..common.wording import ascii_command, count, for_console, lines, some, visible
from ..reports.model import Report
from ..summary.causes import Cause, extent
from ..summary.summary import Summary, summarise
from ..summary.text import LONGEST_SCRIPT, evidence, grid_lines

TITLE = "## ONNX conformance: "
# GitHub drops a job summary of more than 1 MiB. This leaves room for CRLF and for other text.
MAX_CHARACTERS = 500_000
_MARKUP = re.compile(
    r"""[\\`*\[\]<>&|~$#@]
    | ^[-+]                       # a bullet
    | (?<![^\W_])_ | _(?![^\W_])  # emphasis, at the edge of a word
    | :(?=\S) | (?<=www)\.        # an emoji, or a link that needs no brackets
    """,
    re.VERBOSE,
)


def render(report: Report) -> str:
    kept, room, omitted = [], MAX_CHARACTERS, 0
    for block in map(for_console, _blocks(summarise(report))):
        room -= len(block) + 2
        if room >= 0:
            kept.append(block)
        else:
            omitted += 1
    if omitted:
        kept.append(f"**{count(omitted, 'more section')} left out.** The HTML report has them all.")
    return "\n\n".join(kept) + "\n"


def _blocks(summary: Summary) -> Iterator[str]:
    """Whole Markdown blocks, the most important first."""
    yield f"{TITLE}{summary.verdict}\n\n{_plain(summary.tally)}"
    for heading, differences in summary.answer.differences.items():
        items = [f"{each.cause.title} ({extent(each.findings)})" for each in differences]
        yield f"### {_plain(heading)}\n\n{_bullets(items)}"
    yield from map(_plain, summary.answer.remarks)
    for heading, alerts in summary.alerts.items():
        yield f"### {heading}"
        yield from (_fence(lines(alert)) for alert in alerts)
    for heading, causes in summary.causes.items():
        yield f"### {heading}"
        yield from (_cause(cause, summary) for cause in causes)
    for heading, notes in summary.notes.items():
        yield f"### {_plain(heading)}"
        for note in notes:
            command = _fence(lines(note.command, LONGEST_SCRIPT), "sh")
            yield f"#### {_plain(note.heading)}\n\n{_bullets(note.items)}\n\n{command}".rstrip()
    if grids := grid_lines(summary):
        yield f"### Types by operations\n\n{_fence(grids)}"


def _cause(cause: Cause, summary: Summary) -> str:
    example = cause.example
    reach = summary.comparison.reach(cause.findings)
    facts = [f"{where}: {extent(findings)}" for where, findings in reach.items()]
    if cause.reasons:
        facts.append(f"reason: {some(cause.reasons, 'reason')}")
    where = summary.comparison.where(example)
    parts = [
        f"#### {_plain(cause.title)}",
        _bullets(facts),
        _fence([*lines(f"{example.operation} | {example.case} | {where}"), *evidence(example)]),
        "<details><summary>Rerun and reproduce</summary>",
        _fence(lines(ascii_command(example.rerun)), "sh"),
        _fence(lines(example.reproduce, LONGEST_SCRIPT), "python"),
        "</details>",
    ]
    return "\n\n".join(part for part in parts if part)


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {_plain(item)}" for item in items)


def _plain(text: str) -> str:
    """Text that opens no markup, link, emoji or mention. A word's inner "_" is harmless."""
    line = for_console(" ".join(lines(text))).strip()
    escaped = _MARKUP.sub(r"\\\g<0>", line)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # or it would start a numbered list


def _fence(block: list[str], language: str = "text") -> str:
    """A code block, with a fence longer than any run of backticks inside it."""
    body = "\n".join(map(visible, block))
    longest = max(map(len, re.findall("`+", body)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{body}\n{fence}" if block else ""
