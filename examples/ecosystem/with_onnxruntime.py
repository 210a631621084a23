import onnx.reference  # first, since with Debian's builds it cannot be imported after onnxruntime
import onnxruntime
from onnxruntime.transformers.float16 import convert_tensor_float_to_float16


def from_array(array, name):
    raw = array.astype("<f4").tobytes()
    wide = onnx.TensorProto(
        name=name, data_type=onnx.TensorProto.FLOAT, dims=array.shape, raw_data=raw
    )
    # These bounds turn its clipping off.
    return convert_tensor_float_to_float16(wide, 0, float("inf")).SerializeToString()


class Adapter:
    """A FLOAT tensor that is converted to FLOAT16 by its transformers tools."""

    name, version, types = "onnxruntime-tools", onnxruntime.__version__, ["FLOAT16"]
    operations = {"from_array": from_array}
