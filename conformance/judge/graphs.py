"""The expectation about a graph that an optimiser has saved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..spec.schema import Message
from ..spec.sparse import Sparse
from ..spec.tensor import Tensor
from .mismatch import Mismatch, garbled
from .positions import Position
from .stored import stored_as
from .structure import Context, Expectation, check

KEPT_QUESTION = "the nodes that a saved model keeps"


@dataclass(frozen=True, kw_only=True)
class OptimisedGraph(Expectation):
    """An optimiser may choose what it stores and under which name, but not the bytes of a value.

    So a stored tensor is known by what it feeds: an output of the graph, or a node.
    """

    outputs: Mapping[str, Tensor | Sparse | None]  # None for one that depends on an input
    operands: Mapping[str, Tensor]  # by op_type: the one constant input of each original node
    fused: Tensor | None = None  # the constant input of a node that has replaced all the others
    files: Mapping[str, object]

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        graph = _Graph(actual if isinstance(actual, dict) else {}, at)
        used = [*self.outputs, *(name for node in graph.nodes for name in node.get("input", []))]
        for name in used:
            if name and graph.origin(name) not in graph.defined:
                wanted = f"a graph that has the value {name!r}"
                return [garbled(at.then("defines", name), wanted, sorted(graph.defined))]
        due = list(self._due(graph))
        if not due:
            return [garbled(at.then("stores"), "a graph that stores its constants", used)]
        mismatches = []
        for name, value in due:
            message, position = graph.stored[name]
            mismatches += check(stored_as(value, message, self.files), message, position, context)
        if self.operands:
            kept = " ".join(node.get("op_type", "") for node in graph.nodes)
            context.choices[KEPT_QUESTION] = kept or "none"
        return mismatches

    def _due(self, graph: _Graph) -> Iterator[tuple[str, Tensor | Sparse]]:
        """The name of each stored tensor whose value follows from its use, and that value."""
        for output, value in self.outputs.items():
            if value and graph.origin(output) in graph.stored:
                yield graph.origin(output), value
        for node in graph.nodes:
            operand = self.operands.get(node.get("op_type", ""))
            if self.fused and len(graph.nodes) == 1:
                operand = self.fused
            origins = [graph.origin(name) for name in node.get("input", [])]
            constants = [name for name in origins if name in graph.stored]
            if operand and constants:
                yield constants[0], operand


class _Graph:
    """A parsed GraphProto, with Constant nodes as stored tensors and Identity as a renaming."""

    def __init__(self, graph: Message, at: Position) -> None:
        self.stored: dict[str, tuple[Message, Position]] = {}
        self.nodes: list[Message] = []
        self._renamed: dict[str, str] = {}
        for field in ("initializer", "sparse_initializer"):
            for index, message in enumerate(graph.get(field, [])):
                name = message.get("values", message).get("name", "")
                self.stored[name] = message, at.then("member", field).then("item", index)
        for index, node in enumerate(graph.get("node", [])):
            self._add(node, at.then("member", "node").then("item", index))
        self.defined = {*self.stored, *(value.get("name", "") for value in graph.get("input", []))}
        self.defined.update(name for node in self.nodes for name in node.get("output", []))

    def origin(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _add(self, node: Message, at: Position) -> None:
        inputs, outputs = node.get("input", []), node.get("output", [])
        attributes = node.get("attribute", [])
        if node.get("op_type") == "Identity" and inputs and outputs:
            self._renamed[outputs[0]] = self.origin(inputs[0])
            return
        if node.get("op_type") == "Constant" and attributes and outputs:
            for field in ("t", "sparse_tensor"):
                if field in attributes[0]:
                    position = at.then("member", "attribute").then("item", 0).then("member", field)
                    self.stored[outputs[0]] = attributes[0][field], position
                    return
        self.nodes.append(node)
