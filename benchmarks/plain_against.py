"""What a user would write in place of `inspect --against`."""

import sys

import numpy as np
import onnx
from onnx import numpy_helper

first, second = (
    {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    for path in sys.argv[1:]
)
print([name for name in first if not np.array_equal(first[name], second[name])])
