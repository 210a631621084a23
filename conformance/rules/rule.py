"""A rule: one clause that ONNX requires, with its source and the calls that test it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args, get_type_hints

from ..arrays.array import Array
from ..judge.verdict import Requirement
from ..operations.call import Call
from ..operations.operation import DECLARED, Operation
from ..spec.tensor import Tensor
from ..spec.types import ElementType
from .samples import A_FEW, Sample, Sampling


@dataclass(frozen=True)
class Case:
    """One call, and what must come of it."""

    type: ElementType
    sample: Sample | None  # None where the rule makes its own input
    variant: str
    arguments: dict[str, object]
    requirement: Requirement

    @property
    def id(self) -> str:
        """Permanent, such as "FLOAT/rank-3+fortran"."""
        if self.sample is None:
            return f"{self.type}/{self.variant}"
        return f"{self.sample.id}+{self.variant}" if self.variant else self.sample.id


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    function: Callable[..., None]
    source: str
    inferred: bool  # the source does not say it; it is what we take to follow
    operations: tuple[Operation, ...]
    takes: type  # Array, Tensor or ElementType
    sampling: Sampling
    applies: Callable[[ElementType], bool]
    own_patterns: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def clause(self) -> str:
        """The docstring's first paragraph. Any others say how the clause is read."""
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    @property
    def citation(self) -> str:
        source = f"our inference from {self.source}" if self.inferred else self.source
        return f"{source}: {self.clause}"

    @property
    def takes_samples(self) -> bool:
        return self.takes is not ElementType

    def golden_cases(self, type: ElementType) -> list[Case]:
        if not self.takes_samples:
            return self._record(type, None, type)
        samples = self.sampling.golden(type)
        if self.takes is Tensor:
            samples = [sample for sample in samples if sample.array.layout == "c"]
        return [case for sample in samples for case in self.cases_for(sample)]

    def cases_for(self, sample: Sample) -> list[Case]:
        tensor = sample.array.tensor
        if self.takes is Array:
            return self._record(tensor.type, sample, sample.array)
        return self._record(tensor.type, sample.contiguous, tensor)

    def _record(self, type: ElementType, sample: Sample | None, given: object) -> list[Case]:
        calls: list[Call[object]] = []

        def record(**arguments: object) -> Call[object]:
            calls.append(Call(arguments))
            return calls[-1]

        self.function(record, given)
        cases = []
        for call in calls:
            assert call.requirement, f"{self.name} makes a call and requires nothing of it"
            cases.append(Case(type, sample, call.variant, call.arguments, call.requirement))
        return cases


def any_type(type: ElementType) -> bool:
    return True


def numeric(type: ElementType) -> bool:
    return type.kind != "string"


def only(*names: str) -> Callable[[ElementType], bool]:
    return lambda type: type.name in names


def rule(
    *,
    stated_in: str = "",
    inferred_from: str = "",
    types: Callable[[ElementType], bool] = any_type,
    samples: Sampling = A_FEW,
    own_patterns: tuple[str, ...] = (),
) -> Callable[[Callable[..., None]], Rule]:
    """Make a test a rule. Its docstring is the clause, and it has two parameters.

    The first is annotated with the operation that it calls, or with a union of several. The second
    says what it is called with: each `Tensor` of `samples`, each `Array` (those tensors in each
    memory layout), or just the `ElementType`.

    A wrong shape, type, name or field is cited under a clause of its own, unless it is among
    `own_patterns`.
    """
    assert bool(stated_in) != bool(inferred_from), "give either stated_in or inferred_from"

    def make(function: Callable[..., None]) -> Rule:
        called, given, _ = get_type_hints(function).values()
        assert given in (Array, Tensor, ElementType), f"{function.__name__} cannot take {given}"
        return Rule(
            function=function,
            source=stated_in or inferred_from,
            inferred=bool(inferred_from),
            operations=tuple(DECLARED[each] for each in get_args(called) or [called]),
            takes=given,
            sampling=samples,
            applies=types,
            own_patterns=own_patterns,
        )

    return make
