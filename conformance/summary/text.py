"""The report for a terminal. It is ASCII, so no console or pipe can fail to encode it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence

from ..common.grouping import group
from ..common.wording import ascii_command, count, for_console, lines, some, visible
from ..judge.outcomes import Outcome
from ..reports.model import Finding, Report
from .causes import Cause, Standing, by_cause, extent, history
from .excerpts import side_by_side
from .grids import MARKS, Grid, State
from .summary import Summary, summarise

WIDTH = 100


def render(report: Report) -> str:
    """The grids, the causes, and the verdict as the last line, with no newline after it."""
    summary = summarise(report)
    blocks = [grid_lines(summary)]
    for heading, causes in summary.causes.items():
        blocks.append(_heading(heading))
        for cause in causes:
            reach = summary.comparison.reach(cause.findings)
            if cause.standing == Standing.FAILING:
                blocks.append(_paragraph(cause, summary.comparison.where(cause.example), reach))
            else:
                blocks.append(_mention(cause, reach))
    for heading, notes in summary.notes.items():
        blocks.append(_heading(heading))
        blocks += [_wrap(note.heading) + _items(note.items) for note in notes]
    for heading, alerts in summary.alerts.items():
        blocks += [_heading(heading), [line for alert in alerts for line in lines(alert)]]
    return _join([*blocks, [f"{summary.verdict}: {summary.tally}"]])


def describe(findings: Sequence[Finding]) -> str:
    """The failure message of one pytest item: a paragraph for each cause."""
    return _join(
        _paragraph(cause, _origin(cause.example), group(cause.findings, _origin))
        for cause in by_cause(findings, strict=True)
    )


def evidence(finding: Finding) -> list[str]:
    """What went wrong in one case, and the rule that it breaks."""
    block = lines(finding.diagnosis) + lines(finding.detail)
    block += side_by_side(finding.expected, finding.actual)
    block += _wrap(f"rule: {finding.rule}")
    if finding.fault:
        block += _wrap(f"known: {history(finding)}: {finding.fault.cause}")
    return block


def grid_lines(summary: Summary) -> list[str]:
    """The grids under one header, in which each type's name reads downwards."""
    tables = [(grid.title, _fold(grid)) for grid in summary.grids if grid.rows]
    if not tables:
        return []
    margin = max(len(label) for _, rows in tables for label in rows) + 2

    def row(label: str, cells: Iterable[str]) -> str:
        return f"  {label:{margin}}{' '.join(cells)}"

    names = [re.sub(r"^FLOAT(?=\dE)", "F", name)[:12] for name in summary.types]
    height = max(map(len, names))
    block = [row("", letters) for letters in zip(*(n.rjust(height) for n in names), strict=True)]
    for title, rows in tables:
        block += _wrap(title)
        for label, states in rows.items():
            symbols = (MARKS[states[t]].symbol if t in states else " " for t in summary.types)
            block.append(row(label, symbols))
    used = {state for _, rows in tables for states in rows.values() for state in states.values()}
    legend = (f"{mark.symbol} {mark.meaning}" for state, mark in MARKS.items() if state in used)
    return [*block, "", "  " + "   ".join(legend)]


def _fold(grid: Grid) -> dict[str, dict[str, State]]:
    """One row for all operations that pass on every type that the run supports."""
    cells = [cell for states in grid.rows.values() for cell in states.items()]
    supported = {name for name, state in cells if state != Outcome.UNSUPPORTED}
    quiet = [
        operation
        for operation, states in grid.rows.items()
        if {state for name, state in states.items() if name in supported} == {Outcome.PASS}
    ]
    if len(quiet) < 2:
        return grid.rows
    rows = {operation: states for operation, states in grid.rows.items() if operation not in quiet}
    label = count(len(quiet), "other operation") if rows else f"all {len(quiet)} operations"
    rows[label] = {}
    for operation in quiet:
        rows[label] |= grid.rows[operation]
    return rows


def _paragraph(cause: Cause, where: str, reach: dict[str, list[Finding]]) -> list[str]:
    example = cause.example
    body = evidence(example)
    if len(cause.findings) > 1:
        for scope, findings in reach.items():
            body += _wrap(f"{scope}: {extent(findings)}")
    # Never wrapped, so that they can be copied.
    if example.rerun:
        body += lines(f"rerun: {ascii_command(example.rerun)}")
    if example.reproduce:
        body += ["reproduce:", *_indent(lines(example.reproduce))]
    return [f"{example.operation} | {example.type} | {example.case} | {where}", *_indent(body)]


def _mention(cause: Cause, reach: dict[str, list[Finding]]) -> list[str]:
    """A cause that does not fail the run."""
    items = [f"{'; '.join(reach)}: {extent(cause.findings)}"]
    if cause.reasons:
        items.append(f"reason: {some(cause.reasons, 'reason')}")
    return _wrap(f"{cause.name}: {cause.title}") + _items(items)


def _origin(finding: Finding) -> str:
    return f"on {finding.target} ({finding.implementation})"


def _heading(title: str) -> list[str]:
    return [title, "-" * len(title)]


def _items(items: list[str]) -> list[str]:
    return _indent(line for item in items for line in _wrap(item))


def _wrap(text: str) -> list[str]:
    text = " ".join(lines(text))
    return textwrap.wrap(text, WIDTH - 2, subsequent_indent="  ", break_on_hyphens=False)


def _indent(block: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in block]


def _join(blocks: Iterable[list[str]]) -> str:
    paragraphs = ("\n".join(visible(line).rstrip() for line in block) for block in blocks if block)
    return for_console("\n\n".join(paragraphs))
