"""The expectation that a model which a tool has rewritten computes what it did before."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from ..spec.builder import MODEL
from ..spec.computed import Computed
from ..spec.decoding import MalformedTensor
from ..spec.evaluation import Evaluation, Scope, UndefinedValue, UnknownOperator, scope_of
from ..spec.operators import tensor_of, value_of
from ..spec.tensor import Tensor
from .elements import Elements, excerpts_at
from .messages import Serialised, parsed
from .mismatch import Excerpt, Mismatch
from .positions import Position, Probe
from .structure import Context, Expectation, Fields, check

MOST_SUSPECTS = 8  # stored tensors, of which each set is tried swapped
_ANY_MODEL = {MODEL: Serialised("ModelProto", Fields())}
# What the evaluation of a broken model may raise.
_BROKEN = (ArithmeticError, AssertionError, LookupError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class Computes(Expectation):
    """Files whose model gives the piece's result, by whatever nodes and tensors."""

    piece: Computed

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if (unreadable := check(_ANY_MODEL, actual, at, context)) or not isinstance(actual, dict):
            return unreadable
        files = {name: data for name, data in actual.items() if isinstance(data, bytes)}
        evaluation = Evaluation(files, self.piece.inputs)
        try:
            mismatch = self._compare(self._result(evaluation), at, context)
        except (UnknownOperator, NotImplementedError) as error:
            context.unchecked = f"a result with {error}, which the suite cannot evaluate"
            return []
        except UndefinedValue as error:
            mismatch = self._broken("dropped", f"nothing gives the value {str(error)!r}", at)
        except MalformedTensor as error:
            pattern = "dangling" if "no such file" in str(error) else "garbled"
            mismatch = self._broken(pattern, f"of a tensor that it needs, {error}", at)
        except _BROKEN as error:
            mismatch = self._broken("garbled", f"it cannot be computed: {error}", at)
        if mismatch:
            return [self._with_swapped_tensor(mismatch, evaluation)]
        is_rewritten = sorted(evaluation.operators) != sorted(self.piece.operators)
        context.rewrites[self.piece.rewrite] = is_rewritten
        return []

    def _result(self, evaluation: Evaluation) -> Tensor:
        scope, outputs = _graph(evaluation.files[MODEL])
        if self.piece.name not in outputs:
            raise UndefinedValue(self.piece.name)
        return tensor_of(evaluation.value(self.piece.name, scope))

    def _probe(self, at: Position, element: int = 0) -> Probe:
        expected = self.piece.expected
        value = value_of(expected).array.flat[element]
        value = value.decode() if isinstance(value, bytes) else value.item()
        return Probe(at.then("computed", self.piece.name, element), (list(expected.shape), value))

    def _broken(self, pattern: str, detail: str, at: Position) -> Mismatch:
        return Mismatch(patterns=(pattern,), detail=detail, probes=(self._probe(at),))

    def _compare(self, found: Tensor, at: Position, context: Context) -> Mismatch | None:
        expected = self.piece.expected
        if (found.type, found.shape) != (expected.type, expected.shape):
            above, below = (Excerpt("", f"{t.type}{list(t.shape)}") for t in (expected, found))
            pattern = "shape" if found.type is expected.type else "type"
            return replace(self._broken(pattern, "of the output", at), expected=above, actual=below)

        def locate(held: Tensor, lane: int) -> tuple[str, Probe]:
            return "in the output of the new model", self._probe(at, lane // held.type.lanes)

        return next(iter(Elements(expected).compare(found, locate, context)), None)

    def _with_swapped_tensor(self, mismatch: Mismatch, evaluation: Evaluation) -> Mismatch:
        """If the result is right once some stored tensors are swapped, those are the fault."""
        suspects = [name for name, each in evaluation.tensors.items() if each.type.width > 1]
        suspects = suspects[:MOST_SUSPECTS]
        sizes = range(1, len(suspects) + 1)
        for names in (each for size in sizes for each in itertools.combinations(suspects, size)):
            if self._is_right_with(frozenset(names), evaluation.files):
                stored = evaluation.tensors[names[0]]
                right = stored.with_words(stored.words.byteswap())
                element = int((right.words != stored.words).argmax()) // stored.type.lanes
                above, below = excerpts_at(right, stored, element)
                detail = f"the new model is right only with these swapped: {', '.join(names)}"
                swap = replace(mismatch, patterns=("byte-swap",), detail=detail, conclusive=True)
                return replace(swap, expected=above, actual=below)
        return mismatch

    def _is_right_with(
        self, swapped: frozenset[str], files: Mapping[str, bytes | memoryview]
    ) -> bool:
        try:
            return (
                self._result(Evaluation(files, self.piece.inputs, swapped)) == self.piece.expected
            )
        except (*_BROKEN, UndefinedValue, UnknownOperator, NotImplementedError):
            return False


@lru_cache(maxsize=4)  # many cases share one answer
def _graph(model: bytes) -> tuple[Scope, set[str]]:
    graph = parsed("ModelProto", model, "protobuf").get("graph", {})
    return scope_of(graph), {output.get("name", "") for output in graph.get("output", ())}
