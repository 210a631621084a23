"""What a worker is asked at one time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..errors import CannotRun
from ..protocol.answers import AdapterMistake
from ..protocol.frames import encode


@dataclass(frozen=True)
class Request:
    operation: str
    cases: list[dict[str, object]]

    @cached_property
    def frame(self) -> list[bytes]:
        return encode({"operation": self.operation, "cases": self.cases})

    def last(self, count: int) -> Request:
        return self if count == len(self.cases) else Request(self.operation, self.cases[-count:])

    def went_wrong(self, label: str, mistake: AdapterMistake) -> CannotRun:
        return CannotRun(f"The adapter of {label} went wrong in {self.operation}: {mistake}.")
