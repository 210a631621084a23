from onnx import parser, version_converter

model = parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17, "mine" : 1]>
g () => (float y) { y = mine.One () }
<domain: "mine", opset_import: ["" : 17]>
One () => (y) { y = Constant <value = float {1}> () }
""")
converted = version_converter.convert_version(model, 18)
assert converted.functions or converted.graph.node[0].op_type != "One", "One is not defined"
# AssertionError: One is not defined
