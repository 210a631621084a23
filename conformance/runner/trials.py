"""A trial: one rule, for one operation and type, with one kind of input. It is one pytest item."""

from __future__ import annotations

import importlib.util
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from ..errors import CannotRun
from ..reports.model import Inputs
from ..rules.rule import Case, Rule
from ..spec.types import TYPES
from .settings import PROFILES, Settings
from .suite import rules


class Trial(NamedTuple):
    rule_number: int
    operation: str
    type: str
    inputs: Inputs

    @property
    def rule(self) -> Rule:
        return rules()[self.rule_number]

    @property
    def name(self) -> str:
        return f"{self.rule.name}[{self.inputs}-{self.operation}-{self.type}]"

    @property
    def cell(self) -> tuple[str, str, Inputs]:
        return self.operation, self.type, self.inputs

    def cases(self, settings: Settings) -> list[Case]:
        rule, type = self.rule, TYPES[self.type]
        if self.inputs == Inputs.GOLDEN:
            return rule.golden_cases(type)
        from .generate import draw  # golden trials run without Hypothesis

        drawn = draw(type, settings.seed, PROFILES[settings.profile])
        return rule.generated_cases(rule.sampling.generated(drawn, self.operation))


def draw_ahead(settings: Settings) -> None:
    """While the workers start. A time-out within a test could leave Hypothesis half imported."""
    if has_hypothesis():
        from .generate import draw

        for name in settings.type or TYPES:
            draw(TYPES[name], settings.seed, PROFILES[settings.profile])


def error_of(trial: Trial, error: BaseException) -> str:
    """In words for the report."""
    if isinstance(error, CannotRun):
        return str(error)
    return f"The suite itself failed in {trial.name}: {type(error).__name__}: {error}"


@cache
def has_hypothesis() -> bool:
    return importlib.util.find_spec("hypothesis") is not None


def trials_of(rule: Rule, settings: Settings, offered: Collection[str]) -> list[Trial]:
    """Those that the settings select, of the operations that are offered."""
    if (rule.deep_only and settings.profile != "deep") or (rule.inferred and settings.stated_only):
        return []
    number, kinds = rules().index(rule), [Inputs.GOLDEN]
    if rule.takes_samples and has_hypothesis():
        kinds.append(Inputs.GENERATED)
    return [
        Trial(number, operation.id, name, inputs)
        for operation in rule.operations
        if operation.id in offered
        for name, type in TYPES.items()
        if rule.applies(type) and settings.selects(operation.id, name)
        for inputs in kinds
    ]


@cache
def golden_ids(operation: str, type: str) -> list[str]:
    """Of every rule, whatever a run selects."""
    every = Settings(profile="deep", type=[type])
    trials = (trial for rule in rules() for trial in trials_of(rule, every, [operation]))
    return [case.id for t in trials if t.inputs == Inputs.GOLDEN for case in t.cases(every)]
