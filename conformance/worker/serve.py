"""The main loop of a Python worker."""

from __future__ import annotations

import faulthandler
import gc
import os
import signal
import sys
from io import BufferedReader, BufferedWriter
from typing import TYPE_CHECKING

from ..errors import CannotRun
from ..protocol.frames import FrameReader, encode

if TYPE_CHECKING:
    from .loading import Parameters

GRACE = 2  # seconds that the suite gets to notice a hang first
SELDOM = 20_000  # new objects between searches for garbage


def serve(
    implementation: str,
    parameters: Parameters,
    paths: list[str],
    timeout: float,
    channel: int | None = None,
) -> None:
    """With a `channel`, this process only greets, and copies of it answer."""
    source, sink = _take_pipes()
    faulthandler.enable()
    # Ours come last, so that an onnx checkout in the current folder hides no onnx under test.
    installed = [path for path in sys.path if path]
    sys.path[:] = installed + [path for path in paths if path not in installed]

    def send(value: object) -> None:
        sink.writelines(encode(value))
        sink.flush()

    gc.disable()  # what is imported stays, and searching it for garbage is slow under emulation
    from .testee import Testee  # only now, since it imports NumPy

    try:
        testee = Testee(implementation, parameters)
    except CannotRun as error:
        send({"mistake": str(error)})
        return
    gc.freeze()
    gc.set_threshold(SELDOM)
    gc.enable()
    send(testee.greeting())
    if channel is not None:
        from .forking import become_each_copy

        source.close()
        sink.close()
        become_each_copy(channel, testee.warm_up)
        source, sink = _take_pipes()
    reader = FrameReader(source)
    while source.peek(1):
        request = reader.read()
        _end_after(int(timeout) + GRACE)
        for answer in testee.answers(request):
            _end_after(0)  # waiting for the suite to read is no hang
            send(answer)
            _end_after(int(timeout) + GRACE)
        _end_after(0)


def _take_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """Move them out of the library's reach, so that its prints cannot corrupt a frame."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return source, sink


def _end_after(seconds: int) -> None:
    """A hung worker ends itself, since it may be on another host, or its parent may be gone."""
    if sys.platform != "win32":
        signal.alarm(seconds)
