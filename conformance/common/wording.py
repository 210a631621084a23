"""Wording that all output shares, and the taming of text that comes from outside."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Sequence

LIMIT = 4000  # characters shown of one string
BRIEF = 200  # and of one value
MOST_NAMED = 4  # items of a list


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], noun: str, most: int = MOST_NAMED) -> str:
    """A list that stays short, such as "A, B, C and 11 more types"."""
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more {noun}s"


def visible(text: str) -> str:
    """One line, with controls, terminal escapes and direction overrides as Python escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def lines(text: str, limit: int = LIMIT) -> list[str]:
    """The visible lines of a text that a library under test may have made of any length."""
    kept = text[:limit].replace("\r\n", "\n").rstrip("\n")
    shown = [visible(line) for line in kept.split("\n")] if kept else []
    if len(text) > limit:
        shown.append(f"[{count(len(text) - limit, 'more character')} in the JSON report]")
    return shown


class _BriefRepr(reprlib.Repr):
    def repr_bytes(self, value: bytes, level: int) -> str:
        return repr(value[:BRIEF])


def brief(value: object) -> str:
    """The start of a value's `repr`, at a cost that does not grow with its size."""
    shortener = _BriefRepr()
    shortener.maxstring = shortener.maxother = BRIEF
    shortener.maxlist = shortener.maxdict = 16
    shortener.maxlevel = 3
    return shortener.repr(value)[:BRIEF]


def for_console(text: str) -> str:
    """Safe in any console's encoding and in a CI log. Python literals keep their meaning."""
    text = text.encode("ascii", "backslashreplace").decode()
    # GitHub's runner takes "::" after any indent, and "##[" anywhere, for a command.
    text = re.sub(r"(?m)^(\s*)::", r"\1\\x3a:", text)
    return text.replace("##[", r"#\x23[")


def ascii_command(command: str) -> str:
    """A command from `shlex.join` in ASCII, such that a POSIX shell reads the same arguments."""

    def printed(match: re.Match[str]) -> str:
        octal = "".join(f"\\{octet:03o}" for octet in match[0].encode())
        return f"""'"$(printf '{octal}')"'"""  # shlex has put these characters in single quotes

    # A shell drops a newline from the end of what printf gives, so the next character goes along.
    return re.sub(r"(\n+[^'\n]|[^\n -~\ud800-\udfff])+", printed, command)
