"""The report for a terminal. It is ASCII, so no console or pipe can fail to encode it."""

from __future__ import annotations

import re
import shlex
import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence

from ..common.grouping import group
from ..common.programs import this_program
from ..common.wording import ascii_command, for_console, lines, some, visible
from ..judge.outcomes import Outcome
from ..reports.model import Finding, Report
from .causes import Cause, Standing, by_cause, extent, history
from .compare import Note
from .excerpts import side_by_side
from .grids import MARKS, Grid, State
from .summary import Summary, summarise

WIDTH = 100
LONGEST_SCRIPT = 20_000  # characters
MOST_IN_FULL = 3  # causes that neither fail the run nor differ between targets


def render(report: Report, chosen: Collection[str] = (), saved: Callable[[], str] = str) -> str:
    """The answer first, and the verdict as the last line, with no newline after it.

    `saved` gives the report's files as words of a command, if the reader should be sent there.
    """
    summary = summarise(report, chosen)
    verdict = [f"{summary.verdict}: {summary.tally}"]
    if chosen:
        return _join(
            [*(_in_full(cause, summary) for cause in summary.by_address.values()), verdict]
        )
    blocks = _answer(summary)
    brief = _only_mentioned(summary)
    for heading, causes in summary.causes.items():
        blocks.append(_heading(heading))
        blocks += [(_mention if c in brief else _in_full)(c, summary) for c in causes]
    if brief:
        blocks.append(_how_to_see_more(summary.address_of(brief[0]), saved()))
    for heading, notes in summary.notes.items():
        blocks.append(_heading(heading))
        blocks += map(_note, notes)
    blocks.append(grid_lines(summary))
    for heading, alerts in summary.alerts.items():
        blocks += [_heading(heading), [line for alert in alerts for line in lines(alert)]]
    return _join([*blocks, verdict])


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
    """The grids under one header, without the types that no run offers."""
    tables = [(grid.title, _fold(grid)) for grid in summary.grids if grid.rows]
    cells = [cell for _, rows in tables for states in rows.values() for cell in states.items()]
    offered = {type for type, state in cells if state != Outcome.UNSUPPORTED}
    types = [type for type in summary.types if type in offered]
    if not types:
        return []
    margin = max(len(label) for _, rows in tables for label in rows) + 2
    fits_across = 2 + margin + len(" ".join(types)) <= WIDTH
    widths = [len(type) if fits_across else 1 for type in types]

    def row(label: str, cells: Iterable[str]) -> str:
        return f"  {label:{margin}}{' '.join(map(str.center, cells, widths))}"

    block = [row("", names) for names in ([types] if fits_across else _downwards(types))]
    for title, rows in tables:
        block += _wrap(title)
        for label, states in rows.items():
            block.append(
                row(label, (MARKS[states[t]].symbol if t in states else " " for t in types))
            )
    used = {state for type, state in cells if type in offered}
    legend = (f"{mark.symbol} {mark.meaning}" for state, mark in MARKS.items() if state in used)
    block += ["", "  " + "   ".join(legend)]
    if others := [type for type in summary.types if type not in offered]:
        block += _items([f"not offered: {some(others, 'type')}"])
    return block


def _downwards(types: list[str]) -> list[Sequence[str]]:
    """Rows of letters, in which each name reads downwards."""
    names = [re.sub(r"^FLOAT(?=\dE)", "F", name)[:12] for name in types]
    height = max(map(len, names))
    return list(zip(*(name.rjust(height) for name in names), strict=True))


def _answer(summary: Summary) -> list[list[str]]:
    blocks = []
    for heading, differences in summary.answer.differences.items():
        block = _heading(heading)
        for each in differences:
            words = " ".join(lines(f"{summary.address_of(each.cause)}: {each.cause.title}"))
            block.append("  " + textwrap.shorten(words, WIDTH - 2, placeholder=" ..."))
        blocks.append(block)
    return [*blocks, [line for remark in summary.answer.remarks for line in _wrap(remark)]]


def _only_mentioned(summary: Summary) -> list[Cause]:
    differing = summary.answer.causes
    quiet = [
        cause
        for cause in summary.by_address.values()
        if cause.standing != Standing.FAILING and cause not in differing
    ]
    return quiet if len(quiet) > MOST_IN_FULL else []


def _how_to_see_more(address: str, files: str) -> list[str]:
    if not files:
        return [
            "Each test that fails shows its rule and its reproduction, and so does a saved report."
        ]
    command = f"{ascii_command(shlex.join(this_program()))} report {files} --cause {address}"
    return ["For the rule and the reproduction of any of these:", f"  {command}"]


def _in_full(cause: Cause, summary: Summary) -> list[str]:
    comparison = summary.comparison
    return _paragraph(cause, comparison.where(cause.example), comparison.reach(cause.findings))


def _fold(grid: Grid) -> dict[str, dict[str, State]]:
    """One row for the operations that pass on every supported type, and one for the unsupported."""
    cells = [cell for states in grid.rows.values() for cell in states.items()]
    supported = {name for name, state in cells if state != Outcome.UNSUPPORTED}

    def all_of(outcome: Outcome) -> list[str]:
        return [
            operation
            for operation, states in grid.rows.items()
            if {state for name, state in states.items() if name in supported} <= {outcome}
            and outcome in states.values()
        ]

    rows = dict(grid.rows)
    for outcome, noun in ((Outcome.PASS, "other"), (Outcome.UNSUPPORTED, "unsupported")):
        alike = [operation for operation in all_of(outcome) if operation in rows]
        if len(alike) > 1:
            merged = {name: state for each in alike for name, state in rows.pop(each).items()}
            label = f"{len(alike)} {noun} operations" if rows else f"all {len(alike)} operations"
            rows[label] = merged
    return rows


def _paragraph(cause: Cause, where: str, reach: dict[str, list[Finding]]) -> list[str]:
    example = cause.example
    body = evidence(example)
    if len(cause.findings) > 1:
        for scope, findings in reach.items():
            body += _wrap(f"{scope}: {extent(findings)}")
    if cause.reasons:
        body += _wrap(f"reason: {some(cause.reasons, 'reason')}")
    # Never wrapped, so that they can be copied.
    if example.rerun:
        body += lines(f"rerun: {ascii_command(example.rerun)}")
    if example.reproduce:
        body += ["reproduce:", *_indent(lines(example.reproduce, LONGEST_SCRIPT))]
    return [f"{example.operation} | {example.type} | {example.case} | {where}", *_indent(body)]


def _mention(cause: Cause, summary: Summary) -> list[str]:
    """Without the rule and the reproduction."""
    example = cause.example
    items = [f"{'; '.join(summary.comparison.reach(cause.findings))}: {extent(cause.findings)}"]
    if cause.reasons:
        items.append(f"reason: {some(cause.reasons, 'reason')}")
    detail = " ".join(lines(example.detail, limit=2 * WIDTH)[:1])
    items.append(f"{example.operation} on {example.case}: {example.diagnosis}; {detail}")
    block = _wrap(f"{summary.address_of(cause)}: {cause.title}") + _items(items)
    return block + _indent(side_by_side(example.expected, example.actual))


def _note(note: Note) -> list[str]:
    return _wrap(note.heading) + _items(note.items) + _indent(lines(note.command, LONGEST_SCRIPT))


def _origin(finding: Finding) -> str:
    return f"on {finding.target} ({finding.implementation})"


def _heading(title: str) -> list[str]:
    return [title, "-" * len(visible(title))]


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
