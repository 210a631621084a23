"""Functions that reproductions quote, to look into a result. The suite itself never calls them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx

from ..adapters.files import folder_with


def utf8(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="backslashreplace")


def succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except Exception:
        return False
    return True


def passes(test: Callable[[], bool]) -> bool:
    """A test for one right form of answer may raise on another."""
    return succeeds(test) and test()


def payloads(tensor: onnx.TensorProto) -> list[str]:
    fields = [field.name for field, value in tensor.ListFields() if value]
    used = [name for name in fields if name.endswith("_data") and name != "external_data"]
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        used.append("external_data")
    return sorted(used)


def external_bytes(tensor: onnx.TensorProto, files: dict[str, bytes]) -> bytes | None:
    where = {entry.key: entry.value for entry in tensor.external_data}
    numbers = [where[key] for key in ("offset", "length") if key in where]
    if where.get("location") not in files or not all(text.isdecimal() for text in numbers):
        return None
    data = files[where["location"]][int(where.get("offset", 0)) :]
    return data[: int(where.get("length", len(data)))]


def tensors_named(message: Any, name: str, outputs: Sequence[str] = ()) -> list[Any]:
    """Those whose own name, or the output of whose node or function, has `name` in it."""
    if isinstance(message, onnx.TensorProto | onnx.SparseTensorProto):
        own = message.name if isinstance(message, onnx.TensorProto) else message.values.name
        return [message] if name in " ".join([own, *outputs]) else []
    if isinstance(message, onnx.AttributeProto) and message.ref_attr_name:
        return []
    if isinstance(message, onnx.AttributeProto) and message.name.startswith("value_"):
        return tensors_named(literal_tensor(message), name, outputs)
    if isinstance(message, onnx.NodeProto | onnx.FunctionProto):
        outputs = message.output
    elif isinstance(message, onnx.GraphProto):
        outputs = ()
    found = []
    for field, value in message.ListFields():
        if field.message_type:
            for item in value if hasattr(value, "extend") else [value]:
                found += tensors_named(item, name, outputs)
    return found


def literal_tensor(attribute: onnx.AttributeProto) -> onnx.TensorProto:
    value = onnx.helper.get_attribute_value(attribute)
    elements, dims = (value, [len(value)]) if isinstance(value, list) else ([value], [])
    if "float" in attribute.name:
        return onnx.TensorProto(dims=dims, data_type=onnx.TensorProto.FLOAT, float_data=elements)
    if "int" in attribute.name:
        return onnx.TensorProto(dims=dims, data_type=onnx.TensorProto.INT64, int64_data=elements)
    return onnx.TensorProto(dims=dims, data_type=onnx.TensorProto.STRING, string_data=elements)


def computed(files: dict[str, bytes], output: str, element: int) -> object:
    """The shape of a saved model's output and one element, with 1, 2, 3, 1 and so on as input."""
    from onnx.reference import ReferenceEvaluator

    try:
        with folder_with(files) as folder:
            model = onnx.load(os.path.join(folder, "model.onnx"))
        for imported in model.opset_import:
            if not imported.domain:  # the evaluator has no older DequantizeLinear
                imported.version = max(imported.version, 19)
        inputs = {}
        for value in [each for each in model.graph.input if each.name == "x"]:
            declared = value.type.tensor_type
            numbers = np.resize([1, 2, 3], [side.dim_value for side in declared.shape.dim])
            inputs["x"] = numbers.astype(onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type))
        array: Any = ReferenceEvaluator(model).run([output], inputs)[0]  # type: ignore[index]
    except Exception as error:
        return error
    return list(np.shape(array)), np.ravel(array).tolist()[element]


def called(items: Sequence[Any], name: str) -> Any:
    [item] = [item for item in items if name in (item.name, *getattr(item, "output", ()))]
    return item


def defined_names(graph: onnx.GraphProto) -> set[str]:
    names = {tensor.name for tensor in graph.initializer} | {value.name for value in graph.input}
    names |= {sparse.values.name for sparse in graph.sparse_initializer}
    for node in graph.node:
        if all(name in names for name in node.input):
            names.update(node.output)
    return names


def stores_tensors(graph: onnx.GraphProto) -> bool:
    used = {name for node in graph.node for name in node.input}
    used |= {value.name for value in graph.output}
    stored = {tensor.name for tensor in graph.initializer}
    stored |= {sparse.values.name for sparse in graph.sparse_initializer}
    stored |= {node.output[0] for node in graph.node if node.op_type == "Constant"}
    return bool(used & stored)
