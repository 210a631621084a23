"""Arrays that a caller hands to a runtime, in each way and each layout that people use."""

from __future__ import annotations

from functools import cache

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.ort_file import OrtFileOf
from ..judge.structure import Expected, Guard
from ..operations.inputs import Bind, Feed, FeedDlpack, FeedValue, UpdateInPlace
from ..operations.runtimes import RunAsOrtFile, RunWithArrays, RunWithFilesInMemory
from ..rules.models import graph_holding, in_files, model_files
from ..rules.rule import in_operators, numeric, only, rule
from ..rules.samples import FOR_ONE_SESSION
from ..rules.tensors import sibling
from ..spec.messages import (
    external_message,
    graph,
    model_bytes,
    node,
    tensor_message,
    value_info,
    value_infos,
)
from ..spec.tensor import Tensor
from ..spec.types import ElementType

IDENTITY = "Identity and Cast"
# Neither the spec nor a runtime's docs say whether these stand for a tensor.
OPEN_LAYOUTS = {
    "swapped": "an array with the other byte order",
    "unicode": "an array of fixed-width strings",
    "fixed-bytes": "an array of fixed-width strings",
}
GUARD = b"\x5a"


def in_buffers(type: ElementType) -> bool:
    return numeric(type) and type.in_operators and type.lanes == 1


@cache
def passing_on(type: ElementType, rank: int, op_type: str = "Identity") -> bytes:
    """A model for any shape of this rank, so that one session serves many arrays."""
    attributes = {"to": type.code} if op_type == "Cast" else {}
    x, y = (value_info(name, type, [None] * rank) for name in "xy")
    main = graph(nodes=[node(op_type, ["x"], ["y"], **attributes)], inputs=[x], outputs=[y])
    return model_bytes(main, type.opset)


def model_for(array: Array, op_type: str = "Identity") -> bytes:
    return passing_on(array.tensor.type, len(array.tensor.shape), op_type)


def refusal_question(array: Array) -> str:
    return OPEN_LAYOUTS.get(array.layout, "")


def guard_for(tensor: Tensor) -> bytes:
    """Long enough to catch, and so make harmless, a copy of one whole byte for each element."""
    return GUARD * 64 * (1 + tensor.size // 64)


def guarded(tensor: Tensor) -> Expected:
    guard = Guard(guard_for(tensor))
    return {"output": ArrayOf(tensor), "guards": [guard, guard]}


@rule(inferred_from=IDENTITY, samples=FOR_ONE_SESSION, types=in_operators)
def test_an_input_comes_back_as_it_was(feed: Feed | FeedValue | FeedDlpack, array: Array) -> None:
    """The output has the elements of the input.

    An array in the other byte order, or of fixed-width strings, may be refused.
    """
    call = feed(model=model_for(array), array=array)
    call.may_refuse(refusal_question(array)).must_hold(array.tensor)


@rule(inferred_from=IDENTITY, samples=FOR_ONE_SESSION, types=only("STRING"))
def test_bytes_of_fixed_width_come_back(feed: Feed | FeedValue, tensor: Tensor) -> None:
    """The output has the elements of the input, also those that fill their width."""
    array = Array(tensor, "fixed-bytes")
    call = feed(model=model_for(array), array=array).named(array.layout)
    call.may_refuse(refusal_question(array)).must_hold(tensor)


@rule(inferred_from=IDENTITY, samples=FOR_ONE_SESSION, types=in_buffers)
def test_an_update_fills_just_its_buffer(update: UpdateInPlace, array: Array) -> None:
    """The output has the elements of the input, and no byte round the buffer changes."""
    call = update(model=model_for(array), array=array, guard=guard_for(array.tensor))
    call.may_refuse(refusal_question(array)).must_return(guarded(array.tensor))


@rule(inferred_from=IDENTITY, samples=FOR_ONE_SESSION, types=in_buffers)
def test_a_bound_output_fills_just_its_buffer(bind: Bind, array: Array) -> None:
    """The output has the elements of the input, and no byte round its buffer changes."""
    tensor = array.tensor
    for op_type in ("Identity", "Cast"):
        model = model_for(array, op_type)
        call = bind(model=model, array=array, data_type=tensor.type.code, guard=guard_for(tensor))
        call.named(op_type).may_refuse(refusal_question(array))
        call.must_return(guarded(tensor))


@rule(inferred_from="onnx.proto, external_data", types=in_buffers)
def test_an_array_stands_in_for_a_file(run: RunWithArrays, array: Array) -> None:
    """An array is in memory and not in a file, so its elements are taken as they are."""
    tensor = array.tensor
    missing = external_message(tensor, "w", location="missing.bin")
    main = graph(initializers=[missing], outputs=value_infos({"w": tensor}))
    call = run(model=model_bytes(main, tensor.type.opset), array=array)
    call.may_refuse(refusal_question(array)).must_return([ArrayOf(tensor)])


@rule(stated_in="onnx.proto, external_data", types=numeric)
def test_a_file_in_memory_is_little_endian(run: RunWithFilesInMemory, tensor: Tensor) -> None:
    """The bytes of a data file are those that raw_data would have, on disk or not."""
    tensors = {"shared": tensor, "alone": sibling(tensor)}
    messages, data = in_files(tensors)
    main = graph_holding(tensor.type, "initializer", messages, outputs=value_infos(tensors))
    call = run(files=model_files(main, tensor.type.opset, data))
    call.must_return([ArrayOf(held) for held in tensors.values()])


@rule(inferred_from="ort.fbs, Tensor, and onnx.proto, raw_data", types=numeric)
def test_the_ort_format_is_little_endian(run: RunAsOrtFile, tensor: Tensor) -> None:
    """FlatBuffers are little-endian on every host, and so is the raw_data in one."""
    main = graph(
        initializers=[tensor_message(tensor, name="w")], outputs=value_infos({"w": tensor})
    )
    call = run(model=model_bytes(main, tensor.type.opset))
    call.must_return({"file": OrtFileOf(tensor), "outputs": [ArrayOf(tensor)]})
