"""Write the last section of docs/known-faults.md from the catalogue and `reproductions/`."""

from __future__ import annotations

import textwrap
from pathlib import Path

from onnx_conformance.faults.catalogue import Entry, entries

PAGE = Path(__file__).parents[1] / "docs/known-faults.md"
HEADING = "## Unfixed in onnx\n"
INTRODUCTION = """
Each script needs only onnx, and ends with a comment that gives the start of its error. The tests
run them all. `python scripts/unfixed_faults.py` writes this section.
"""


def unfixed_entries() -> list[Entry]:
    return [entry for entry in entries() if entry.implementation == "onnx" and not entry.fixed]


def reproduction(entry: Entry) -> str:
    return Path(__file__).with_name("reproductions").joinpath(f"{entry.id}.py").read_text("utf-8")


def section(entry: Entry) -> str:
    sentences = ["A limit."] if entry.limit else []
    sentences.append(entry.cause)
    if entry.since != "0":
        sentences.append(f"Since onnx {entry.since}.")
    if entry.byteorder:
        sentences.append(f"Only on {entry.byteorder}-endian hosts.")
    text = textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False)
    return f"\n### `{entry.id}`\n\n{text}\n\n```python\n{reproduction(entry)}```\n"


def page() -> str:
    manual = PAGE.read_text("utf-8").partition(HEADING)[0]
    return manual + HEADING + INTRODUCTION + "".join(map(section, unfixed_entries()))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
