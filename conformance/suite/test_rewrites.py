"""Models that invite folding and fusing. That is where a tool writes tensors of its own."""

from __future__ import annotations

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.computes import Computes
from ..operations.runtimes import RunRewritten, SaveRewritten
from ..operations.transforms import Transform
from ..rules.rule import in_operators, rule
from ..spec.computed import computed_of
from ..spec.types import ElementType

OPERATORS = "the definition of each operator"


@rule(inferred_from=OPERATORS, types=in_operators)
def test_a_tool_keeps_what_a_model_computes(tool: Transform, type: ElementType) -> None:
    """The model that comes out gives the same outputs as the one that went in.

    A tool need not fold or fuse anything. The report says which rewrites it made.
    """
    for piece in computed_of(type):
        tool(files=piece).named(piece.variant).must_return(Computes(piece))


@rule(inferred_from=OPERATORS, types=in_operators)
def test_an_optimised_model_computes_the_same(save: SaveRewritten, type: ElementType) -> None:
    """The model that is saved gives the same outputs as the one that was loaded."""
    for piece in computed_of(type):
        for storage, external in (("", False), ("data-file", True)):
            call = save(files=piece, external=external).named(piece.variant, storage)
            call.must_return(Computes(piece))


@rule(stated_in=OPERATORS, types=in_operators)
def test_optimising_changes_no_output(run: RunRewritten, type: ElementType) -> None:
    """Each output has the value that its operators define, whatever is folded or fused first."""
    for piece in computed_of(type):
        inputs = {name: Array(tensor) for name, tensor in piece.inputs.items()}
        for name, optimise in (("", False), ("optimised", True)):
            call = run(files=piece, inputs=inputs, optimise=optimise).named(piece.variant, name)
            call.must_return({piece.name: ArrayOf(piece.expected)})
