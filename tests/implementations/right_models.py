"""Models for the `right` implementation: their files, their text, and a little evaluator."""

import math
import re
import struct
from functools import partial

import numpy as np
import onnx.parser
import right_tensors as tensors
from onnx import AttributeProto, ModelProto, TensorProto


def tensors_in(message):
    for field, value in message.ListFields():
        if field.message_type:
            for item in value if hasattr(value, "extend") else [value]:
                if isinstance(item, TensorProto):
                    yield item
                else:
                    yield from tensors_in(item)


def load(files):
    model = ModelProto.FromString(files["model.onnx"])
    for tensor in tensors_in(model):
        if tensor.data_location == TensorProto.EXTERNAL:
            tensor.CopyFrom(tensors.to_proto(tensors.from_proto(tensor, files), tensor.name))
    return model


def save(model, external=True, one_file=True):
    files = {}
    for number, tensor in enumerate(tensors_in(model) if external else []):
        if tensor.HasField("raw_data"):
            name = "data" if one_file else f"data{number}"
            before = files.get(name, b"")
            where = {"location": name, "offset": len(before), "length": len(tensor.raw_data)}
            files[name] = before + tensor.raw_data
            tensor.ClearField("raw_data")
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in where.items():
                tensor.external_data.add(key=key, value=str(value))
    return files | {"model.onnx": model.SerializeToString()}


def print_model(model):
    def constant(tensor):
        entries = tensors.entries_of(tensors.from_proto(tensor))
        if tensor.data_type == TensorProto.STRING:
            entries = ['"' + re.sub(r'(["\\])', r"\\\1", text.decode()) + '"' for text in entries]
        return "{" + ",".join(map(str, entries)) + "}"

    [w], [node] = model.graph.initializer, model.graph.node
    declared = TensorProto.DataType.Name(w.data_type).lower()
    declared += str(list(w.dims)) if w.dims else ""
    return (
        f'<ir_version: {model.ir_version}, opset_import: ["" : 13]>\n'
        f"g () => ({declared} w, {declared} c) <{declared} w = {constant(w)}>\n"
        f"{{ c = Constant <value = {declared} {constant(node.attribute[0].t)}> () }}"
    ).encode()


def parse_model(text):
    """onnx reads the grammar. What it does not do is count the numbers."""
    model = onnx.parser.parse_model(text.decode())
    for tensor in tensors_in(model):
        tensors.from_proto(tensor)
    return model


def _value(attribute):
    field = {
        AttributeProto.INT: "i",
        AttributeProto.INTS: "ints",
        AttributeProto.STRING: "s",
        AttributeProto.STRINGS: "strings",
        AttributeProto.FLOAT: "f",
        AttributeProto.FLOATS: "floats",
        AttributeProto.GRAPH: "g",
        AttributeProto.TENSOR: "t",
        AttributeProto.SPARSE_TENSOR: "sparse_tensor",
    }[attribute.type]
    value = getattr(attribute, field)
    return tensors.from_proto(value) if field in ("t", "sparse_tensor") else value


def _pack(codes, output_type, bits=0, radix=0, group_size=0):
    if radix:
        stream = bytes(codes.reshape(-1, group_size).dot(radix ** np.arange(group_size)).tolist())
    else:
        number = sum(int(code) << (bits * index) for index, code in enumerate(codes))
        stream = number.to_bytes(math.ceil(len(codes) * bits / 8), "little")
    dtype = tensors.DTYPES[output_type]
    count = math.ceil(len(stream) / dtype.itemsize)
    return tensors.decode(stream.ljust(count * dtype.itemsize, b"\0"), dtype, [count])


def _unpack(packed, count, bits=0, radix=0, group_size=0):
    stream = tensors.encode(packed)
    if radix:
        codes = [byte // radix**place % radix for byte in stream for place in range(group_size)]
    else:
        number = int.from_bytes(stream, "little")
        codes = [(number >> (bits * index)) % 2**bits for index in range(count)]
    return np.array(codes[: int(count)], "u1")


def _dequantize(block, format, shape, output_dtype):
    scale, codes = block[:2].view("<f2").astype("f4"), block[2:]
    if format == b"gguf:q8_0":
        return scale * codes.view("i1")
    return scale * (np.concatenate([codes % 16, codes // 16]).astype("f4") - 8)


def _bitcast(array, to):
    return tensors.decode(tensors.encode(array), tensors.DTYPES[to], array.shape)


def _constant(**attributes):
    [(name, value)] = attributes.items()
    if name in ("value", "sparse_value"):
        return value
    dtype = {"float": "f4", "int": "i8", "string": object}[name.split("_")[1].removesuffix("s")]
    return np.array(list(value) if name.endswith("s") else value, dtype)


def _choose(outer, functions, condition, then_branch, else_branch):
    branch = then_branch if condition else else_branch
    return evaluate(branch.node, branch, functions, outer)[branch.output[0].name]


def _call(functions, function, *inputs):
    defaults = {attribute.name: attribute for attribute in function.attribute_proto}
    for node in function.node:
        for attribute in node.attribute:
            if attribute.ref_attr_name:
                name = attribute.name
                attribute.CopyFrom(defaults[attribute.ref_attr_name])
                attribute.name = name
    given = dict(zip(function.input, inputs, strict=True))
    return evaluate(function.node, onnx.GraphProto(), functions, given)[function.output[0]]


def _convolve(x, weight, bias=None, *, kernel_shape):
    windows = np.lib.stride_tricks.sliding_window_view(x.astype("f8"), kernel_shape, (2, 3))
    result = np.einsum("ncyxij,mcij->nmyx", windows, weight.astype("f8"))
    return (result if bias is None else result + bias.astype("f8")[:, None, None]).astype(x.dtype)


def _normalise(x, *operands, epsilon):
    scale, bias, mean, variance = (each.astype("f8")[:, None, None] for each in operands)
    return ((x.astype("f8") - mean) / np.sqrt(variance + epsilon) * scale + bias).astype(x.dtype)


def _quantize_linear(x, scale, zero):
    return (np.rint(x / scale) + zero.astype("f4")).astype(zero.dtype)


OPERATORS = {
    "Constant": _constant,
    "Identity": lambda x: x,
    "Transpose": lambda x, perm=None: np.transpose(x, perm),
    "Add": np.add,
    "Mul": np.multiply,
    "MatMul": lambda a, b: (a @ b).astype(a.dtype),
    "Cast": lambda x, to: x.astype("f8").astype(tensors.DTYPES[to]),
    "Squeeze": lambda x, axes: np.squeeze(x, tuple(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Shape": lambda x: np.array(x.shape, "i8"),
    "Gather": np.take,
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Pad": lambda x, pads: np.pad(x, pads.reshape(2, -1).T),
    "Conv": _convolve,
    "BatchNormalization": _normalise,
    "QuantizeLinear": _quantize_linear,
    "DequantizeLinear": lambda x, scale, zero: (x.astype("f4") - zero.astype("f4")) * scale,
    "Reshape": np.reshape,
    "ConstantOfShape": lambda shape, value: np.full(shape, value[0]),
    "BitCast": _bitcast,
    "Pack": _pack,
    "Unpack": _unpack,
    "DequantizePacked": _dequantize,
}


def evaluate(nodes, graph, functions=(), outer=()):
    """The value of each name, after running these nodes of the graph."""
    values = dict(outer)
    values |= {tensor.name: tensors.from_proto(tensor) for tensor in graph.initializer}
    values |= {each.values.name: tensors.from_proto(each) for each in graph.sparse_initializer}
    operators = OPERATORS | {each.name: partial(_call, functions, each) for each in functions}
    operators["If"] = partial(_choose, values, functions)
    for node in nodes:
        attributes = {attribute.name: _value(attribute) for attribute in node.attribute}
        inputs = [values[name] for name in node.input]
        values[node.output[0]] = operators[node.op_type](*inputs, **attributes)
    return values


def outputs(model, inputs=()):
    values = evaluate(model.graph.node, model.graph, model.functions, inputs)
    return [values[output.name] for output in model.graph.output]


def last_operands(model):
    """The constant inputs of the last node."""
    *constants, last = model.graph.node
    values = evaluate(constants, model.graph)
    return [values[name] for name in last.input if name in values]


def convert(model, opset):
    """Going down, each constant input becomes an attribute, whose name its own name ends in."""
    if opset < model.opset_import[0].version:
        constants = [node for node in model.graph.node if node.op_type == "Constant"]
        values = evaluate(constants, model.graph)
        for node in model.graph.node:
            for name in set(node.input) & set(values):
                attribute = onnx.helper.make_attribute(name.split("_")[-1], values[name].tolist())
                node.attribute.append(attribute)
    return model


def ort_file(raw):
    """FlatBuffers that lead to these bytes: a session, its model, its graph, one initializer."""

    def table(field):
        vtable = struct.pack("<10H", 20, 8, *(4 * (number == field) for number in range(8)))
        return struct.pack("<I", 24) + vtable + struct.pack("<i", 20)

    initializers = struct.pack("<II", 4, 1)
    data = struct.pack("<II", 4, len(raw)) + raw
    return table(1) + table(7) + table(0) + initializers + table(4) + data


def infer_shapes(model):
    """For two operators. The sides of any other are left unknown."""
    if model.graph.node[-1].op_type not in ("Range", "ConstantOfShape"):
        return model
    operands = last_operands(model)
    if model.graph.node[-1].op_type == "Range":
        start, limit, delta = operands
        operands = [[math.ceil((limit - start) / delta)]]
    dims = model.graph.output[0].type.tensor_type.shape.dim
    for dim, side in zip(dims, operands[0], strict=True):
        dim.dim_value = int(side)
    return model


def fold(model):
    """Replace a graph that has no inputs with its outputs."""
    if not model.graph.input:
        names = [output.name for output in model.graph.output]
        folded = list(map(tensors.to_proto, outputs(model), names))
        for field in ("node", "initializer", "sparse_initializer"):
            model.graph.ClearField(field)
        model.graph.initializer.extend(folded)
    return model
