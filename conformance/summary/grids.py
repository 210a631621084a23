"""The grid of types by operations, for each run."""

from __future__ import annotations

from dataclasses import dataclass

from ..common.grouping import group, unique
from ..judge.outcomes import Outcome
from ..reports.model import Cell, Finding, Report, judged
from .causes import Standing, standing
from .names import library_of

State = Outcome | Standing


@dataclass(frozen=True)
class Mark:
    symbol: str
    meaning: str


# A cell shows the first of these that applies to it.
MARKS: dict[State, Mark] = {
    Outcome.CRASHED: Mark("C", "crashed"),
    Outcome.DIVERGED: Mark("X", "diverged"),
    Outcome.REFUSED: Mark("R", "refused"),
    Outcome.UNTRIED: Mark("?", "untried"),
    Standing.UNFIXED: Mark("k", "known fault"),
    Standing.LIMIT: Mark("l", "known limit"),
    Standing.ACCEPTED: Mark("a", "accepted"),
    Outcome.PASS: Mark(".", "pass"),
    Outcome.UNSUPPORTED: Mark("-", "unsupported"),
}
_RANKS = {state: rank for rank, state in enumerate(MARKS)}


@dataclass(frozen=True)
class Grid:
    title: str
    runs: list[int]  # those with just these results
    rows: dict[str, dict[str, State]]  # by operation, then by type


def state_of(finding: Finding, strict: bool) -> State:
    status = standing(finding, strict)
    return finding.outcome if status == Standing.FAILING else status


def columns(report: Report) -> list[str]:
    """Every type, in the order of the run that judged the most."""
    runs = sorted(report.runs, key=lambda run: -len(run.types))
    named = [name for run in runs for name in run.types]
    named += [cell.type for run in runs for cell in run.cells]
    return unique(named + [finding.type for finding in report.findings])


def grids(report: Report, sites: list[str]) -> list[Grid]:
    """One for each set of runs with the same results, the worst first."""
    states = _states(report)
    alike = group(range(len(states)), lambda run: frozenset(states[run].items()))
    result = []
    for runs in alike.values():
        rows: dict[str, dict[str, State]] = {}
        for (operation, type), state in sorted(states[runs[0]].items()):
            rows.setdefault(operation, {})[type] = state
        title = "; ".join(
            f"{library} on {', '.join(unique(sites[run] for run in members))}"
            for library, members in group(runs, lambda run: library_of(report.runs[run])).items()
        )
        result.append(Grid(title, runs, rows))
    return sorted(result, key=_gravity)


def _gravity(grid: Grid) -> tuple[int, int]:
    """Low for a grid with a grave state, and then for one with many cells that do not pass."""
    ranks = [_RANKS[state] for row in grid.rows.values() for state in row.values()]
    return min(ranks, default=0), -sum(rank < _RANKS[Outcome.PASS] for rank in ranks)


def _states(report: Report) -> list[dict[tuple[str, str], State]]:
    """For each run, the worst state of each operation and type."""
    states: list[dict[tuple[str, str], State]] = [{} for _ in report.runs]

    def mark(run: int, operation: str, type: str, state: State) -> None:
        before = states[run].get((operation, type), state)
        states[run][operation, type] = min(before, state, key=_RANKS.__getitem__)

    for index, run in enumerate(report.runs):
        for cell in run.cells:
            if any(cell.counts.values()):
                mark(index, cell.operation, cell.type, _state_without_findings(cell))
    for finding in report.findings:
        mark(finding.run, finding.operation, finding.type, state_of(finding, report.strict))
    return states


def _state_without_findings(cell: Cell) -> State:
    if cell.counts.get(Outcome.UNTRIED):
        return Outcome.UNTRIED
    return Outcome.PASS if judged(cell.counts) else Outcome.UNSUPPORTED
