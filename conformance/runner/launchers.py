"""Where a subject's worker processes come from: its command, or a fork of the first."""

from __future__ import annotations

import shlex
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ..errors import CannotRun
from ..worker.forking import NEW, REPLACEMENT
from .copies import Copy
from .process import Ended, Process

START_TIMEOUTS = 3  # importing under emulation is slower than any case
_PACKAGES = ("protobuf", "ml_dtypes", "numpy", "onnxruntime", "onnx_ir", "onnx")


@dataclass(frozen=True, kw_only=True)
class Command:
    label: str
    words: Sequence[str]
    timeout: float  # for one case
    variables: Mapping[str, str] | None = None
    # For the suite's own worker: its first line of input, given the channel to fork by.
    preamble: Callable[[int | None], bytes] | None = None


class Launcher:
    """Runs the command for each worker."""

    def __init__(self, command: Command, count: int) -> None:
        self.label = command.label
        self.timeout = command.timeout
        self.count = count  # of workers at a time
        # The protocol promises any other worker one request at a time.
        self.takes_requests_ahead = command.preamble is not None
        self._command = command
        self._processes: list[Process] = []
        self._unused: list[Process] = []

    def start(self) -> None:
        for _ in range(self.count):
            self._unused.append(self._run_command())

    def greeting(self) -> object:
        return self._greeting_of(self._processes[0])

    def worker(self) -> Process:
        """One that is ready for a request. Call `greeting` first."""
        process = self._unused.pop(0) if self._unused else self._run_command()
        if process is not self._processes[0]:
            self._greeting_of(process)
        return process

    def close(self) -> None:
        for process in reversed(self._processes):  # a watcher holds the pipes of the first
            process.close()

    def malformed(self, cause: ValueError) -> CannotRun:
        return CannotRun(f"{self.label} sent a malformed reply: {cause}. See docs/protocol.md.")

    def _run_command(self, channel: int | None = None) -> Process:
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(
                self._command.words,
                env=self._command.variables,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                pass_fds=[] if channel is None else [channel],
                start_new_session=True,
            )
        except OSError as error:
            program = shlex.quote(self._command.words[0])
            raise CannotRun(f"{self.label} did not start: {program}: {error.strerror}") from error
        process = Process(child)
        self._processes.append(process)
        if self._command.preamble:
            process.send([self._command.preamble(channel)])
        return process

    def _greeting_of(self, process: Process) -> object:
        try:
            frame = process.receive(self.timeout * START_TIMEOUTS)
        except ValueError as error:
            raise self.malformed(error) from None
        except Ended as ended:
            raise CannotRun(f"{self.label} did not start: {_start_failure(ended)}") from None
        if isinstance(frame, dict) and "mistake" in frame:
            raise CannotRun(f"{self.label} did not start: {frame['mistake']}")
        return frame


class ForkingLauncher(Launcher):
    """Runs the command once. That process converts nothing, so each copy of it is as if new."""

    def start(self) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._run_command(theirs.fileno())

    def worker(self) -> Process:
        reason = NEW if len(self._processes) <= self.count else REPLACEMENT
        try:
            process = Process(Copy(self._channel, reason))
        except OSError as error:
            raise CannotRun(f"{self.label} did not start again: {error}") from error
        self._processes.append(process)
        return process

    def close(self) -> None:
        super().close()
        self._channel.close()


def _start_failure(ended: Ended) -> str:
    if not ended.importing:
        return str(ended)
    file = PurePath(ended.importing)
    if file.name.endswith("_pb2.py"):  # which only hands its messages to protobuf
        package = "protobuf"
    else:
        package = next((name for name in _PACKAGES if name in file.parts), "a module")
    return f"it died importing {package}, {ended.how}, in {file}"
