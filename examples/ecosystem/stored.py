"""Small models whose bytes are spelled with `struct`, so that no library under test makes them."""

import struct

from onnx import TensorProto, helper


def floats(name, values):
    raw = struct.pack(f"<{len(values)}f", *values)
    return TensorProto(name=name, data_type=TensorProto.FLOAT, dims=[len(values)], raw_data=raw)


def values_of(tensor):
    if not tensor.raw_data:
        return list(tensor.float_data)
    code = {TensorProto.FLOAT: "f", TensorProto.FLOAT16: "e", TensorProto.INT8: "b"}[
        tensor.data_type
    ]
    return [value for [value] in struct.iter_unpack(f"<{code}", tensor.raw_data)]


def model_of(nodes, *weights):
    """From `x` to `y`, each of two floats."""
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [2]) for name in "xy")
    graph = helper.make_graph(nodes, "g", [x], [y], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


def adding():
    """y = x + [1, 2]"""
    return model_of([helper.make_node("Add", ["x", "w"], ["y"])], floats("w", [1, 2]))


def foldable():
    """y = x + [1, 2] * [3, 4]"""
    nodes = [helper.make_node("Mul", ["a", "b"], ["w"]), helper.make_node("Add", ["x", "w"], ["y"])]
    return model_of(nodes, floats("a", [1, 2]), floats("b", [3, 4]))


def constants_in(model):
    held = [each.t for node in model.graph.node for each in node.attribute if each.HasField("t")]
    return [values_of(tensor) for tensor in [*model.graph.initializer, *held]]
