"""The report as one self-contained HTML page. Its markup is in the `templates` folder."""

from __future__ import annotations

import base64
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from ..common.wording import LIMIT, MOST_NAMED, count, lines
from ..judge.mismatch import Excerpt
from ..reports.model import Report, judged
from ..summary.causes import cases_of, history, operations_of, types_of
from ..summary.grids import MARKS, Grid, state_of
from ..summary.names import library_of
from ..summary.summary import Summary, summarise

FOLDER = Path(__file__).with_name("templates")
TITLE_END = ": ONNX conformance</title>"
LONG_NAME = 28  # characters, which just fit a heading on a phone


def render(report: Report) -> str:
    summary = summarise(report)
    environment = _environment()
    script = (FOLDER / "page.js").read_text("utf-8")
    page = environment.get_template("page.html").render(
        report=report,
        summary=summary,
        style=Markup((FOLDER / "page.css").read_text("utf-8")),
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_data(report, summary, environment),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["text"] = _text
    environment.filters["breakable"] = _breakable
    environment.globals.update(
        MARKS=MARKS,
        MOST_NAMED=MOST_NAMED,
        cases_of=cases_of,
        count=count,
        hex_view=_hex_view,
        history=history,
        judged=judged,
        library_of=library_of,
        operations_of=operations_of,
        tally_of=_tally_of,
        types_of=types_of,
    )
    return environment


def _text(text: str, limit: int = LIMIT) -> str:
    """With control characters as escapes. The templates escape the markup."""
    return "\n".join(lines(text, limit))


def _breakable(text: str) -> Markup:
    """Text that a narrow screen may break after a separator, or within a long name."""
    parts = []
    for part in re.split(r"(?<=[./+:])(?=\w)", _line(text)):
        is_long = re.search(rf"\w{{{LONG_NAME}}}", part)
        parts += re.split(r"(?<=_)|(?<=[a-z])(?=[A-Z])", part) if is_long else [part]
    return Markup("<wbr>").join(parts)


def _line(text: str) -> str:
    return " ".join(lines(text))


@dataclass(frozen=True)
class HexView:
    expected: list[str]
    actual: list[str]
    differs: list[bool]
    only_moved: bool


def _hex_view(expected: Excerpt, actual: Excerpt) -> HexView:
    pairs = list(itertools.zip_longest(expected.hex.split(), actual.hex.split(), fillvalue=""))
    above, below = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return HexView(above, below, [a != b for a, b in pairs], sorted(above) == sorted(below))


def _tally_of(grid: Grid) -> str:
    states = Counter(state for row in grid.rows.values() for state in row.values())
    present = [f"{states[state]} {mark.meaning}" for state, mark in MARKS.items() if states[state]]
    return ", ".join(present) or "none"


def _data(report: Report, summary: Summary, environment: jinja2.Environment) -> dict[str, object]:
    """The findings for page.js, which shows a few at a time. Each string is stored once."""
    strings: dict[str, int] = {}

    def stored(texts: Iterable[str]) -> list[int]:
        return [strings.setdefault(text, len(strings)) for text in texts]

    evidence = vars(environment.get_template("evidence.html").module)["evidence"]
    runs = [
        _line(f"{library_of(run)} on {site}")
        for run, site in zip(report.runs, summary.comparison.sites, strict=True)
    ]
    rows = []
    for number, (address, cause) in enumerate(summary.by_address.items()):
        for finding in cause.findings:
            status = MARKS[state_of(finding, report.strict)].meaning
            # page.js knows the first five by their place. Its search covers all.
            labels = [finding.operation, finding.type, finding.case, finding.patterns[0], status]
            labels += [runs[finding.run], address, cause.statement, history(finding)]
            labels += [finding.diagnosis, finding.detail, finding.rule, finding.accepted or ""]
            labels += [f"{e.hex} {e.values}" for e in (finding.expected, finding.actual) if e]
            markup = str(evidence(finding)).splitlines(keepends=True)  # most lines recur
            rows.append([number, finding.run, stored(map(_line, labels)), stored(markup)])
    return {
        "causes": [
            [address, _line(f"{cause.title} [{cause.standing}]")]
            for address, cause in summary.by_address.items()
        ],
        "grids": [[grid.runs, _line(grid.title)] for grid in summary.grids],
        "runs": runs,
        "strings": list(strings),
        "rows": rows,
    }
