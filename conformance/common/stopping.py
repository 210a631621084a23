"""Makes SIGTERM end a command as Ctrl-C does: with its children, and after cleaning up."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def as_keyboard_interrupt() -> Iterator[None]:
    # One that is ignored, as under nohup, stays so.
    handled = [each for each in _SIGNALS if signal.getsignal(each) == signal.SIG_DFL]

    def stop(*_: object) -> None:
        for each in handled:  # or a second one would cut the cleaning short
            signal.signal(each, signal.SIG_IGN)
        for process in _descendants():
            with suppress(OSError):
                os.kill(process, signal.SIGKILL)
        raise KeyboardInterrupt

    for each in handled:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)


def _descendants() -> list[int]:
    """On Linux. A user's command may start processes outside the group that we would kill."""
    children: dict[int, list[int]] = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has ended
            parent = int(status.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(status.parent.name))
    found = [os.getpid()]
    for process in found:
        found += children.pop(process, [])
    return found[1:]
