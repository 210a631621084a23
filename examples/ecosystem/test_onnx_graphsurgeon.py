import ml_dtypes
import numpy as np
import onnx_graphsurgeon as gs
from onnx import TensorProto
from stored import adding, constants_in


def test_import_and_export():
    """A weight that is imported and exported, untouched."""
    assert constants_in(gs.export_onnx(gs.import_onnx(adding()))) == [[1, 2]]


def test_export_after_reading():
    """A weight that is looked at before it is exported."""
    graph = gs.import_onnx(adding())
    assert graph.tensors()["w"].values.tolist() == [1, 2]
    assert constants_in(gs.export_onnx(graph)) == [[1, 2]]


def test_float8_keeps_its_type():
    """The type of an exported float8_e4m3fnuz array."""
    weight = gs.Constant("w", np.ones(1, ml_dtypes.float8_e4m3fnuz))
    graph = gs.Graph([gs.Node("Identity", inputs=[weight], outputs=[gs.Variable("y")])], opset=19)
    [exported] = gs.export_onnx(graph).graph.initializer
    assert exported.data_type == TensorProto.FLOAT8E4M3FNUZ
