"""Python expressions, laid out over several lines where one would be too long."""

from __future__ import annotations

import base64
import re
import textwrap
import zlib
from collections.abc import Iterable, Mapping

WIDTH = 76  # of an expression at its own indent, which leaves room for some more
LONGEST_HEX = 512  # bytes; more are compressed
_LONG_RUN = re.compile(rb"(.)\1{31,}", re.DOTALL)


def bracketed(opening: str, items: Iterable[str], closing: str) -> str:
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= WIDTH and "\n" not in line:
        return line
    if len(items) == 1 and opening == "[" and items[0].endswith(")"):
        return line  # so that a list of one call costs no indent
    return f"{opening}\n{textwrap.indent(_rows(items), '    ')}\n{closing}"


def _rows(items: list[str]) -> str:
    """Numbers fill each row. Anything else has rows of its own."""
    if any(" " in item or "=" in item for item in items):
        return "\n".join(f"{item}," for item in items)
    text = ", ".join(items) + ","
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def list_of(items: Iterable[str]) -> str:
    return bracketed("[", items, "]")


def call(function: str, *arguments: str, keywords: Mapping[str, str] | None = None) -> str:
    named = [f"{name}={value}" for name, value in (keywords or {}).items()]
    return bracketed(f"{function}(", [*arguments, *named], ")")


def bytes_literal(data: bytes) -> str:
    """Text as text, and a long run of one byte, such as padding, as a product."""
    if re.fullmatch(rb"[ -~\n]*", data) and len(data) <= 8 * LONGEST_HEX:
        rows = "".join(f"    {row!r}\n" for row in data.splitlines(keepends=True))
        return f"(\n{rows})" if rows.count("\n") > 1 else repr(data)
    parts, start = [], 0
    for run in _LONG_RUN.finditer(data):
        parts += [_hex(data[start : run.start()]), f"{run[1]!r} * {len(run[0])}"]
        start = run.end()
    spelled = " + ".join(part for part in (*parts, _hex(data[start:])) if part)
    if len(spelled) <= 2 * LONGEST_HEX:
        return spelled
    return f"zlib.decompress(base64.b64decode({base64.b64encode(zlib.compress(data)).decode()!r}))"


def _hex(data: bytes) -> str:
    return f"bytes.fromhex({data.hex()!r})" if data else ""
