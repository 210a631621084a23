from onnx import inliner, parser

model = parser.parse_model("""
<ir_version: 9, opset_import: ["" : 17, "mine" : 1]>
g () => (float y) { y = mine.One () }
<domain: "mine", opset_import: ["" : 17]>
One <weight = float {1}> () => (y) { y = Constant <value: tensor = @weight> () }
""")
[constant] = inliner.inline_local_functions(model).graph.node
assert constant.attribute, "the Constant has no value"
# AssertionError: the Constant has no value
