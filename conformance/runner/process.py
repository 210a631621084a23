"""One worker process, with a thread on each of its pipes, since a pipe has no portable time-out."""

from __future__ import annotations

import contextlib
import io
import os
import queue
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from ..protocol.frames import FrameReader
from .copies import Copy

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

READ_AHEAD = 16 * 2**20  # bytes of answers that may wait to be judged
STDERR_KEPT = 16 * 2**10
STDERR_SHOWN = 2000
_CHUNK = 2**16  # bytes that a pipe holds
_SMALL = 2**12
_GATHERING = 0.001  # seconds
_LAST_WORDS = 5  # seconds to wait for a process, or a thread, that should be ending


@dataclass
class Ended(Exception):
    """The process died or hung, and is now gone."""

    how: str
    stderr: str
    hung: bool

    def __str__(self) -> str:
        return f"{self.how}\n{self.stderr[-STDERR_SHOWN:]}".strip()

    @property
    def importing(self) -> str | None:
        """The file whose import was under way, by the stack that Python prints as it dies."""
        stack = self.stderr.partition("(most recent call first)")[2]
        match = re.search(r'File "([^"<]+)", line \d+ in <module>', stack)
        return match[1] if match else None


class _Unhurried(io.FileIO):
    """Lets small answers gather in a pipe. Waking a thread for each costs more than the answer."""

    _ran_dry = False

    def readinto(self, buffer: WriteableBuffer, /) -> int:
        if self._ran_dry:
            time.sleep(_GATHERING)
        size = super().readinto(buffer)
        self._ran_dry = size < _SMALL
        return size


class Process:
    def __init__(self, child: subprocess.Popen[bytes] | Copy) -> None:
        """The child has a pipe for each stream, and leads a process group."""
        self._child = child
        self._outgoing: queue.SimpleQueue[list[bytes] | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._caught_up = threading.Semaphore(0)
        self._closed = False
        self._stderr = b""
        self._serve(self._write, self._child.stdin)
        self._serve(self._read, self._child.stdout)
        self._listener = self._serve(self._listen, self._child.stderr)

    def send(self, pieces: list[bytes]) -> None:
        self._outgoing.put(pieces)

    @property
    def arrived(self) -> int:
        """About how many frames wait to be received."""
        return self._incoming.qsize()

    def forget_stderr(self) -> None:
        self._stderr = b""

    def receive(self, timeout: float) -> object:
        """The next frame. Raises Ended, or ValueError for one that is malformed."""
        try:
            item = self._incoming.get(timeout=timeout)
        except queue.Empty:
            raise self._ended(f"timed out after {timeout:g} s", hung=True) from None
        if item is self._caught_up:
            self._caught_up.release()
            return self.receive(timeout)
        if isinstance(item, ValueError):
            raise item
        if isinstance(item, Exception):
            raise self._death(timeout)
        return item

    def close(self) -> None:
        """Kill the process and whatever it started."""
        if self._closed:
            return
        self._closed = True
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()
        self._child.wait()
        self._outgoing.put(None)
        self._caught_up.release()
        self._listener.join(_LAST_WORDS)

    def _serve(self, use: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
        def serve() -> None:
            assert pipe
            with contextlib.suppress(OSError), pipe:
                use(pipe)

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        return thread

    def _write(self, stdin: IO[bytes]) -> None:
        while (pieces := self._outgoing.get()) is not None:
            stdin.writelines(pieces)
            stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        source = io.BufferedReader(_Unhurried(stdout.fileno(), closefd=False), _CHUNK)
        reader, ahead = FrameReader(source), 0
        try:
            while not self._closed:
                self._incoming.put(reader.read())
                ahead += reader.size
                if ahead > READ_AHEAD:  # wait until all that was read has been taken
                    self._incoming.put(self._caught_up)
                    self._caught_up.acquire()
                    ahead = 0
        except (EOFError, OSError, ValueError) as error:
            self._incoming.put(error)

    def _listen(self, stderr: IO[bytes]) -> None:
        while chunk := os.read(stderr.fileno(), _CHUNK):
            self._stderr = (self._stderr + chunk)[-STDERR_KEPT:]

    def _death(self, timeout: float) -> Ended:
        try:
            status = self._child.wait(_LAST_WORDS)
        except subprocess.TimeoutExpired:
            return self._ended("it closed its pipe")
        names = {-number: number.name for number in signal.Signals}
        if names.get(status) == "SIGALRM":  # our worker ends itself so
            return self._ended(f"timed out after {timeout:g} s", hung=True)
        if status in names:
            return self._ended(f"killed by {names[status]}")
        return self._ended(f"exit status {status}")

    def _ended(self, how: str, hung: bool = False) -> Ended:
        self.close()
        return Ended(how, self._stderr.decode(errors="replace").strip(), hung)
