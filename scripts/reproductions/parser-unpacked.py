from onnx import checker, numpy_helper, parser

graph = parser.parse_graph("g () => (int4[4] w) <int4[4] w = {1, 2, 3, 4}> {}")
checker.check_tensor(graph.initializer[0])  # passes
values = numpy_helper.to_array(graph.initializer[0]).tolist()
assert values == [1, 2, 3, 4], values
# AssertionError: [1, 0, 2, 0]
