"""A worker process and the requests that it has yet to answer."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import CannotRun
from ..protocol.answers import AdapterMistake, Answer, Crashed, answer_of
from .launchers import Launcher
from .process import Ended, Process
from .requests import Request

# Without a fork, each restart takes seconds under emulation. Past this, a crash ends its request.
CRASHES_IN_A_ROW = 20
HANGS_PER_WORKER = 5


@dataclass(eq=False)
class _Asked:
    request: Request
    due: int  # answers that have yet to come
    answers: deque[Answer | CannotRun] = field(default_factory=deque)  # that have yet to be taken


class Worker:
    """It answers in order. One that dies costs one case, and is started again."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._process: Process | None = None
        self._waiting: deque[_Asked] = deque()
        self._unsent: deque[_Asked] = deque()  # the last of those
        self._due = 0  # answers, to all that are waiting
        self._hangs = 0
        self._crashes_in_a_row = 0

    @property
    def backlog(self) -> int:
        """Cases that it has yet to convert."""
        arrived = self._process.arrived if self._process else 0
        return self._due - arrived

    def ask(self, request: Request) -> Iterator[Answer]:
        """There are fewer answers than cases if the worker keeps crashing. Raises CannotRun."""
        asked = _Asked(request, due=len(request.cases))
        self._waiting.append(asked)
        self._due += asked.due
        self._unsent.append(asked)
        self._send()
        return self._answers(asked)

    def reset(self) -> None:
        """Give up every request."""
        self._waiting.clear()
        self._due = 0
        self._end_process()

    def _answers(self, asked: _Asked) -> Iterator[Answer]:
        while asked.answers or asked.due:
            while not asked.answers:
                self._receive()
            answer = asked.answers.popleft()
            if isinstance(answer, CannotRun):
                raise answer
            yield answer

    def _send(self) -> Process:
        """Start a process if there is none, and give it what it can take of what is waiting."""
        if self._hangs >= HANGS_PER_WORKER:
            label = self._launcher.label
            raise CannotRun(f"{label} hung {self._hangs} times; see --case-timeout.")
        self._process = self._process or self._launcher.worker()
        while self._unsent:
            if self._unsent[0] is self._waiting[0]:
                self._process.forget_stderr()
            elif not self._launcher.takes_requests_ahead:
                break
            asked = self._unsent.popleft()
            self._process.send(asked.request.last(asked.due).frame)
        return self._process

    def _receive(self) -> None:
        """One answer, to the oldest request."""
        asked = self._waiting[0]
        answer = self._next(self._send(), asked.request)
        asked.answers.append(answer)
        self._crashes_in_a_row = self._crashes_in_a_row + 1 if isinstance(answer, Crashed) else 0
        settled = asked.due if self._crashes_in_a_row >= CRASHES_IN_A_ROW else 1
        asked.due -= settled
        self._due -= settled
        if not asked.due:
            self._waiting.popleft()
            if self._process:
                self._send()
            else:
                self._unsent.popleft()

    def _next(self, process: Process, request: Request) -> Answer | CannotRun:
        try:
            return answer_of(process.receive(self._launcher.timeout))
        except Ended as ended:
            self._end_process()
            if ended.hung:
                self._hangs += 1
            return Crashed(str(ended))
        except AdapterMistake as mistake:
            return request.went_wrong(self._launcher.label, mistake)
        except ValueError as error:
            self._end_process()
            return self._launcher.malformed(error)

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
        self._process = None
        self._unsent = self._waiting.copy()
