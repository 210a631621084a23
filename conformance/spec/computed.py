"""A rewrite of one type and size, as a piece of a model, and what it must compute."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from .builder import Draft, Piece
from .evaluation import Evaluation, scope_of
from .messages import graph, value_info
from .operators import tensor_of
from .rewrites import INPUT, NUMBER, REWRITES, Fragment
from .tensor import Tensor
from .types import ElementType

# Bytes of the largest tensor. Libraries store a tensor in another way from 128 bytes on, and again
# from 1 KiB on. The keys are part of case ids.
SIZES = {"small": 120, "medium": 128, "large": 1088}
# Some tools leave a node alone if it gives an output. For these types, another node reads it too.
READ_TOO = ("FLOAT", "FLOAT16", "INT32", "INT64")


@dataclass(frozen=True)
class Computed(Piece):
    rewrite: str
    type: ElementType
    size: str = "small"
    is_read: bool = False

    @property
    def variant(self) -> str:
        size = self.size if REWRITES[self.rewrite].has_sizes else ""
        return "+".join(filter(None, [self.rewrite, size, "read" * self.is_read]))

    @property
    def name(self) -> str:
        return f"{self.type}_{self.variant}_result".lower().replace("+", "_").replace("-", "_")

    @property
    def opset(self) -> int:
        """One in which every operator here takes the type, if it ever does."""
        if self.type.in_numpy:
            return 21 if self.type.name in ("INT16", "UINT16") else 16
        return max(self.type.opset, 22)

    @property
    def family(self) -> object:
        return self._fragment.input

    @property
    def inputs(self) -> dict[str, Tensor]:
        return {INPUT: self._fragment.input} if self._fragment.input else {}

    @property
    def expected(self) -> Tensor:
        return self._evaluated[0]

    @property
    def operators(self) -> list[str]:
        """Those that are run on the way to the result."""
        return self._evaluated[1]

    def add_to(self, draft: Draft) -> None:
        draft.nodes += self._fragment.nodes
        draft.initializers += self._fragment.initializers
        draft.inputs = [value_info(name, x.type, x.shape) for name, x in self.inputs.items()]
        draft.outputs.append(value_info(self.name, self.expected.type, self.expected.shape))

    @cached_property
    def _fragment(self) -> Fragment:
        elements = SIZES[self.size] * 8 // (self.type.bits * self.type.lanes or 64)
        fragment = Fragment(self.name.removesuffix("_result"), self.type, elements)
        result = REWRITES[self.rewrite].build(fragment)
        if self.is_read:
            fragment.apply("Add", result, fragment.fed(NUMBER))
        fragment.nodes[-1]["output"] = [self.name]
        return fragment

    @cached_property
    def _evaluated(self) -> tuple[Tensor, list[str]]:
        main = graph(nodes=self._fragment.nodes, initializers=self._fragment.initializers)
        evaluation = Evaluation({}, self.inputs)
        return tensor_of(evaluation.value(self.name, scope_of(main))), evaluation.operators


@cache
def computed_of(type: ElementType) -> list[Computed]:
    pieces = [
        Computed(name, type, size)
        for name, rewrite in REWRITES.items()
        if rewrite.takes(type)
        for size in (SIZES if rewrite.has_sizes else ["small"])
    ]
    folded = [each for each in pieces if not each.inputs and each.expected.type is type]
    read = [Computed(each.rewrite, type, each.size, is_read=True) for each in folded]
    return pieces + (read if type.name in READ_TOO else [])
