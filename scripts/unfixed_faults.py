"""Write the last section of docs/known-faults.md from the catalogue."""

from __future__ import annotations

import textwrap
from pathlib import Path

from onnx_conformance.faults.catalogue import Entry, entries

PAGE = Path(__file__).parents[1] / "docs/known-faults.md"
HEADING = "## Unfixed in onnx\n"
INTRODUCTION = """
`python scripts/unfixed_faults.py` writes this list. One run gives the evidence for each, a script
that needs only onnx, and a [regression test](reports.md#regression-tests):

```sh
onnx-conformance run --target s390x --report s390x.json
onnx-conformance report s390x.json --cause inliner-drops-defaults
```

"""


def item(entry: Entry) -> str:
    sentences = [f"`{entry.id}`{', a limit' if entry.limit else ''}: {entry.cause}"]
    if entry.since != "0":
        sentences.append(f"Since {entry.package or 'onnx'} {entry.since}.")
    if entry.byteorder:
        sentences.append(f"Only on {entry.byteorder}-endian hosts.")
    text = " ".join(sentences)
    indents = {"initial_indent": "- ", "subsequent_indent": "  "}
    return textwrap.fill(text, 100, break_on_hyphens=False, **indents) + "\n"


def page() -> str:
    manual = PAGE.read_text("utf-8").partition(HEADING)[0]
    unfixed = [entry for entry in entries() if entry.implementation == "onnx" and not entry.fixed]
    return manual + HEADING + INTRODUCTION + "".join(map(item, unfixed))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
