"""Copies of a worker that has started, since a fork takes far less time than importing again.

The suite's side is runner/launchers.py.
"""

from __future__ import annotations

import os
import signal
import socket
from collections.abc import Callable
from typing import NoReturn

NEW, REPLACEMENT = b"n", b"r"  # why a copy is wanted


def become_each_copy(channel: int, warm_up: Callable[[], object]) -> None:
    """Fork whenever the suite sends pipes. Returns only in a copy, with those as its streams."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no watcher need be waited for
    with socket.socket(fileno=channel) as suite:
        while True:
            reason, descriptors, _, _ = socket.recv_fds(suite, 1, 4)
            if not descriptors:
                raise SystemExit
            if reason == REPLACEMENT:  # more crashes are likely to follow
                warm_up()
            if os.fork() == 0:
                break
            for descriptor in descriptors:
                os.close(descriptor)
    *streams, line = descriptors
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if copy := os.fork():
        for stream in streams:
            os.close(stream)
        _watch(copy, line)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    for descriptor in descriptors:
        os.close(descriptor)


def _watch(copy: int, line: int) -> NoReturn:
    """Tell the suite which group to kill, and then how the copy ended: only a parent learns so."""
    try:
        os.write(line, b"%d" % os.getpid())
        _, status = os.waitpid(copy, 0)
        os.write(line, b"%d" % os.waitstatus_to_exitcode(status))
        os.read(line, 1)  # lives until it is killed, so that no other group gets its number
    finally:
        os._exit(0)
