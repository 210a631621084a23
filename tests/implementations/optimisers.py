"""Tools for `transform` that fold, rightly or not, and adapters that reject what they are given."""

import importlib
import math
from types import SimpleNamespace

import onnx
from onnx import numpy_helper


def adapter(name, operations):
    return SimpleNamespace(name=name, version="1", types=["FLOAT"], operations=operations)


def tool(edit):
    """It leaves data files as they are."""

    def transform(files):
        model = onnx.load_from_string(files["model.onnx"])
        edit(model)
        return files | {"model.onnx": model.SerializeToString()}

    return adapter(edit.__name__, {"transform": transform})


def tool_by_path(edit):
    def transform(source, target):
        model = onnx.load(source)
        edit(model)
        onnx.save(model, target)

    return adapter(edit.__name__, {"transform": transform})


def fold_transposes(model, spoil=lambda array: array):
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in list(model.graph.node):
        if node.op_type == "Transpose":
            weight = weights[node.input[0]]
            folded = spoil(numpy_helper.to_array(weight).T)
            weight.CopyFrom(numpy_helper.from_array(folded, node.output[0]))
            model.graph.node.remove(node)


def fold_and_swap(model):
    fold_transposes(model, lambda array: array.byteswap())


def branches(model):
    return [each.g for node in model.graph.node for each in node.attribute if each.HasField("g")]


folds = tool(fold_transposes)
folds_by_path = tool_by_path(fold_transposes)
swaps = tool(fold_and_swap)
swaps_by_path = tool_by_path(fold_and_swap)


@tool
def changes_nothing(model):
    pass


@tool
def folds_to_other_values(model):
    fold_transposes(model, lambda array: array + 1)


@tool
def folds_without_transposing(model):
    fold_transposes(model, lambda array: array.T)


@tool
def drops_the_weights_of_branches(model):
    for branch in branches(model):
        del branch.initializer[:]


@tool
def uses_its_own_operator(model):
    for node in model.graph.node:
        if node.op_type == "Transpose":
            node.domain, node.op_type = "com.example", "Turn"


@tool
def trips_on_subgraphs(model):
    if branches(model):
        raise KeyError("then_branch")


def read(message):
    return numpy_helper.to_array(onnx.TensorProto.FromString(message))


def read_and_pad(message):
    tensor = onnx.TensorProto.FromString(message)
    tensor.raw_data = tensor.raw_data.ljust(4 * math.prod(tensor.dims), b"\0")
    return numpy_helper.to_array(tensor)


def write_host_order_only(array, name):
    if not array.dtype.isnative:
        raise ValueError("swap it first")
    return numpy_helper.from_array(array, name).SerializeToString()


def read_with_a_missing_library(message):
    return importlib.import_module("no_such_library").read(message)


def read_nothing(message):
    raise RuntimeError("no licence")


rejects_swapped_arrays = adapter("rejects_swapped_arrays", {"from_array": write_host_order_only})
lacks_its_library = adapter("lacks_its_library", {"to_array.raw": read_with_a_missing_library})
rejects_everything = adapter("rejects_everything", {"to_array.raw": read_nothing})
reads = adapter("reads", {"to_array.raw": read})
reads_short_data = adapter("reads_short_data", {"to_array.raw": read_and_pad})
