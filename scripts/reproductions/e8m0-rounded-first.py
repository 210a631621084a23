import numpy as np
from onnx import numpy_helper

# The table of Cast gives NaN, whose pattern is 255, for each of these.
values = np.array([0, 2.0**-130, 1.25 * 2.0**127], np.float32)
scales = numpy_helper.to_float8e8m0(values, saturate=False, round_mode="nearest")
patterns = scales.view(np.uint8).tolist()
assert patterns == [255, 255, 255], patterns
# AssertionError: [0, 0, 254]
