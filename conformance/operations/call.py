"""A call to an operation, recorded with what must come of it and sent later in a batch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import Serialised, TensorProtoOf
from ..judge.structure import Expected
from ..judge.verdict import Requirement
from ..spec.messages import Form
from ..spec.tensor import Tensor

Result = TypeVar("Result")


@dataclass
class Call(Generic[Result]):
    arguments: dict[str, object]
    variant: str = ""  # tells apart the calls for one input, and is part of the case's id
    open_question: str = ""
    requirement: Requirement | None = None

    def named(self, *parts: str) -> Call[Result]:
        self.variant = "+".join(part for part in parts if part)
        return self

    def may_refuse(self, question: str) -> Call[Result]:
        """For input that is invalid, or that the docs leave open; unless `question` is empty."""
        self.open_question = question
        return self

    def must_return(self, expected: Expected) -> None:
        self.requirement = Requirement(expected=expected, may_refuse=self.open_question)

    def must_refuse(self, made_from: Tensor | None = None) -> None:
        """`made_from` is the tensor that was spoilt, by which a wrong answer can be described."""
        self.requirement = Requirement(must_refuse=True, made_from=made_from)

    def must_accept(self: Call[None]) -> None:
        self.must_return(None)

    def must_hold(self: Call[Array], tensor: Tensor, any_nan: bool = False) -> None:
        self.must_return(ArrayOf(tensor, any_nan))

    def must_store(self: Call[bytes], tensor: Tensor, name: str, form: Form | None = None) -> None:
        self.must_return(Serialised("TensorProto", TensorProtoOf(tensor, name=name, form=form)))
