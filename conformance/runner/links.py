"""The two ways to reach an adapter: in a worker process, or in this one."""

from __future__ import annotations

import io
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from ..errors import CannotRun
from ..protocol.answers import AdapterMistake, Answer, Crashed, answer_of
from ..protocol.frames import FrameReader, encode
from ..worker.loading import Parameters
from ..worker.testee import Testee
from .process import Ended, Process

START_TIMEOUTS = 3  # importing under emulation is slower than any case
# Each restart takes seconds under emulation. Past this, a crash ends its request.
CRASHES_IN_A_ROW = 20
HANGS_PER_WORKER = 5
_PACKAGES = ("protobuf", "ml_dtypes", "numpy", "onnxruntime", "onnx_ir", "onnx")


@dataclass(frozen=True)
class Request:
    operation: str
    cases: list[dict[str, object]]

    @cached_property
    def frame(self) -> list[bytes]:
        return encode({"operation": self.operation, "cases": self.cases})


def _adapter_went_wrong(label: str, request: Request, mistake: AdapterMistake) -> CannotRun:
    return CannotRun(f"The adapter of {label} went wrong in {request.operation}: {mistake}.")


class InProcess:
    def __init__(self, implementation: str, parameters: Parameters) -> None:
        self._implementation = implementation
        self._parameters = parameters

    def greeting(self) -> object:
        try:
            self._testee = Testee(self._implementation, self._parameters)
            return self._testee.greeting()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's skip among them
            cause = error if isinstance(error, CannotRun) else repr(error)
            raise CannotRun(f"{self._implementation} did not start: {cause}") from error

    def ask(self, request: Request) -> Iterator[Answer]:
        """By way of a frame, so that the adapter gets just what it would in a worker."""
        received = FrameReader(io.BytesIO(b"".join(request.frame))).read()
        for case in received["cases"]:
            try:
                [frame] = self._testee.answers(received | {"cases": [case]})
                yield answer_of(frame)
            except AdapterMistake as mistake:
                raise _adapter_went_wrong(self._implementation, request, mistake) from None
            except SystemExit as error:
                yield Crashed(f"exit status {error.code if isinstance(error.code, int) else 1}")

    def close(self) -> None:
        pass


class Worker:
    """A long-lived process. One that dies costs one case, and is started again."""

    def __init__(self, label: str, command: Sequence[str], preamble: bytes, timeout: float) -> None:
        self._label = label
        self._command = command
        self._preamble = preamble
        self._timeout = timeout
        self._hangs = 0
        self._crashes_in_a_row = 0
        self._start()

    def greeting(self) -> object:
        try:
            frame = self._process.receive(self._timeout * START_TIMEOUTS)
        except ValueError as error:
            raise self._malformed(error) from None
        except Ended as ended:
            raise CannotRun(f"{self._label} did not start: {_start_failure(ended)}") from None
        if isinstance(frame, dict) and "mistake" in frame:
            raise CannotRun(f"{self._label} did not start: {frame['mistake']}")
        self._is_idle = True
        return frame

    def ask(self, request: Request) -> Iterator[Answer]:
        """Sends at once, so that the worker converts while the caller judges.

        There are fewer answers than cases if the worker keeps crashing.
        """
        self._send(request)
        return self._answers(request)

    def close(self) -> None:
        self._process.close()

    def _start(self) -> None:
        try:
            self._process = Process(self._command)
        except OSError as error:
            program = shlex.quote(self._command[0])
            raise CannotRun(f"{self._label} did not start: {program}: {error.strerror}") from error
        self._is_idle = False
        self._process.send([self._preamble])

    def _send(self, request: Request) -> None:
        if self._hangs >= HANGS_PER_WORKER:
            raise CannotRun(f"{self._label} hung {self._hangs} times; see --case-timeout.")
        # It is dead, or still has answers to a request that was given up, which are not for this.
        if not self._is_idle:
            self.close()
            self._start()
            self.greeting()
        self._is_idle = False
        self._process.forget_stderr()
        self._process.send(request.frame)

    def _answers(self, request: Request) -> Iterator[Answer]:
        for number in range(1, len(request.cases) + 1):
            answer = self._next(request)
            rest = request.cases[number:] if isinstance(answer, Crashed) else []
            if isinstance(answer, Crashed):
                self._crashes_in_a_row += 1
            else:
                self._crashes_in_a_row = 0
                self._is_idle = number == len(request.cases)
            yield answer
            if self._crashes_in_a_row >= CRASHES_IN_A_ROW:
                return
            if rest:
                self._send(Request(request.operation, rest))

    def _next(self, request: Request) -> Answer:
        try:
            return answer_of(self._process.receive(self._timeout))
        except Ended as ended:
            if ended.hung:
                self._hangs += 1
            return Crashed(str(ended))
        except AdapterMistake as mistake:
            raise _adapter_went_wrong(self._label, request, mistake) from None
        except ValueError as error:
            raise self._malformed(error) from None

    def _malformed(self, cause: ValueError) -> CannotRun:
        self.close()
        return CannotRun(f"{self._label} sent a malformed reply: {cause}. See docs/protocol.md.")


def _start_failure(ended: Ended) -> str:
    if not ended.importing:
        return str(ended)
    file = PurePath(ended.importing)
    if file.name.endswith("_pb2.py"):  # which only hands its messages to protobuf
        package = "protobuf"
    else:
        package = next((name for name in _PACKAGES if name in file.parts), "a module")
    return f"it died importing {package}, {ended.how}, in {file}"
