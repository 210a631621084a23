"""Places that are composed: a tensor in branches and functions, one within another."""

from __future__ import annotations

import itertools
from functools import partial
from typing import NamedTuple

from .builder import Draft
from .messages import OWN_DOMAIN, constant_node, graph, named, node
from .places import FUNCTIONS_SINCE, IF_TAKES_BFLOAT16, Held, Place, choosing
from .schema import Message

# These are part of case ids, as in "nested+then+call+outer".
STEPS = ("then", "else", "call")  # a branch of an If, or the body of a function
# What gives the value in the innermost of them: a Constant, a node that reads an initializer there,
# or one that reads an initializer of the main graph.
SOURCES = ("constant", "local", "outer")
DEEPEST = 3


class _Body(NamedTuple):
    nodes: list[Message]
    initializers: list[Message]


def _add(steps: tuple[str, ...], source: str, draft: Draft, held: Held) -> None:
    weight = f"{held.name}_weight"
    if source == "outer":
        draft.initializers.append(named(held.message, weight))

    def body(steps: tuple[str, ...], output: str) -> _Body:
        if not steps and source == "constant":
            return _Body([constant_node(held.type, output, held.message)], [])
        if not steps:
            local = [named(held.message, weight)] if source == "local" else []
            return _Body([node("Identity", [weight], [output])], local)
        inner_output, depth = f"{held.name}_{len(steps)}", len(steps)
        if steps[0] != "call":
            inner = body(steps[1:], inner_output)
            outputs = [held.info(inner_output)]
            branch = graph(nodes=inner.nodes, initializers=inner.initializers, outputs=outputs)
            return _Body(
                choosing(held, output, f"{len(draft.outputs)}_{depth}", branch, steps[0]), []
            )
        draft.needs_ir_version(FUNCTIONS_SINCE)
        inputs = [weight] if source == "outer" else []
        function: Message = {
            "name": inner_output.upper(),
            "input": inputs,
            "output": [inner_output],
        }
        function |= {"opset_import": draft.imports, "domain": OWN_DOMAIN}
        draft.functions.append(function)  # before those that it calls, as the draft reverses them
        function["node"] = body(steps[1:], inner_output).nodes
        return _Body([node(inner_output.upper(), inputs, [output]) | {"domain": OWN_DOMAIN}], [])

    draft.nodes += body(steps, held.name).nodes
    draft.outputs.append(held.info())


def _nested(depth: int) -> dict[str, Place]:
    return {
        "+".join(["nested", *steps, source]): Place(
            add=partial(_add, steps, source),
            opset=IF_TAKES_BFLOAT16,
            needs_operators=True,
            runs=True,
        )
        for steps in itertools.product(STEPS, repeat=depth)
        for source in SOURCES
        if not (source == "local" and steps[-1] == "call")  # a function has no initializers
    }


NESTED = {name: place for depth in range(1, DEEPEST + 1) for name, place in _nested(depth).items()}
