from onnx import GraphProto, TensorProto, helper, printer

values = helper.make_tensor("w", TensorProto.INT32, [1], [1234])
indices = helper.make_tensor("", TensorProto.INT64, [1], [0])
graph = GraphProto(name="g", sparse_initializer=[helper.make_sparse_tensor(values, indices, [3])])
assert "1234" in printer.to_text(graph), "w is not printed"
# AssertionError: w is not printed
