import io

import numpy as np
import onnx
from onnx import TensorProto, helper

lowest = helper.make_tensor("w", TensorProto.FLOAT, [], [np.finfo("float32").min])
file = io.BytesIO()
onnx.save_tensor(lowest, file, "json")
onnx.load_tensor_from_string(file.getvalue(), "json")
# ParseError: Failed to parse float_data field: Float value too small
