"""Tells the user what takes the time. It goes to standard error, since the output is the result."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .wording import for_console, visible

QUIET = 2  # seconds for which a terminal shows nothing of a task
BETWEEN_LINES = 20  # seconds, in a log

_lock = threading.Lock()
_tasks: list[Callable[[], str]] = []
_width_shown = 0  # of the line that a terminal has, and that the next one replaces


def say(message: str) -> None:
    """A line that stays."""
    with _lock:
        _replace_line("")
        print(for_console(f"onnx-conformance: {message}"), file=sys.stderr, flush=True)


@contextmanager
def showing(title: str, state: Callable[[], str], when_slow: str = "") -> Iterator[None]:
    """Show a task's state and time: on one line of a terminal, or now and then in a log.

    `when_slow` is said once, if the task lasts.
    """
    began, ended = time.monotonic(), threading.Event()
    in_terminal = sys.stderr.isatty() and not os.environ.get("CI")

    def line() -> str:
        minutes, seconds = divmod(int(time.monotonic() - began), 60)
        return visible(f"{title}: {state()} [{minutes}:{seconds:02}]")

    def show() -> None:
        note = when_slow
        while not ended.wait(1 if in_terminal else BETWEEN_LINES):
            taken = time.monotonic() - began
            if note and taken >= BETWEEN_LINES:
                say(note)
                note = ""
            if not in_terminal:
                say(line())
            elif taken >= QUIET:
                with _lock:
                    _replace_line("; ".join(task() for task in _tasks))

    _tasks.append(line)
    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        with _lock:
            _tasks.remove(line)
            _replace_line("")


def _replace_line(text: str) -> None:
    global _width_shown
    text = for_console(text)[: shutil.get_terminal_size().columns - 1]
    if text or _width_shown:
        print(f"\r{' ' * _width_shown}\r{text}", end="", file=sys.stderr, flush=True)
    _width_shown = len(text)
