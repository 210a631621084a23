"""The two ways to reach an adapter: in worker processes, or in this one."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator

from ..errors import CannotRun
from ..protocol.answers import AdapterMistake, Answer, Crashed, answer_of
from ..protocol.frames import FrameReader
from ..worker.loading import Parameters
from ..worker.testee import Testee
from .launchers import Launcher
from .requests import Request
from .workers import Worker


class InProcess:
    backlog = math.inf  # it converts only while it is waited for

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
                raise request.went_wrong(self._implementation, mistake) from None
            except SystemExit as error:
                yield Crashed(f"exit status {error.code if isinstance(error.code, int) else 1}")

    def reset(self) -> None:
        pass


class InWorkers:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._workers = [Worker(launcher) for _ in range(launcher.count)]

    @property
    def backlog(self) -> float:
        """The calls that a new request would wait for."""
        return min(worker.backlog for worker in self._workers)

    def greeting(self) -> object:
        return self._launcher.greeting()

    def ask(self, request: Request) -> Iterator[Answer]:
        """Sends at once, so that a worker converts while the caller does something else."""
        return min(self._workers, key=lambda worker: worker.backlog).ask(request)

    def reset(self) -> None:
        for worker in self._workers:
            worker.reset()


Link = InProcess | InWorkers
