import spox
import spox.opset.ai.onnx.v21 as op


def from_array(array, name):
    [constant, *_] = spox.build({}, {"y": op.const(array)}).graph.node
    constant.attribute[0].t.name = name
    return constant.attribute[0].t.SerializeToString()


class Adapter:
    """An array that becomes a Constant of a model."""

    name, version, types = "spox", spox.__version__, ["FLOAT", "FLOAT16", "INT64"]
    operations = {"from_array": from_array}
