import onnx_array_api
from onnx.helper import np_dtype_to_tensor_dtype
from onnx_array_api.graph_api import GraphBuilder


def from_array(array, name):
    builder = GraphBuilder(target_opset_or_existing_proto=18)
    builder.op.Identity(array, outputs=["y"])
    builder.make_tensor_output(
        "y", np_dtype_to_tensor_dtype(array.dtype.newbyteorder("=")), array.shape
    )
    [weight] = builder.to_onnx(optimize=False).graph.initializer
    weight.name = name
    return weight.SerializeToString()


class Adapter:
    """An array that the graph builder stores as a weight."""

    name, version = "onnx-array-api", onnx_array_api.__version__
    types = ["FLOAT", "INT64"]  # it has no FLOAT16
    operations = {"from_array": from_array}
