"""Sends trials ahead of their turn, so that workers convert while earlier answers are judged."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from .conducting import Begun, Conductor, Result
from .trials import Trial

BACKLOG = 200  # calls that keep a worker busy while one trial is judged
MOST_CALLS = 10_000  # that are held at one time


class Schedule:
    def __init__(self, conductor: Conductor) -> None:
        self.conductor = conductor
        self._expected: deque[Trial] = deque()
        self._begun: dict[Trial, Begun] = {}
        self._calls = 0  # of the trials that have begun

    def expect(self, trials: Iterable[Trial]) -> None:
        """Say in which order results will be asked for. Without this, nothing is sent ahead."""
        self._expected = deque(trials)

    def result_of(self, trial: Trial) -> Result:
        try:
            while self._expected and self._has_room():
                self._begin(self._expected.popleft())
            self._begin(trial)
            begun = self._begun.pop(trial)
            self._calls -= len(begun.bundles)
            return self.conductor.finish(begun)
        except BaseException:
            # A time-out can strike anywhere, and then no answer is sure to meet its own case.
            self._expected.clear()
            self._begun.clear()
            self._calls = 0
            for subject in self.conductor.subjects:
                subject.link.reset()
            raise

    def _has_room(self) -> bool:
        links = [subject.link for subject in self.conductor.subjects]
        return self._calls < MOST_CALLS and all(link.backlog < BACKLOG for link in links)

    def _begin(self, trial: Trial) -> None:
        if trial not in self._begun:
            begun = self.conductor.begin(trial, trial.cases(self.conductor.settings))
            self._begun[trial] = begun
            self._calls += len(begun.bundles)
