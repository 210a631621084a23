"""What `compare` and `inspect` observed, as the notes that every rendering shows."""

from __future__ import annotations

from ..common.grouping import group
from ..common.wording import lines
from ..reports.model import FAILING_TESTS, Observation, Study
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
            # Each failure of a test is news. Tensors come by the hundred, and fail alike.
            are_tests = heading.startswith(FAILING_TESTS)
            shown = len(members) if are_tests else MOST_IN_FULL
            section = found.setdefault(title, [])
            section += map(_note, members[:shown])
            if rest := [each.subject for each in members[shown:]]:
                section.append(Note(f"and {len(rest):,} more", [", ".join(rest)]))
    return found


def _note(observation: Observation) -> Note:
    evidence = side_by_side(observation.expected, observation.actual)
    return Note(observation.subject, [*filter(str.strip, lines(observation.detail)), *evidence])
