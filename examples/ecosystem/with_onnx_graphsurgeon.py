import onnx
import onnx_graphsurgeon as gs
from onnx_graphsurgeon.exporters.onnx_exporter import OnnxExporter


def look_and_export(source, target):
    graph = gs.import_onnx(onnx.load(source))
    for tensor in graph.tensors().values():
        if isinstance(tensor, gs.Constant):
            tensor.values = tensor.values  # until it is read, a weight stays a message
    onnx.save(gs.export_onnx(graph), target)


def from_array(array, name):
    return OnnxExporter.export_tensor_proto(gs.Constant(name, array)).SerializeToString()


class Adapter:
    """A model whose weights are read before it is exported, and a new `Constant`."""

    name, version = "onnx-graphsurgeon", gs.__version__
    types = ["FLOAT", "FLOAT16", "INT64", "FLOAT8E4M3FNUZ"]
    operations = {"transform": look_and_export, "from_array": from_array}
