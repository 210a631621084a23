import onnx.reference  # first, since with Debian's builds it cannot be imported after onnxruntime
from onnx import helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers import float16
from stored import constants_in, floats, model_of, values_of


def test_to_float16():
    """A raw FLOAT tensor, converted to FLOAT16 by the transformers tools."""
    assert values_of(float16.convert_tensor_float_to_float16(floats("w", [1, 2]))) == [1, 2]


def test_quantise(tmp_path):
    """A weight that is quantised to 8 bits."""
    weight = floats("w", [127, 2, 3, 4])
    weight.dims[:] = [2, 2]
    model = model_of([helper.make_node("MatMul", ["x", "w"], ["y"])], weight)
    onnx.save(model, tmp_path / "in.onnx")
    quantize_dynamic(tmp_path / "in.onnx", tmp_path / "out.onnx", weight_type=QuantType.QInt8)
    assert [127, 2, 3, 4] in constants_in(onnx.load(tmp_path / "out.onnx"))
