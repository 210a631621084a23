import numpy as np
from onnx import TensorProto
from onnx_array_api.graph_api import GraphBuilder
from onnx_array_api.reference import from_array_extended
from stored import constants_in, values_of


def test_from_array_extended():
    """An array, written as a tensor."""
    assert values_of(from_array_extended(np.array([1, 2], "f4"))) == [1, 2]


def test_graph_builder():
    """An array that the graph builder stores as a weight."""
    builder = GraphBuilder(target_opset_or_existing_proto=18)
    builder.make_tensor_input("x", TensorProto.FLOAT, (2,))
    builder.op.Add("x", np.array([1, 2], "f4"), outputs=["y"])
    builder.make_tensor_output("y", TensorProto.FLOAT, (2,))
    assert constants_in(builder.to_onnx()) == [[1, 2]]
