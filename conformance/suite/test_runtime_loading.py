"""Models that a runtime loads and runs. Each way to hold a tensor has its own decoder there."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ..judge.arrays import ArrayOf
from ..judge.structure import Expected
from ..operations.operation import Files
from ..operations.runtimes import (
    RunConstants,
    RunExternalConstants,
    RunExternalInitializers,
    RunInitializers,
    RunShapes,
    RunSparseConstants,
    RunSparseIndices,
    RunSparseInitializers,
)
from ..rules import malformed
from ..rules.models import HOLDERS, Holder, graph_holding, in_files, model_files, opset_to_transpose
from ..rules.rule import in_operators, numeric, only, rule
from ..rules.tensors import checksum, scattered, sibling, six_elements, through_host_floats
from ..spec.messages import Form, forms, node, tensor_message, value_info, value_infos
from ..spec.schema import Message
from ..spec.sparse import Sparse, has_zero, per_axis
from ..spec.tensor import Tensor
from ..spec.types import INT64, UINT8, ElementType
from ..spec.values import from_values, largest

Run = RunInitializers  # every operation here has this signature


def numeric_in_constant(type: ElementType) -> bool:
    return numeric(type) and type.in_operators


def sparse_in_operators(type: ElementType) -> bool:
    return has_zero(type) and type.in_operators


def run_both_ways(
    run: Run, files: Files, expected: Expected, name: str = "", question: str = ""
) -> None:
    """With graph optimisation off, and on."""
    for optimise, suffix in ((False, ""), (True, "optimised")):
        call = run(files=files, optimise=optimise).named(name, suffix)
        call.may_refuse(question).must_return(expected)


def run_inline(run: Run, holder: Holder, tensor: Tensor) -> None:
    type = tensor.type
    # They differ, or the optimiser would keep only one of them.
    tensors = dict(zip(forms(type), (tensor, sibling(tensor)), strict=False))
    messages: dict[str, Message] = {
        form: tensor_message(held, form) for form, held in tensors.items()
    }
    outputs = [value_info(form, type, tensor.shape) for form in tensors]
    files = model_files(graph_holding(type, holder, messages, outputs=outputs), type.opset)
    expected = [ArrayOf(held, through_host_floats(type, form)) for form, held in tensors.items()]
    run_both_ways(run, files, expected)


@rule(stated_in="onnx.proto, GraphProto")
def test_an_initializer_gives_its_tensor(run: RunInitializers, tensor: Tensor) -> None:
    """An initializer is a constant input of the graph, in raw_data or in the typed field."""
    run_inline(run, "initializer", tensor)


@rule(stated_in="Constant", types=in_operators)
def test_a_constant_gives_its_tensor(run: RunConstants, tensor: Tensor) -> None:
    """The output has the same value as the tensor that is provided."""
    run_inline(run, "constant", tensor)


def files_with(type: ElementType, holder: Holder, message: Message) -> Files:
    outputs = [value_info("w", type, [None])]
    return model_files(graph_holding(type, holder, {"w": message}, outputs=outputs), type.opset)


def run_malformed(run: Run, holder: Holder, type: ElementType) -> None:
    for form in forms(type):
        unreadable = [*malformed.too_short(type, form), *malformed.invalid_type(type, form)]
        if form == "typed":
            unreadable.append(malformed.wrong_field(type))
        for bad in unreadable:
            call = run(files=files_with(type, holder, bad.message), optimise=False)
            call.named(bad.name, form).must_refuse()
        for bad in malformed.with_every_element(type, form):
            call = run(files=files_with(type, holder, bad.message), optimise=False)
            call.named(bad.name, form).may_refuse(bad.question)
            call.must_return([ArrayOf(six_elements(type), any_nan=True)])


@rule(inferred_from="onnx.proto, dims and data_type")
def test_a_malformed_initializer_is_not_made_up(run: RunInitializers, type: ElementType) -> None:
    """A tensor without a valid type, or without all its elements in a right field, is refused.

    One that is malformed and has every element may also be read.
    """
    run_malformed(run, "initializer", type)


@rule(inferred_from="onnx.proto, dims and data_type", types=in_operators)
def test_a_malformed_constant_is_not_made_up(run: RunConstants, type: ElementType) -> None:
    """A tensor without a valid type, or without all its elements in a right field, is refused."""
    run_malformed(run, "constant", type)


def run_external(run: Run, holder: Holder, tensor: Tensor) -> None:
    tensors = {"shared": tensor, "alone": sibling(tensor)}
    messages, data = in_files(tensors)
    main = graph_holding(tensor.type, holder, messages, outputs=value_infos(tensors))
    expected = [ArrayOf(held) for held in tensors.values()]
    run_both_ways(run, model_files(main, tensor.type.opset, data), expected)


@rule(stated_in="onnx.proto, external_data", types=numeric)
def test_an_initializer_is_read_from_its_file(run: RunExternalInitializers, tensor: Tensor) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long."""
    run_external(run, "initializer", tensor)


@rule(stated_in="onnx.proto, external_data", types=numeric_in_constant)
def test_a_constant_is_read_from_its_file(run: RunExternalConstants, tensor: Tensor) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long."""
    run_external(run, "constant", tensor)


def run_short_files(run: Run, holder: Holder, type: ElementType) -> None:
    for short in malformed.short_files(type):
        files = files_with(type, holder, short.message) | short.files
        run(files=files, optimise=False).named(short.name).must_refuse()


@rule(inferred_from="onnx.proto, external_data", types=numeric)
def test_an_initializer_needs_all_its_bytes(
    run: RunExternalInitializers, type: ElementType
) -> None:
    """A reader cannot take elements from past the end of the file, or past `length`."""
    run_short_files(run, "initializer", type)


@rule(inferred_from="onnx.proto, external_data", types=numeric_in_constant)
def test_a_constant_needs_all_its_bytes(run: RunExternalConstants, type: ElementType) -> None:
    """A reader cannot take elements from past the end of the file, or past `length`."""
    run_short_files(run, "constant", type)


def transposing(
    holder: Holder, tensors: Mapping[str, Sparse], index_form: Form = "raw"
) -> tuple[Files, Expected]:
    """A runtime may return a sparse output as it is, so an operator reads each one first."""
    results = {name: sparse.dense().transposed() for name, sparse in tensors.items()}
    type = next(iter(results.values())).type
    messages = {f"{name}-in": sparse.message(index_form) for name, sparse in tensors.items()}
    nodes = [node("Transpose", [f"{name}-in"], [name]) for name in tensors]
    main = graph_holding(type, holder, messages, nodes=nodes, outputs=value_infos(results))
    expected = [ArrayOf(result) for result in results.values()]
    return model_files(main, opset_to_transpose(type)), expected


@rule(stated_in="onnx.proto, SparseTensorProto", types=sparse_in_operators)
def test_a_sparse_initializer_is_filled_out(run: RunSparseInitializers, tensor: Tensor) -> None:
    """The values stand at their indices, and every other element is zero or the empty string.

    The model may be refused: onnx's type inference does not let a dense operator read a sparse
    initializer, although runtimes do. Swapped indices would be refused too, so it is also asked
    with indices in the typed field, which no host need swap.
    """
    question = "a sparse initializer as the input of a dense operator"
    files, expected = transposing("initializer", scattered(tensor))
    run_both_ways(run, files, expected, question=question)
    files, expected = transposing("initializer", scattered(tensor), "typed")
    run_both_ways(run, files, expected, "typed", question)


@rule(stated_in="Constant, sparse_value", types=sparse_in_operators)
def test_a_sparse_constant_is_filled_out(run: RunSparseConstants, tensor: Tensor) -> None:
    """The output is the dense tensor that the sparse one stands for."""
    files, expected = transposing("constant", scattered(tensor))
    run_both_ways(run, files, expected)


def run_indices(run: Run, name: str, indices: Tensor, dims: tuple[int, ...]) -> None:
    """With a byte that is not zero at each index."""
    marks = from_values(UINT8, np.arange(indices.shape[0]) % 255 + 1)
    question = "" if indices.type is INT64 else "sparse indices narrower than 64 bits"
    for form in forms(indices.type):
        files, expected = transposing("constant", {"w": Sparse(marks, indices, dims)}, form)
        run_both_ways(run, files, expected, f"{name}+{form}", question)


@rule(stated_in="onnx.proto, SparseTensorProto", types=only("INT64", "INT32", "INT16", "INT8"))
def test_indices_are_read_as_any_tensor_is(run: RunSparseIndices, tensor: Tensor) -> None:
    """The indices are a tensor: one flat index for each value, or a row of one for each axis.

    Indices narrower than 64 bits may be refused, as onnx's checker does.
    """
    type = tensor.type
    # Indices go as high as the type and three bytes allow. The tensor gives the gaps between them.
    dims = (min(258, largest(type) - 1), min(300, largest(type)))
    places = {"flat": min(math.prod(dims), largest(type) + 1), "per-axis": math.prod(dims)}
    for name, available in places.items():
        words = tensor.words[:available].astype(np.uint64)
        widest_gap = np.uint64(available // max(len(words), 1))
        flat = np.cumsum(words % widest_gap + 1).astype(int) - 1
        indices = flat if name == "flat" else per_axis(flat, dims)
        run_indices(run, name, from_values(type, indices), dims)


@rule(stated_in="onnx.proto, raw_data", types=only("INT32", "INT16"))
def test_narrow_indices_are_little_endian(run: RunSparseIndices, type: ElementType) -> None:
    """Elements are little-endian.

    These indices are in range in either byte order, so a swap cannot pass for a refusal.
    """
    index = 256
    swapped = int.from_bytes(index.to_bytes(type.width, "little"), "big")
    dims = (1, swapped + index + 1)
    run_indices(run, "swap-in-range+flat", from_values(type, [index]), dims)
    run_indices(run, "swap-in-range+per-axis", from_values(type, [[0, index]]), dims)


@rule(stated_in="ConstantOfShape and Reshape", types=only("INT64"), own_patterns=("shape",))
def test_an_input_gives_the_outputs_shape(run: RunShapes, tensor: Tensor) -> None:
    """An INT64 input is the shape of the output.

    Shape inference, the optimiser and the kernel each read it for themselves.
    """
    fill = (checksum(tensor) << 24) | 1
    dims = (checksum(tensor) % 256 + 257, 2)
    nodes = [
        node(
            "ConstantOfShape",
            ["dims"],
            ["filled"],
            value=tensor_message(from_values(INT64, [fill])),
        ),
        node("Reshape", ["filled", "reversed"], ["reshaped"]),
    ]
    outputs = [value_info(name, INT64, [None, None]) for name in ("filled", "reshaped")]
    shapes = {"dims": dims, "reversed": dims[::-1]}
    expected = [ArrayOf(from_values(INT64, np.full(shape, fill))) for shape in shapes.values()]
    for form in forms(INT64):
        held = {
            name: tensor_message(from_values(INT64, each), form) for name, each in shapes.items()
        }
        for holder in HOLDERS:
            main = graph_holding(INT64, holder, held, nodes=nodes, outputs=outputs)
            run_both_ways(run, model_files(main, INT64.opset), expected, f"{holder}+{form}")
