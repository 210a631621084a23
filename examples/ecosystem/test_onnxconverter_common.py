from onnxconverter_common import float16
from stored import floats, values_of


def test_to_float16():
    """A raw FLOAT tensor, converted to FLOAT16."""
    assert values_of(float16.convert_tensor_float_to_float16(floats("w", [1, 2]))) == [1, 2]
