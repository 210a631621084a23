import onnx
import onnx_tool
from stored import adding, constants_in


def test_reading():
    """A weight, as the tool reads it."""
    assert onnx_tool.Model(adding()).graph.tensormap["w"].numpy.tolist() == [1, 2]


def test_saving(tmp_path):
    """A weight of a model that is loaded and saved."""
    onnx_tool.Model(adding()).save_model(str(tmp_path / "out.onnx"))
    assert constants_in(onnx.load(tmp_path / "out.onnx")) == [[1, 2]]
