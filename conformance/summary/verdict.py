"""The verdict line: one word for the result, and what was and was not shown."""

from __future__ import annotations

from ..common.grouping import group, unique
from ..common.wording import count, visible
from ..judge.outcomes import NOT_JUDGED, Outcome
from ..operations.table import OPERATIONS
from ..reports.model import Cell, Inputs, Report, Run, judged
from ..reports.studies import Result, Study
from .causes import Cause, Standing, cases_of
from .names import library_of, machine_of

CONFORMS = "CONFORMS"
NO_NEW_FAULTS = "NO NEW FAULTS"
DIVERGES = "DIVERGES"
COULD_NOT_RUN = "COULD NOT RUN"
VERDICTS = (CONFORMS, NO_NEW_FAULTS, DIVERGES, COULD_NOT_RUN)


def verdict(report: Report) -> str:
    if report.exit_code == 2:
        return COULD_NOT_RUN
    if report.exit_code == 1:
        return DIVERGES
    has_reservations = any(study.has_reservations for study in report.studies)
    return NO_NEW_FAULTS if report.findings or has_reservations else CONFORMS


def tally(report: Report, causes: list[Cause], differences: list[str]) -> str:
    """The rest of the line."""
    parts = [visible(_concluded(study)) for study in report.studies]
    if parts and not (report.runs or report.errors):
        return "; ".join(parts)
    if failing := [cause for cause in causes if cause.standing == Standing.FAILING]:
        cases = cases_of(finding for cause in failing for finding in cause.findings)
        parts.append(f"{count(cases, 'failing case')} from {count(len(failing), 'cause')}")
    parts += map(visible, differences)  # again, since a terminal shows the end
    if untried := report.count(Outcome.UNTRIED):
        parts.append(f"incomplete, with {count(untried, 'case')} untried")
    for noun, items in (("error", report.errors), ("problem", report.problems)):
        if items:
            parts.append(count(len(set(items)), noun))
    parts += [_judged(report), _set_aside(report)]
    by_library = group(report.runs, library_of)
    for library, runs in by_library.items():
        whose = f" for {library}" if len(by_library) > 1 else ""
        omissions = _left_out(runs)
        unjudged = (report.runs[each.run] for each in report.choices if NOT_JUDGED in each.answers)
        if any(library_of(run) == library for run in unjudged):
            omissions.append("results that could not be judged")
        if omissions:
            parts.append(f"left out{whose}: {', '.join(omissions)}")
    return "; ".join(parts)


def _concluded(study: Study) -> str:
    sentence = f"{study.subject} {study.conclusion}"
    if study.same is None:
        return sentence
    words = ("right", "wrong") if study.command == "inspect" else ("the same", "different")
    counts = study.counts()
    return (
        f"{sentence}; {counts[Result.SAME]:,} {words[0]}, {counts[Result.DIFFERENT]:,} {words[1]}, "
        f"{counts[Result.NOT_CHECKED]:,} not checked"
    )


def _judged_cells(runs: list[Run]) -> list[Cell]:
    return [cell for run in runs for cell in run.cells if judged(cell.counts)]


def _judged(report: Report) -> str:
    runs = report.runs
    cases = count(sum(judged(run.counts) for run in runs), "case")
    types = count(len({name for run in runs for name in run.types}), "type")
    operations = {cell.operation for cell in _judged_cells(runs)}
    share = f"{len(operations)} of {len(operations | OPERATIONS.keys())} operations"
    targets = unique(f"{machine_of(run, runs)} ({run.byteorder}-endian)" for run in runs)
    return f"{cases} of {types} and {share} judged on {', '.join(targets) or 'no target'}"


def _set_aside(report: Report) -> str:
    known = {finding.fault for finding in report.findings if finding.fault}
    faults = [fault for fault in known if not fault.limit and fault.is_unfixed]
    limits = [fault for fault in known if fault.limit]
    accepted = cases_of(finding for finding in report.findings if finding.accepted is not None)
    rejected = sum(each.cases for run in report.runs for each in run.rejections)
    parts = [
        *([f"{rejected:,} passed by a rejection"] if rejected else []),
        f"{report.count(Outcome.UNSUPPORTED):,} unsupported",
        count(len(faults), "unfixed fault"),
        count(len(limits), "known limit"),
        f"{accepted:,} accepted",
    ]
    if report.gone:
        parts.append(count(len({gone.fault for gone in report.gone}), "known fault") + " gone")
    return ", ".join(parts)


def _left_out(runs: list[Run]) -> list[str]:
    cells, omissions = _judged_cells(runs), []
    if not any(run.byteorder == "big" and run.types for run in runs):
        omissions.append("any big-endian target")
    blind = {id for id, operation in OPERATIONS.items() if not operation.checks_stored_bytes}
    if all(cell.operation in blind for cell in cells):
        omissions.append("stored bytes")
    if not any(cell.inputs == Inputs.GOLDEN for cell in cells):
        omissions.append("golden vectors")
    if not any(cell.inputs == Inputs.GENERATED for cell in cells):
        why = " (Hypothesis is not installed)" if any(r.without_hypothesis for r in runs) else ""
        omissions.append(f"generated input{why}")
    rewrites = [made for run in runs for made in run.rewrites.values()]
    if rewrites and not any(rewrites):
        omissions.append("computed tensors (nothing was folded or fused)")
    if any(cell.partial for cell in cells):
        omissions.append("some rules of those operations")
    return omissions
