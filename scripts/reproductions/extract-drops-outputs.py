from onnx import parser, utils

model = parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
g () => (float[2] w) <float[2] w = {1, 2}> {}
""")
assert utils.Extractor(model).extract_model([], ["w"]).graph.initializer, "w is gone"
# AssertionError: w is gone
