import numpy as np
import spox
import spox.opset.ai.onnx.v18 as op
from stored import constants_in


def test_constant():
    """An array that becomes a Constant."""
    x = spox.argument(spox.Tensor(np.float32, (2,)))
    model = spox.build({"x": x}, {"y": op.add(x, op.const(np.array([1, 2], "f4")))})
    assert constants_in(model) == [[1, 2]]
