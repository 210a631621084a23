"""Which placements a rule's tensors take."""

from __future__ import annotations

from functools import cache

from ..spec.placed import DENSE, Placement, placements
from ..spec.tensor import Tensor
from ..spec.types import ElementType
from ..spec.walker import LITERALS

# Whether a tool finds a tensor does not depend on its type, and each refusal costs a call. So these
# take every placement, and the other types take the usual ones.
IN_EVERY_PLACEMENT = ("FLOAT", "STRING")
USUAL_PLACES = ("initializer", "constant", "attribute", "subgraph", "function")

# Nested placements in which generated tensors have shown a fault, so that every run has them.
NESTED_GOLDEN = {
    "FLOAT": [
        Placement("nested+then+outer", "raw"),
        Placement("nested+then+then+constant", "raw"),
        Placement("nested+then+call+constant", "raw"),
        Placement("nested+call+then+local", "external"),
    ],
    "FLOAT8E4M3FN": [Placement("nested+call+call+outer", "raw")],
}


@cache
def placements_of(type: ElementType) -> list[Placement]:
    chosen = placements(type)
    if type.name not in IN_EVERY_PLACEMENT:
        usual = [each for each in chosen if each.place in USUAL_PLACES]
        chosen = [each for each in usual if each.storage in (*DENSE, *LITERALS)]
    return chosen + NESTED_GOLDEN.get(type.name, [])


@cache
def for_extracting(type: ElementType) -> list[Placement]:
    """An extract has by design only what inference needs, which it finds by following nodes."""
    needed = [each for each in placements_of(type) if not each.place.startswith("training")]
    if type.name in IN_EVERY_PLACEMENT:
        return needed
    return [
        each._replace(place="initializer+read") if each.place == "initializer" else each
        for each in needed
    ]


@cache
def for_running(type: ElementType) -> list[Placement]:
    """Those from which ONNX's own operators give a dense tensor."""
    return [
        each
        for each in placements_of(type)
        if each.definition.runs and not (each.is_sparse and _is_initializer(each))
    ]


@cache
def for_evaluating(type: ElementType) -> list[Placement]:
    """For an evaluator, which may return a sparse tensor as it is."""
    return [each for each in for_running(type) if not each.is_sparse]


def for_tensor(tensor: Tensor, choices: list[Placement]) -> list[Placement]:
    """An empty tensor is a trap in how it is stored and not in where, so it takes few places."""
    if tensor.size:
        return choices
    places = ("initializer", "initializer+read", "constant")
    return [each for each in choices if each.place in places and each.storage in DENSE]


def _is_initializer(placement: Placement) -> bool:
    return placement.place in ("initializer", "subgraph", "function+subgraph")
