"""What a model's nodes say about its tensors."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..spec.schema import Message
from ..tensor_files.opening import name_of_node

# The input of each operator that is a shape, axes or indices, and so is never huge.
_REDUCTIONS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
_COUNTING_INPUT = {
    "ConstantOfShape": 0,
    **dict.fromkeys(["Expand", "Pad", "Reshape", "Split", "Squeeze", "Tile", "Unsqueeze"], 1),
    **dict.fromkeys(["Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"], 1),
    **dict.fromkeys(["TopK", *(f"Reduce{name}" for name in _REDUCTIONS)], 1),
}
Scope = ChainMap[str, None]


class Use(NamedTuple):
    name: str
    user: str


def counting_inputs(nodes: Iterable[Message]) -> set[str]:
    names = set()
    for node in nodes:
        if (index := _COUNTING_INPUT.get(node.get("op_type", ""))) is not None:
            names.update(node.get("input", [])[index : index + 1])
    return names


def looks_for_nans(nodes: Iterable[Message]) -> bool:
    return any(node.get("op_type") in ("IsNaN", "Imputer") for node in nodes)


def undefined_values(model: Message) -> Iterator[Use]:
    """Each use of a name that nothing defines (IR.md, "Graphs")."""
    main = Scope(_defined_by(model["graph"]))
    yield from _undefined_in(model["graph"], main)
    for training in model.get("training_info", ()):
        for graph in (
            training[name] for name in ("initialization", "algorithm") if name in training
        ):
            yield from _undefined_in(graph, main.new_child(_defined_by(graph)))
    for function in model.get("functions", ()):
        body = {
            key: [{"name": name} for name in function.get(key, ())] for key in ("input", "output")
        }
        body["node"] = function.get("node", [])
        yield from _undefined_in(body, Scope(_defined_by(body)))


def _defined_by(graph: Message) -> dict[str, None]:
    named = [*graph.get("input", ()), *graph.get("initializer", ())]
    named += [sparse.get("values", {}) for sparse in graph.get("sparse_initializer", ())]
    names = [each.get("name", "") for each in named]
    names += [name for node in graph.get("node", ()) for name in node.get("output", ())]
    return dict.fromkeys(["", *names])  # an optional input that is left out has no name


def _undefined_in(graph: Message, scope: Scope) -> Iterator[Use]:
    local = scope.maps[0]
    for node in graph.get("node", ()):
        for name in node.get("input", ()):
            if name not in local and name not in scope:
                yield Use(name, name_of_node(node))
        for attribute in node.get("attribute", ()):
            if ("g" in attribute or "graphs" in attribute) and not attribute.get("ref_attr_name"):
                for inner in attribute.get("graphs") or [attribute["g"]]:
                    yield from _undefined_in(inner, scope.new_child(_defined_by(inner)))
    for output in graph.get("output", ()):
        if output.get("name", "") not in scope:
            yield Use(output["name"], "an output of its graph")
