"""Makes a baseline match a run. What need not change stays as it was typed."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import tomlkit
from tomlkit.items import Array, Table

from ..common import files
from ..common.grouping import group, unique
from ..common.wording import visible
from ..errors import CannotRun
from ..reports.model import Finding, Inputs, Report
from ..summary.causes import by_cause
from .entries import Baseline, Entry, kinds, parse, read
from .staleness import Evidence
from .wildcards import GoldenIds, shortened

# By target and type: the golden cases that an entry covers there, or None for any.
Coverage = dict[tuple[str, str], list[str] | None]

_HEADER = """\
# Faults that onnx-conformance accepts in this project. Give each entry a reason.
# An entry that no longer fails is an error; --update-baseline removes it.
"""
# The start of an entry, from the comments directly above it.
_START = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*(?P<header>\[\[[ \t]*accept[ \t]*\]\])", re.MULTILINE)
# Comments after an entry and a blank line, which are about something else.
_AFTERWORD = re.compile(r"\n[ \t]*\n\s*(#.*\n(?:[ \t]*(?:#.*)?\n)*)\Z")
_LONGEST_LIST = 70  # characters on one line


def update(report: Report, path: Path, golden_ids: GoldenIds) -> Baseline:
    """Narrow each entry to what still fails, and add entries for what else would."""
    original = read(path) if path.exists() else ""
    old = parse(original, path)
    preamble, *sources = _split(original.removesuffix("\n") + "\n" if original else _HEADER)
    if len(sources) != len(old.accept):
        raise CannotRun(f"Cannot update {path}: start each entry with a line [[accept]].")
    evidence, text = Evidence(report, golden_ids), preamble
    for source, entry in zip(sources, old.accept, strict=True):
        text += _narrowed(source, entry, evidence, golden_ids)
    kept = parse(text, path)
    failing = [f for f in map(kept.marked, report.findings) if f.fails(report.strict)]
    for entry in _new_entries(failing, old):
        text = text.rstrip("\n") + "\n\n" + _source(_short(entry, golden_ids))
    if text != original:
        files.write(path, _encoded_like(path, text.rstrip("\n") + "\n"))
    return parse(text, path)


def _encoded_like(path: Path, text: str) -> bytes:
    """With the line ends and the byte-order mark that the file has now."""
    before = path.read_bytes() if path.exists() else b""
    if b"\r\n" in before:
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")


def _split(text: str) -> list[str]:
    """The preamble, then each entry. tomlkit would give an entry's comment to the one before."""
    # A comment that opens the file is about the file.
    cuts = [match.start() or match.start("header") for match in _START.finditer(text)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def _narrowed(source: str, entry: Entry, evidence: Evidence, golden_ids: GoldenIds) -> str:
    """An entry's text for just what still fails, as several entries if its targets now differ."""
    spots = evidence.spots(entry)
    if all(spot.failing in (None, spot.covered) for spot in spots):
        return source
    coverage: Coverage = {}
    for spot in spots:
        if spot.failing is None:
            coverage[spot.target, spot.type] = spot.covered
        elif spot.failing or entry.generated_only:
            coverage[spot.target, spot.type] = spot.failing
    match = _AFTERWORD.search(source)
    afterword = match[1] if match else ""
    parts = (_short(part, golden_ids) for part in _covering(entry, coverage))
    edited = [_edited(source.removesuffix(afterword), part) for part in parts]
    return "".join(text.rstrip("\n") + "\n\n" for text in edited) + afterword


def _covering(entry: Entry, coverage: Coverage) -> Iterator[Entry]:
    """Few copies of an entry that together have just this coverage."""
    shares: dict[tuple[tuple[str, ...], tuple[str, ...] | None], list[str]] = {}
    by_target = group(coverage, lambda spot: (spot[0], coverage[spot] is None))
    for (target, any_case), spots in by_target.items():
        types = tuple(type for _, type in spots)
        cases = tuple(case for spot in spots for case in coverage[spot] or [])
        shares.setdefault((types, None if any_case else cases), []).append(target)
    for (types, listed), targets in shares.items():
        yield replace(
            entry,
            targets=targets,
            types=list(types),
            cases=None if listed is None else list(listed),
        )


def _short(entry: Entry, golden_ids: GoldenIds) -> Entry:
    if not entry.cases:
        return entry
    golden = [case for type in entry.types for case in golden_ids(entry.operation, type)]
    return replace(entry, cases=shortened(entry.cases, golden))


def _edited(source: str, entry: Entry) -> str:
    """The text with this entry's targets, types and cases, and its comments as they were."""
    document = tomlkit.parse(source.rstrip("\n") + "\n")
    table: Table = document["accept"][0]
    for key, keep in (("targets", entry.targets), ("types", entry.types), ("cases", entry.cases)):
        listed, wanted = table.get(key), [name.lower() for name in keep or []]
        if isinstance(listed, Array) and set(wanted) <= {name.lower() for name in listed}:
            for name in [name for name in listed if name.lower() not in wanted]:
                listed.remove(name)
        elif keep is not None:
            table[key] = _array(keep)
    return document.as_string()


def _new_entries(findings: list[Finding], old: Baseline) -> list[Entry]:
    """Few entries that accept these findings, and no other golden case or kind of wrong answer."""
    golden = _entries_for([f for f in findings if f.inputs == Inputs.GOLDEN], old)
    rest = [finding for finding in findings if Baseline(golden).reason(finding) is None]
    entries = golden + _entries_for(rest, old)
    return sorted(entries, key=lambda e: (e.implementation, e.operation, e.pattern, e.targets))


def _entries_for(findings: list[Finding], old: Baseline) -> list[Entry]:
    """The findings are all golden, or all generated."""
    entries: list[Entry] = []
    alike = group(findings, lambda f: (f.implementation, f.operation, kinds(f)[0], old.reason(f)))
    for (implementation, operation, pattern, reason), members in alike.items():
        generated_only = members[0].inputs == Inputs.GENERATED
        coverage: Coverage = {
            spot: [] if generated_only else sorted(unique(finding.case for finding in there))
            for spot, there in sorted(group(members, lambda f: (f.target, f.type)).items())
        }
        title = visible(by_cause(members, strict=True)[0].title)
        entry = Entry(
            implementation=implementation,
            targets=[],
            operation=operation,
            types=[],
            pattern=pattern,
            generated_only=generated_only,
            reason=reason or f"Not reviewed yet: {title}",
        )
        entries += _covering(entry, coverage)
    return entries


def _array(names: list[str]) -> Array:
    return tomlkit.item(names).multiline(len(", ".join(names)) > _LONGEST_LIST)


def _source(entry: Entry) -> str:
    table = vars(entry) | {"types": _array(entry.types), "cases": _array(entry.cases or [])}
    if not entry.generated_only:
        del table["generated_only"]
    return tomlkit.dumps({"accept": [table]})
