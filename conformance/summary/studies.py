"""What `compare` and `inspect` observed, as the notes that every rendering shows."""

from __future__ import annotations

from ..common.grouping import group
from ..common.wording import ascii_command, count, lines, some
from ..reports.studies import Observation, Study
from .compare import Note
from .excerpts import side_by_side

MOST_IN_FULL = 10  # under one heading; the others are only named


def notes(studies: list[Study]) -> dict[str, list[Note]]:
    """By heading, with those that fail the study first."""
    found: dict[str, list[Note]] = {}
    for study in studies:
        ordered = sorted(study.observations, key=lambda each: not each.fails)
        for heading, members in group(ordered, lambda each: each.heading).items():
            title = f"{heading} ({study.subject})" if len(studies) > 1 else heading
            found.setdefault(title, []).extend(_section(members))
    return found


def _section(members: list[Observation]) -> list[Note]:
    # Each failure of a test is news. Tensors come by the hundred, and fail alike.
    are_failed_tests = members[0].heading.startswith("Tests that fail")
    shown = len(members) if are_failed_tests else MOST_IN_FULL
    if not members[0].detail:
        return [Note(count(len(members), "item"), [some([m.subject for m in members], "item")])]
    section = [_note(each) for each in members[:shown]]
    if rest := [each.subject for each in members[shown:]]:
        section.append(Note(f"and {len(rest):,} more", [some(rest, "item")]))
    return section


def _note(observation: Observation) -> Note:
    items = [*filter(str.strip, lines(observation.detail))]
    items += side_by_side(observation.expected, observation.actual)
    if observation.advice:
        items.append(f"next: {observation.advice}")
    return Note(observation.subject, items, ascii_command(observation.command))
