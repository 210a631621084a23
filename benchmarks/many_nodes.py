"""Write a model of many nodes and small tensors: python benchmarks/many_nodes.py NODES FILE"""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

count, random = int(sys.argv[1]), np.random.default_rng(0)
weights = [
    numpy_helper.from_array(random.normal(size=64).astype("f4"), f"w{n}") for n in range(count)
]
nodes = [
    helper.make_node("Add", [f"x{n}", f"w{n}"], [f"x{n + 1}"], f"add{n}") for n in range(count)
]
first, last = (
    helper.make_tensor_value_info(f"x{n}", onnx.TensorProto.FLOAT, [64]) for n in (0, count)
)
onnx.save(helper.make_model(helper.make_graph(nodes, "g", [first], [last], weights)), sys.argv[2])
