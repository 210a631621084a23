"""Models that a runtime saves. An optimiser need not fold or fuse; what it stores must be right."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..judge.graphs import OptimisedGraph
from ..judge.messages import SavedFiles
from ..judge.structure import Expected, Fields
from ..operations.operation import Files
from ..operations.runtimes import SaveConstants, SaveFolded, SaveFused, SaveSparse
from ..rules.models import graph_holding, model_files, opset_to_transpose
from ..rules.rule import in_operators, only, rule
from ..rules.tensors import checksum, scattered, sibling
from ..spec.messages import constant_node, graph, node, tensor_message, value_info, value_infos
from ..spec.schema import Message
from ..spec.sparse import Sparse, has_zero
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, INT64, STRING, ElementType
from ..spec.values import from_values

Save = SaveConstants  # every operation here has this signature
STORAGE = "onnx.proto, raw_data and external_data"


def save_each_way(
    save: Save,
    files: Files,
    outputs: Mapping[str, Tensor | Sparse | None],
    operands: Mapping[str, Tensor] | None = None,
    fused: Tensor | None = None,
) -> None:
    def model(saved: Mapping[str, object]) -> Expected:
        main = OptimisedGraph(outputs=outputs, operands=operands or {}, fused=fused, files=saved)
        return Fields(graph=main)

    for external, storage in ((False, ""), (True, "external")):
        for optimise, optimisation in ((False, ""), (True, "optimised")):
            call = save(files=files, optimise=optimise, external=external)
            call.named(storage, optimisation).must_return(SavedFiles(model))


@rule(stated_in=STORAGE, types=in_operators)
def test_constants_are_saved_little_endian(save: SaveConstants, tensor: Tensor) -> None:
    """Elements are little-endian, in a model that a runtime saves as in any."""
    tensors = {"w": tensor, "c": sibling(tensor)}
    main = graph(
        nodes=[constant_node(tensor.type, "c", tensor_message(tensors["c"]))],
        initializers=[tensor_message(tensor, name="w")],
        outputs=value_infos(tensors),
    )
    save_each_way(save, model_files(main, tensor.type.opset), tensors)


@rule(stated_in=STORAGE, types=in_operators)
def test_a_folded_result_is_saved_little_endian(save: SaveFolded, tensor: Tensor) -> None:
    """Elements are little-endian, also in a tensor that the optimiser has computed."""
    outputs = {"y": tensor.transposed()}
    main = graph(
        nodes=[node("Transpose", ["w"], ["y"])],
        initializers=[tensor_message(tensor, name="w")],
        outputs=value_infos(outputs),
    )
    files = model_files(main, opset_to_transpose(tensor.type))
    save_each_way(save, files, outputs, operands={"Transpose": tensor})


@rule(stated_in="onnx.proto, SparseTensorProto and raw_data", types=has_zero)
def test_a_sparse_tensor_is_saved_little_endian(save: SaveSparse, tensor: Tensor) -> None:
    """Values and indices are tensors, and little-endian.

    It may be saved dense, or with indices of either form and of any signed type that holds them.
    """
    # No value is zero, since a writer may leave those out.
    type, words = tensor.type, tensor.words
    not_zero = (words + b"'") if type is STRING else (words | words.dtype.type(1))
    sparse = scattered(tensor.with_words(not_zero))["flat"]
    outputs = [value_info("w", type, sparse.dims, sparse=True)]
    main = graph_holding(type, "initializer", {"w": sparse.message()}, outputs=outputs)
    save_each_way(save, model_files(main, type.opset), {"w": sparse})


def fusable(type: ElementType, nodes: list[Message], operands: Mapping[str, Tensor]) -> Files:
    """A model from `x` to `y`, both of rank 3. Each operand is named after the node's op_type."""
    held = {name: tensor_message(operand) for name, operand in operands.items()}
    x, y = value_info("x", type, [None] * 3), value_info("y", type, [None] * 3)
    main = graph_holding(type, "initializer", held, nodes=nodes, inputs=[x], outputs=[y])
    return model_files(main, type.opset)


@rule(stated_in=STORAGE, types=only("FLOAT"))
def test_fused_weights_are_saved_little_endian(save: SaveFused, tensor: Tensor) -> None:
    """Elements are little-endian, also in weights that the optimiser has scaled."""
    whole_numbers = (tensor.words % 2**20).astype(int)  # so that each product is exact
    weights = np.append(whole_numbers, 1).reshape(1, 1, -1)
    operands = {"Conv": from_values(FLOAT, weights), "Mul": from_values(FLOAT, 3)}
    nodes = [node("Conv", ["x", "Conv"], ["t"]), node("Mul", ["t", "Mul"], ["y"])]
    fused = from_values(FLOAT, 3 * weights)
    save_each_way(save, fusable(FLOAT, nodes, operands), {"y": None}, operands, fused)


@rule(stated_in=STORAGE, types=only("INT64"))
def test_a_fused_shape_is_saved_little_endian(save: SaveFused, tensor: Tensor) -> None:
    """Elements are little-endian, also in a shape that the optimiser has put together."""
    sides = [checksum(tensor) % 2**16 + 257, 2]
    operands = {
        "Gather": from_values(INT64, 0),
        "Unsqueeze": from_values(INT64, [0]),
        "Concat": from_values(INT64, sides),
    }
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Gather", ["shape", "Gather"], ["side"]),
        node("Unsqueeze", ["side", "Unsqueeze"], ["leading"]),
        node("Concat", ["leading", "Concat"], ["target"], axis=0),
        node("Reshape", ["x", "target"], ["y"]),
    ]
    fused = from_values(INT64, [0, *sides])  # to Reshape, 0 is the input's own side
    save_each_way(save, fusable(INT64, nodes, operands), {"y": None}, operands, fused)
