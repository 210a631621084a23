from onnx import parser

node = parser.parse_node("y = mine.Hold <weights: tensors = [float[1] {1}, float[1] {2}]> ()")
assert len(node.attribute[0].tensors) == 2, "the list is empty"
# AssertionError: the list is empty
