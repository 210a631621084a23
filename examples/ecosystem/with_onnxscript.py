import onnx
import onnxscript.optimizer


def optimise(source, target):
    onnx.save(onnxscript.optimizer.optimize(onnx.load(source)), target)


class Adapter:
    """Its optimiser."""

    name, version, types = "onnxscript", onnxscript.__version__, ["FLOAT", "FLOAT16", "INT64"]
    operations = {"transform": optimise}
