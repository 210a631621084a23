"""Each place in which a model can hold a tensor. The tensor always reaches an output."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .builder import Draft
from .messages import (
    OWN_DOMAIN,
    Attribute,
    attribute,
    constant_node,
    graph,
    is_sparse,
    named,
    node,
    tensor_message,
    value_info,
)
from .schema import Message
from .tensor import Tensor
from .types import BOOL, STRING, ElementType

READ = "Read"  # an operator of our own, whose output is its input
# The IR versions that brought functions, and their default attributes.
FUNCTIONS_SINCE = 8
_DEFAULT_ATTRIBUTES = 9


@dataclass(frozen=True)
class Held:
    """A message that is to be placed, with the name, type and shape of its value."""

    message: Message
    name: str
    type: ElementType
    shape: tuple[int, ...]

    def info(self, name: str = "") -> Message:
        return value_info(name or self.name, self.type, self.shape)

    def constant(self) -> Message:
        return constant_node(self.type, self.name, self.message)

    def as_initializer(self, name: str) -> Message:
        """A graph that gives the value. A sparse one is read by an operator of our own."""
        if not is_sparse(self.message):
            initializer = named(self.message, name)
            return graph(name=name, initializers=[initializer], outputs=[self.info(name)])
        return graph(
            name=name,
            nodes=[_own_node(READ, name, inputs=(f"{name}_sparse",))],
            initializers=[named(self.message, f"{name}_sparse")],
            outputs=[self.info(name)],
        )


def _own_node(
    op_type: str, output: str, inputs: tuple[str, ...] = (), **attributes: Attribute
) -> Message:
    return node(op_type, inputs, [output], **attributes) | {"domain": OWN_DOMAIN}


def _add_nodes(draft: Draft, held: Held, *nodes: Message) -> None:
    draft.nodes += nodes
    draft.outputs.append(held.info())


def _initializer(draft: Draft, held: Held) -> None:
    draft.initializers.append(held.message)
    draft.outputs.append(value_info(held.name, held.type, held.shape, is_sparse(held.message)))


def _initializer_read(draft: Draft, held: Held) -> None:
    weight = f"{held.name}_weight"
    draft.initializers.append(named(held.message, weight))
    _add_nodes(draft, held, _own_node(READ, held.name, inputs=(weight,)))


def _constant(draft: Draft, held: Held) -> None:
    _add_nodes(draft, held, held.constant())


def _attribute(draft: Draft, held: Held) -> None:
    _add_nodes(draft, held, _own_node("Hold", held.name, weight=held.message))


def _attribute_list(draft: Draft, held: Held) -> None:
    _add_nodes(draft, held, _own_node("HoldList", held.name, weights=[held.message]))


def choosing(held: Held, output: str, label: str, branch: Message, taken: str) -> list[Message]:
    """Nodes that take the value from a branch of an If. The label sets their names apart."""
    blank = b"" if held.type is STRING else 0
    words = np.array([blank] * held.type.lanes, object)
    other = Tensor.from_words(held.type, [1] * len(held.shape), words)
    otherwise = graph(
        name="otherwise",
        nodes=[constant_node(held.type, f"other_{label}", tensor_message(other))],
        outputs=[value_info(f"other_{label}", held.type, other.shape)],
    )
    condition, is_then = f"condition_{label}", taken == "then"
    first, second = (branch, otherwise) if is_then else (otherwise, branch)
    return [
        constant_node(BOOL, condition, tensor_message(Tensor.of(BOOL, [], [int(is_then)]))),
        node("If", [condition], [output], then_branch=first, else_branch=second),
    ]


def _choosing(draft: Draft, held: Held) -> list[Message]:
    branch = held.as_initializer(f"{held.name}_inner")
    return choosing(held, held.name, str(len(draft.nodes)), branch, "then")


def _subgraph(draft: Draft, held: Held) -> None:
    _add_nodes(draft, held, *_choosing(draft, held))


def _subgraph_list(draft: Draft, held: Held) -> None:
    body = held.as_initializer(f"{held.name}_inner")
    _add_nodes(draft, held, _own_node("HoldGraphs", held.name, bodies=[body]))


def _add_function(draft: Draft, held: Held, body: list[Message], defaults: list[Message]) -> None:
    draft.needs_ir_version(_DEFAULT_ATTRIBUTES if defaults else FUNCTIONS_SINCE)
    op_type = held.name.upper()  # not the tensor's name, which an inliner would spread to others
    draft.functions.append(
        {
            "name": op_type,
            "output": [held.name],
            "node": body,
            "opset_import": draft.imports,
            "domain": OWN_DOMAIN,
            "attribute_proto": defaults,
        }
    )
    _add_nodes(draft, held, _own_node(op_type, held.name))


def _function(draft: Draft, held: Held) -> None:
    _add_function(draft, held, [held.constant()], [])


def _function_default(draft: Draft, held: Held) -> None:
    constant = held.constant()
    [value] = constant["attribute"]
    reference = {"name": value["name"], "type": value["type"], "ref_attr_name": "weight"}
    body = [constant | {"attribute": [reference]}]
    _add_function(draft, held, body, [attribute("weight", held.message)])


def _function_subgraph(draft: Draft, held: Held) -> None:
    _add_function(draft, held, _choosing(draft, held), [])


def _training(draft: Draft, held: Held) -> None:
    draft.training.append({"algorithm": held.as_initializer(held.name)})


def _training_initialization(draft: Draft, held: Held) -> None:
    start = graph(name=held.name, nodes=[held.constant()], outputs=[held.info()])
    draft.training.append({"initialization": start})


@dataclass(frozen=True, kw_only=True)
class Place:
    add: Callable[[Draft, Held], None]
    opset: int = 1  # the oldest that has the operators which it needs, for all the older types
    needs_operators: bool = False  # the type must be one that ONNX's operators take
    runs: bool = False  # a runtime has every operator that is needed to get a dense tensor out


IF_TAKES_BFLOAT16 = 16

# The keys are part of case ids.
PLACES = {
    "initializer": Place(add=_initializer, runs=True),
    "initializer+read": Place(add=_initializer_read),
    "constant": Place(add=_constant, needs_operators=True, runs=True),
    "attribute": Place(add=_attribute),
    "attribute+list": Place(add=_attribute_list),
    "subgraph": Place(add=_subgraph, opset=IF_TAKES_BFLOAT16, needs_operators=True, runs=True),
    "subgraph+list": Place(add=_subgraph_list),
    "function": Place(add=_function, needs_operators=True, runs=True),
    "function+default": Place(add=_function_default, needs_operators=True, runs=True),
    "function+subgraph": Place(
        add=_function_subgraph, opset=IF_TAKES_BFLOAT16, needs_operators=True, runs=True
    ),
    "training": Place(add=_training),
    "training+initialization": Place(add=_training_initialization),
}
