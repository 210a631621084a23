"""A copy of a worker, with as much of `Popen` as the suite uses. See worker/forking.py."""

from __future__ import annotations

import os
import signal
import socket
import subprocess

_LONGEST_NUMBER = 16  # bytes


class Copy:
    def __init__(self, channel: socket.socket, reason: bytes) -> None:
        """Ask the original for one. Raises OSError if that is gone."""
        their_stdin, stdin = os.pipe()
        stdout, their_stdout = os.pipe()
        stderr, their_stderr = os.pipe()
        self.stdin = os.fdopen(stdin, "wb")
        self.stdout = os.fdopen(stdout, "rb")
        self.stderr = os.fdopen(stderr, "rb")
        self._line, their_line = socket.socketpair(type=socket.SOCK_SEQPACKET)
        theirs = [their_stdin, their_stdout, their_stderr, their_line.detach()]
        try:
            socket.send_fds(channel, [reason], theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        group = self._line.recv(_LONGEST_NUMBER)
        if not group:
            raise ConnectionError("the process that it is forked from has ended")
        self.pid = int(group)  # of its watcher, which leads its process group
        self._status: int | None = None

    def wait(self, timeout: float | None = None) -> int:
        if self._status is None:
            self._line.settimeout(timeout)
            try:
                self._status = int(self._line.recv(_LONGEST_NUMBER) or -signal.SIGKILL)
            except TimeoutError:
                raise subprocess.TimeoutExpired("a copy", timeout or 0) from None
        return self._status

    def kill(self) -> None:
        """Once its group has been killed."""
        self._status = -signal.SIGKILL
        self._line.close()
