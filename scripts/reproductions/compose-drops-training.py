from onnx import compose, helper

first, second = (helper.make_model(helper.make_graph([], name, [], [])) for name in "ab")
first.training_info.add().algorithm.name = "step"
assert compose.merge_models(first, second, io_map=[]).training_info, "no training_info"
# AssertionError: no training_info
