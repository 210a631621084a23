"""The one error that users see without a traceback."""

from __future__ import annotations

from collections.abc import Collection
from difflib import get_close_matches


class CannotRun(Exception):
    """No verdict could be reached (exit 2). The message names the cause and the remedy."""


def no_such(kind: str, name: str, names: Collection[str]) -> CannotRun:
    """The error for a name that is not among `names`."""
    by_lower_case = {known.lower(): known for known in names}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    guess = f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
    return CannotRun(f"There is no {kind} {name!r}.{guess} Choose from: {', '.join(names)}.")


def one_of(kind: str, name: str, names: Collection[str]) -> str:
    """The member of `names` that `name` spells, in any letter case."""
    for known in names:
        if known.lower() == name.lower():
            return known
    raise no_such(kind, name, names)
