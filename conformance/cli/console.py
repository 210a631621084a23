"""What the commands print."""

from __future__ import annotations

import os
import sys

from ..common.wording import for_console, visible


def show(text: str) -> None:
    """Print ASCII. A reader that stops early, as `head` does, is no error."""
    try:
        print(text.encode("ascii", "backslashreplace").decode(), flush=True)
    except BrokenPipeError:
        # Or Python would fail once more, flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(message: object) -> None:
    shown = "\n".join(map(visible, f"onnx-conformance: {message}".splitlines()))
    print(for_console(shown), file=sys.stderr)
