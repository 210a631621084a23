import onnx
import onnx_tool
from onnx_tool.tensor import tensorproto2ndarray


def load_and_save(source, target):
    onnx_tool.Model(source).save_model(target)


def to_array(message):
    return tensorproto2ndarray(onnx.TensorProto.FromString(message))


class Adapter:
    """A model that is loaded and saved, and its reader of tensors."""

    name, version, types = "onnx-tool", onnx_tool.VERSION, ["FLOAT", "FLOAT16", "INT64"]
    operations = {"transform": load_and_save, "to_array.raw": to_array}
