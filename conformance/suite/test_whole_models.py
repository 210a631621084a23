"""Tensors in every place of a model, stored in every way, through each tool that takes a model."""

from __future__ import annotations

from ..judge.arrays import ArrayOf
from ..judge.kept import Keeps
from ..judge.structure import Expected
from ..operations.models import EvaluateModel
from ..operations.runtimes import RunModel
from ..operations.transforms import (
    Compose,
    ConvertWhole,
    Extract,
    InferWhole,
    Inline,
    LoadAndSave,
    SaveWithExternalData,
    ThroughJson,
    ThroughOnnxText,
    ThroughRuntime,
    ThroughTextproto,
    Transform,
)
from ..rules.placements import for_evaluating, for_extracting, for_running
from ..rules.rule import rule
from ..rules.samples import MANY_TO_A_MODEL
from ..rules.tensors import through_host_floats
from ..spec.builder import SHARED
from ..spec.placed import Placed
from ..spec.walker import LITERALS

WHOLE_MODEL = "onnx.proto, ModelProto"
Tool = (
    Transform
    | LoadAndSave
    | ConvertWhole
    | InferWhole
    | Inline
    | Compose
    | ThroughTextproto
    | ThroughJson
    | ThroughOnnxText
)


@rule(inferred_from=WHOLE_MODEL, samples=MANY_TO_A_MODEL)
def test_a_tool_keeps_every_tensor(tool: Tool, placed: Placed) -> None:
    """Each tensor comes out once, with its bits, and points at no file that is not there.

    It may be moved, renamed, or stored in another way.
    """
    tool(files=placed).must_return(Keeps(placed))


@rule(inferred_from="onnx.proto, external_data", samples=MANY_TO_A_MODEL)
def test_moving_data_keeps_every_tensor(save: SaveWithExternalData, placed: Placed) -> None:
    """Each tensor comes out once, with its bits, whichever of them go into a data file.

    A save over the files that the model came from may be refused, as onnx's docs say that it is.
    """
    call = save(files=placed, location="model.data", threshold=0, same_folder=False)
    call.named("another-folder").must_return(Keeps(placed))
    call = save(files=placed, location=SHARED, threshold=32, same_folder=True).named("same-folder")
    call.may_refuse("a save over an earlier one").must_return(Keeps(placed))


@rule(inferred_from=WHOLE_MODEL, samples=MANY_TO_A_MODEL, placements=for_extracting)
def test_an_extract_keeps_what_its_outputs_need(extract: Extract, placed: Placed) -> None:
    """Each tensor that an output depends on comes out once, with its bits."""
    extract(files=placed).must_return(Keeps(placed))


@rule(inferred_from=WHOLE_MODEL, samples=MANY_TO_A_MODEL, placements=for_running)
def test_a_saved_session_keeps_what_its_outputs_need(save: ThroughRuntime, placed: Placed) -> None:
    """Each tensor that an output depends on comes out once, with its bits."""
    for name, external in (("", False), ("data-file", True)):
        call = save(files=placed, external=external).named(name)
        call.must_return(Keeps(placed))


def output_of(placed: Placed) -> Expected:
    tensor, storage = placed.dense, placed.placement.storage
    any_nan = storage in ("typed", *LITERALS) and through_host_floats(tensor.type, "typed")
    return {placed.name: ArrayOf(tensor, any_nan)}


@rule(stated_in="Constant, If and FunctionProto", samples=MANY_TO_A_MODEL, placements=for_running)
def test_a_run_gives_every_tensor(run: RunModel, placed: Placed) -> None:
    """An output has the value of the tensor that it comes from, wherever that is stored."""
    for name, optimise in (("", False), ("optimised", True)):
        call = run(files=placed, optimise=optimise).named(name)
        call.must_return(output_of(placed))


@rule(
    stated_in="Constant, If and FunctionProto", samples=MANY_TO_A_MODEL, placements=for_evaluating
)
def test_an_evaluation_gives_every_tensor(evaluate: EvaluateModel, placed: Placed) -> None:
    """An output has the value of the tensor that it comes from, wherever that is stored."""
    evaluate(files=placed).must_return(output_of(placed))
