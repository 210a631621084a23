import onnxconverter_common
from onnx import TensorProto
from onnxconverter_common.float16 import convert_tensor_float_to_float16


def from_array(array, name):
    raw = array.astype("<f4").tobytes()
    wide = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=array.shape, raw_data=raw)
    # These bounds turn its clipping off.
    return convert_tensor_float_to_float16(wide, 0, float("inf")).SerializeToString()


class Adapter:
    """A FLOAT tensor that is converted to FLOAT16."""

    name, version, types = "onnxconverter-common", onnxconverter_common.__version__, ["FLOAT16"]
    operations = {"from_array": from_array}
