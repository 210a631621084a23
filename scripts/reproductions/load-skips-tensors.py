import pathlib
import tempfile

import onnx
from onnx import TensorProto, helper

values = TensorProto(name="w", data_type=TensorProto.INT8, dims=[2])
values.data_location = TensorProto.EXTERNAL
values.external_data.add(key="location", value="w.bin")
indices = helper.make_tensor("", TensorProto.INT64, [2], [0, 2])
graph = onnx.GraphProto(sparse_initializer=[helper.make_sparse_tensor(values, indices, [3])])
with tempfile.TemporaryDirectory() as folder:
    pathlib.Path(folder, "w.bin").write_bytes(b"\x01\x02")
    onnx.save(helper.make_model(graph), f"{folder}/model.onnx")
    loaded = onnx.load(f"{folder}/model.onnx").graph.sparse_initializer[0].values
assert loaded.raw_data == b"\x01\x02", "not loaded"
# AssertionError: not loaded
