"""Computes an output of a small model, to learn what a tool has made of it.

It has the operators of our own models, and those that optimisers turn them into. It computes in
float64, which is exact for the small whole numbers that those models have.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from .decoding import decode
from .operators import OPERATORS, Value, value_of
from .schema import Message
from .sparse import Sparse
from .tensor import Tensor
from .types import FLOAT
from .values import numbers
from .walker import LITERALS, as_tensor
from .wire import Buffer

_OWN_DOMAINS = ("", "ai.onnx")
# By name: the tensor or the node that gives it.
Scope = ChainMap[str, Message]


class UndefinedValue(Exception):
    pass


class UnknownOperator(Exception):
    pass


@dataclass
class Evaluation:
    """Only the nodes that an output needs are run, so that one broken part hides no other."""

    files: Mapping[str, Buffer]
    inputs: Mapping[str, Tensor]
    swapped: frozenset[str] = frozenset()  # tensors to read in the other byte order
    # What was needed.
    tensors: dict[str, Tensor] = field(default_factory=dict)
    operators: list[str] = field(default_factory=list)

    def value(self, name: str, scope: Scope) -> Value:
        """Raises the errors above, MalformedTensor, and NumPy's for operands that do not fit."""
        if name not in scope:
            if name not in self.inputs:
                raise UndefinedValue(name)
            return value_of(self.inputs[name])
        source = scope[name]
        if "op_type" not in source:
            return self._stored(name, source)
        op_type, domain = source["op_type"], source.get("domain", "")
        attributes = {each.get("name", ""): each for each in source.get("attribute", ())}
        if domain not in _OWN_DOMAINS or op_type not in (*OPERATORS, "Constant", "If"):
            raise UnknownOperator(f"{domain}.{op_type}".lstrip("."))
        if op_type == "Constant":
            [(kind, attribute)] = attributes.items()
            literal = kind in LITERALS and as_tensor(attribute, *LITERALS[kind])
            return self._stored(name, literal or attribute.get("t") or attribute["sparse_tensor"])
        if op_type != "Identity":
            self.operators.append(op_type)
        operands = [self.value(each, scope) if each else None for each in source.get("input", ())]
        if op_type == "If":
            assert operands[0]
            branch = attributes["then_branch" if operands[0].array.item() else "else_branch"]["g"]
            output = branch["output"][source["output"].index(name)]["name"]
            return self.value(output, scope_of(branch, scope))
        plain = {key: self._attribute(name, each) for key, each in attributes.items()}
        operator: Callable[..., Value] = OPERATORS[op_type]
        with np.errstate(all="ignore"):
            return operator(*operands, **plain)

    def _stored(self, name: str, message: Message) -> Value:
        found = decode(message, self.files)
        tensor = self.tensors[name] = found.dense() if isinstance(found, Sparse) else found
        return value_of(
            tensor.with_words(tensor.words.byteswap()) if name in self.swapped else tensor
        )

    def _attribute(self, output: str, attribute: Message) -> object:
        if "t" in attribute:
            return self._stored(f"{attribute['name']} of {output}", attribute["t"])
        if "f" in attribute:
            return float(numbers(FLOAT, np.array([attribute["f"]]))[0])
        return attribute.get("ints", attribute.get("s", attribute.get("i", 0)))


def scope_of(graph: Message, outer: Scope | None = None) -> Scope:
    sources = {each.get("name", ""): each for each in graph.get("initializer", ())}
    for sparse in graph.get("sparse_initializer", ()):
        sources[sparse.get("values", {}).get("name", "")] = sparse
    for node in graph.get("node", ()):
        sources |= dict.fromkeys(node.get("output", ()), {"op_type": ""} | node)
    return Scope(sources) if outer is None else outer.new_child(sources)
