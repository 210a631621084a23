"""A rule: one clause that ONNX requires, with its source and the calls that test it."""

from __future__ import annotations

import inspect
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast, get_args, get_type_hints

from ..arrays.array import Array
from ..judge.verdict import Requirement
from ..operations.call import Call
from ..operations.operation import DECLARED, Operation
from ..spec.builder import MODEL, Piece, build
from ..spec.placed import Placed, Placement, nested_placements
from ..spec.tensor import Tensor
from ..spec.types import ElementType
from .placements import for_tensor, placements_of
from .samples import A_FEW, Sample, Sampling


@dataclass(frozen=True)
class Case:
    """One call, and what must come of it."""

    type: ElementType
    sample: Sample | None  # None where the rule makes its own input
    variant: str
    given: dict[str, object]  # by the rule; a model may be given as one piece of it
    requirement: Requirement
    company: dict[str, object] | None = None  # the call's arguments, if it shared it with others

    @cached_property
    def arguments(self) -> dict[str, object]:
        return self.company or joined([self])

    @cached_property
    def has_piece(self) -> bool:
        return any(isinstance(value, Piece) for value in self.given.values())

    @property
    def id(self) -> str:
        """Permanent, such as "FLOAT/rank-3+fortran"."""
        if self.sample is None:
            return f"{self.type}/{self.variant}"
        return f"{self.sample.id}+{self.variant}" if self.variant else self.sample.id


@lru_cache(maxsize=256)  # several tools get the same model
def _built(pieces: tuple[Piece, ...]) -> dict[str, bytes]:
    return build(pieces)


def joined(cases: Sequence[Case]) -> dict[str, object]:
    """The arguments of one call for cases that differ only in their pieces."""
    arguments = dict(cases[0].given)
    for name, value in arguments.items():
        if isinstance(value, Piece):
            files = _built(tuple(cast(Piece, case.given[name]) for case in cases))
            arguments[name] = files if name == "files" else files[MODEL]
    return arguments


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    function: Callable[..., None]
    source: str
    inferred: bool  # the source does not say it; it is what we take to follow
    operations: tuple[Operation, ...]
    takes: type  # Array, Tensor, Placed or ElementType
    sampling: Sampling
    applies: Callable[[ElementType], bool]
    placements: Callable[[ElementType], list[Placement]]
    own_patterns: tuple[str, ...]
    deep_only: bool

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
        if self.takes is not Array:
            samples = [sample for sample in samples if sample.array.layout == "c"]
        return [case for sample in samples for case in self.cases_for(sample)]

    def generated_cases(self, samples: list[Sample]) -> list[Case]:
        """A generated tensor takes one placement, which is nested half of the time."""
        cases = []
        for sample in samples:
            placement = None
            if self.takes is Placed:
                type = sample.array.tensor.type
                number, is_nested = divmod(zlib.crc32(sample.id.encode()), 2)
                choices = (is_nested and nested_placements(type)) or self.placements(type)
                placement = choices[number % len(choices)]
            cases += self.cases_for(sample, placement)
        return cases

    def cases_for(self, sample: Sample, placement: Placement | None = None) -> list[Case]:
        tensor = sample.array.tensor
        if self.takes is Array:
            return self._record(tensor.type, sample, sample.array)
        if self.takes is Tensor:
            return self._record(tensor.type, sample.contiguous, tensor)
        chosen = [placement] if placement else for_tensor(tensor, self.placements(tensor.type))
        return [
            case
            for each in chosen
            for case in self._record(tensor.type, sample.contiguous, Placed(tensor, each), each)
        ]

    def _record(
        self,
        type: ElementType,
        sample: Sample | None,
        given: object,
        placement: Placement | None = None,
    ) -> list[Case]:
        calls: list[Call[object]] = []

        def record(**arguments: object) -> Call[object]:
            calls.append(Call(arguments))
            return calls[-1]

        self.function(record, given)
        cases = []
        for call in calls:
            assert call.requirement, f"{self.name} makes a call and requires nothing of it"
            variant = "+".join(str(part) for part in (placement, call.variant) if part)
            cases.append(Case(type, sample, variant, call.arguments, call.requirement))
        return cases


def any_type(type: ElementType) -> bool:
    return True


def numeric(type: ElementType) -> bool:
    return type.kind != "string"


def in_operators(type: ElementType) -> bool:
    return type.in_operators


def only(*names: str) -> Callable[[ElementType], bool]:
    return lambda type: type.name in names


def rule(
    *,
    stated_in: str = "",
    inferred_from: str = "",
    types: Callable[[ElementType], bool] = any_type,
    samples: Sampling = A_FEW,
    placements: Callable[[ElementType], list[Placement]] = placements_of,
    own_patterns: tuple[str, ...] = (),
    deep_only: bool = False,
) -> Callable[[Callable[..., None]], Rule]:
    """Make a test a rule. Its docstring is the clause, and it has two parameters.

    The first is annotated with the operation that it calls, or with a union of several. The second
    says what it is called with: each `Tensor` of `samples`, each `Array` (those tensors in each
    memory layout), each `Placed` (those tensors in each of `placements`), or the `ElementType`.

    A wrong shape, type, name or field is cited under a clause of its own, unless it is among
    `own_patterns`.
    """
    assert bool(stated_in) != bool(inferred_from), "give either stated_in or inferred_from"

    def make(function: Callable[..., None]) -> Rule:
        called, given, _ = get_type_hints(function).values()
        assert given in (Array, Tensor, Placed, ElementType), f"a rule cannot take {given}"
        return Rule(
            function=function,
            source=stated_in or inferred_from,
            inferred=bool(inferred_from),
            operations=tuple(DECLARED[each] for each in get_args(called) or [called]),
            takes=given,
            sampling=samples,
            applies=types,
            placements=placements,
            own_patterns=own_patterns,
            deep_only=deep_only,
        )

    return make
