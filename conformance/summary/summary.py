"""The one analysis behind the text, the Markdown and the page."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ..common.grouping import group, unique
from ..errors import one_of
from ..reports.model import Report
from . import passes, studies
from .answer import Answer, answer
from .causes import HEADINGS, Cause, Standing, addressed, by_cause
from .compare import Comparison, Note
from .grids import Grid, columns, grids
from .names import library_of
from .verdict import tally, verdict


@dataclass(frozen=True)
class Summary:
    verdict: str
    tally: str  # the rest of the verdict line
    answer: Answer
    by_address: dict[str, Cause]
    # These three map a heading to its content, and have no empty sections.
    alerts: dict[str, list[str]]
    causes: dict[str, list[Cause]]
    notes: dict[str, list[Note]]
    types: list[str]
    grids: list[Grid]
    comparison: Comparison

    def address_of(self, cause: Cause) -> str:
        return next(address for address, other in self.by_address.items() if other is cause)


def summarise(report: Report, chosen: Collection[str] = ()) -> Summary:
    """With `chosen`, only the causes at those addresses are listed. The verdict is still of all."""
    comparison = Comparison(report)
    # What fails only somewhere is what people came for, so it leads its section.
    causes = sorted(
        by_cause(report.findings, report.strict),
        key=lambda c: (list(Standing).index(c.standing), len({f.target for f in c.findings})),
    )
    by_address = addressed(causes)
    if chosen:
        wanted = [one_of("cause", address, by_address) for address in chosen]
        by_address = {address: by_address[address] for address in wanted}
    idle = [
        f"nothing was judged for {library_of(run)} on {site}"
        for run, site in zip(report.runs, comparison.sites, strict=True)
        if not run.types
    ]
    alerts = {
        "Could not run": unique(report.every_error + idle),
        "Problems": unique(report.problems),
    }
    notes = studies.notes(report.studies) | {
        "Known faults that are gone (their cases now pass)": comparison.gone(),
        "Between versions": comparison.changes(),
        "Open outcomes that differ (the spec allows each)": comparison.differences(),
        "Rewrites, in the cases that passed": passes.rewrites(report.runs, comparison.sites),
        "Answers that could not be judged": passes.not_judged(report.choices),
        "Cases that passed by a rejection": passes.rejections(report.runs),
    }
    lead = answer(causes, comparison)
    return Summary(
        verdict=verdict(report),
        tally=tally(report, causes, list(lead.differences)),
        alerts={heading: items for heading, items in alerts.items() if items},
        answer=lead,
        by_address=by_address,
        causes=group(by_address.values(), lambda cause: HEADINGS[cause.standing]),
        notes={heading: items for heading, items in notes.items() if items},
        types=columns(report),
        grids=grids(report, comparison.sites),
        comparison=comparison,
    )
