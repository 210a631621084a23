"""What lies behind the passes of a run: which were rejections, and what a tool really rewrote."""

from __future__ import annotations

import textwrap

from ..common.grouping import group, unique
from ..common.wording import count, some
from ..judge.outcomes import NOT_JUDGED
from ..reports.model import Choice, Rejection, Run
from .compare import Note
from .names import library_of

MUST_BE_REJECTED = "malformed input"
LONGEST_ERROR = 70  # characters


def rejections(runs: list[Run]) -> list[Note]:
    """For each library, a line for each open question with the commonest error."""
    notes = []
    for library, same in group(runs, library_of).items():
        every = [each for run in same for each in run.rejections]
        by_question = group(every, lambda each: each.question or MUST_BE_REJECTED)
        if items := [_rejected(question, members) for question, members in by_question.items()]:
            notes.append(Note(library, items))
    return notes


def _rejected(question: str, members: list[Rejection]) -> str:
    error = max(members, key=lambda each: each.cases).error
    classes = unique(each.error.partition(":")[0] for each in members)
    others = [name for name in classes if not error.startswith(name)]
    return (
        f"{question}: {count(sum(each.cases for each in members), 'case')}, as with "
        f"{textwrap.shorten(error, LONGEST_ERROR, placeholder=' ...')}"
        + (f"; also {some(others, 'error')}" if others else "")
    )


def rewrites(runs: list[Run], sites: list[str]) -> list[Note]:
    """Runs that made the same ones share a note."""
    notes = []
    invited = [(run, site) for run, site in zip(runs, sites, strict=True) if run.rewrites]
    for members in group(
        invited, lambda each: (library_of(each[0]), *each[0].rewrites.items())
    ).values():
        run, where = members[0][0], ", ".join(site for _, site in members)
        made = [name for name, is_made in run.rewrites.items() if is_made]
        left = [name for name in run.rewrites if name not in made]
        items = [f"made: {', '.join(made) or 'none'}", f"not made: {', '.join(left) or 'none'}"]
        notes.append(Note(f"{library_of(run)} on {where}", items))
    return notes


def not_judged(choices: list[Choice]) -> list[Note]:
    reasons = unique(choice.question for choice in choices if NOT_JUDGED in choice.answers)
    return [Note("These count as unsupported", reasons)] if reasons else []
