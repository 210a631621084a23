"""Builders of the messages that hold tensors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from . import wire
from .schema import ENUMS, Message
from .storage import to_entries, to_raw
from .tensor import Tensor
from .types import STRING, TYPES, ElementType

Form = Literal["raw", "typed"]  # where a message has its elements: in raw_data, or a typed field
Attribute = int | bytes | Message | list[int] | list[Message]
Shape = Sequence[int | None]  # None for a side that is not known

OWN_DOMAIN = "conformance"
# Any other field of AttributeProto has the name of its type.
_ATTRIBUTE_TYPES = {"f": "FLOAT", "i": "INT", "s": "STRING", "t": "TENSOR", "g": "GRAPH"}
_LIST_FIELDS = {"i": "ints", "t": "tensors", "g": "graphs", "sparse_tensor": "sparse_tensors"}


def forms(type: ElementType) -> tuple[Form, ...]:
    """The ways in which a message can hold this type, the usual one first."""
    return ("typed",) if type is STRING else ("raw", "typed")


def header(tensor: Tensor, name: str = "") -> Message:
    """A TensorProto without its elements."""
    message: Message = {"dims": list(tensor.shape), "data_type": tensor.type.code}
    if name:
        message["name"] = name
    return message


def tensor_message(tensor: Tensor, form: Form | None = None, name: str = "") -> Message:
    """A TensorProto; by default in raw_data, where the type allows it."""
    message = header(tensor, name)
    if (form or forms(tensor.type)[0]) == "raw":
        message["raw_data"] = to_raw(tensor)
    else:
        message[tensor.type.field] = to_entries(tensor)
    return message


def tensor_bytes(tensor: Tensor, form: Form | None = None, name: str = "") -> bytes:
    return wire.write("TensorProto", tensor_message(tensor, form, name))


def external_message(tensor: Tensor, name: str, **where: int | str) -> Message:
    """A TensorProto that points to a `location`, and perhaps an `offset` and a `length`."""
    entries = [{"key": key, "value": str(value)} for key, value in where.items()]
    return header(tensor, name) | {"external_data": entries, "data_location": ENUMS["EXTERNAL"]}


def value_info(name: str, type: ElementType, shape: Shape, sparse: bool = False) -> Message:
    dims = [{} if side is None else {"dim_value": side} for side in shape]
    kind = "sparse_tensor_type" if sparse else "tensor_type"
    return {"name": name, "type": {kind: {"elem_type": type.code, "shape": {"dim": dims}}}}


def value_infos(tensors: Mapping[str, Tensor]) -> list[Message]:
    return [value_info(name, tensor.type, tensor.shape) for name, tensor in tensors.items()]


def node(
    op_type: str, inputs: Sequence[str], outputs: Sequence[str], **attributes: Attribute
) -> Message:
    return {
        "input": list(inputs),
        "output": list(outputs),
        "op_type": op_type,
        "attribute": [attribute(name, value) for name, value in attributes.items()],
    }


def attribute(name: str, value: Attribute) -> Message:
    field = _attribute_field(value[0] if isinstance(value, list) else value)
    if isinstance(value, list):
        field = _LIST_FIELDS[field]
    return attribute_in(field, name, value)


def attribute_in(field: str, name: str, value: object) -> Message:
    """An AttributeProto that has its value in this field."""
    return {"name": name, field: value, "type": ENUMS[_ATTRIBUTE_TYPES.get(field, field.upper())]}


def _attribute_field(value: int | bytes | Message) -> str:
    if isinstance(value, int):
        return "i"
    if isinstance(value, bytes):
        return "s"
    if is_sparse(value):
        return "sparse_tensor"
    return "g" if "output" in value else "t"


def is_sparse(message: Message) -> bool:
    """Tells a SparseTensorProto from a TensorProto."""
    return "values" in message


def constant_node(type: ElementType, output: str, value: Message) -> Message:
    """A Constant. For a type that Constant does not take, it is an operator of our own domain."""
    name = "sparse_value" if is_sparse(value) else "value"
    constant = node("Constant", [], [output], **{name: value})
    if not type.in_operators:
        constant["domain"] = OWN_DOMAIN
    return constant


def named(message: Message, name: str) -> Message:
    """A tensor under this name. That of a sparse tensor is the name of its values."""
    if is_sparse(message):
        return message | {"values": named(message["values"], name)}
    return message | {"name": name}


def graph(
    *,
    nodes: Sequence[Message] = (),
    initializers: Sequence[Message] = (),
    inputs: Sequence[Message] = (),
    outputs: Sequence[Message] = (),
    name: str = "g",
) -> Message:
    """A GraphProto. Its initializers may be dense or sparse."""
    return {
        "node": list(nodes),
        "name": name,
        "initializer": [message for message in initializers if not is_sparse(message)],
        "input": list(inputs),
        "output": list(outputs),
        "sparse_initializer": [message for message in initializers if is_sparse(message)],
    }


def model(main: Message, opset: int) -> Message:
    imports = [{"domain": "", "version": opset}]
    if any(each.get("domain") == OWN_DOMAIN for each in main["node"]):
        imports.append({"domain": OWN_DOMAIN, "version": 1})
    return {"ir_version": ir_version_for(opset), "graph": main, "opset_import": imports}


def ir_version_for(opset: int) -> int:
    """The oldest that has every type of this opset."""
    versions = [type.ir_version for type in TYPES.values() if type.opset <= opset]
    return max(versions, default=TYPES["FLOAT"].ir_version)


def model_bytes(main: Message, opset: int) -> bytes:
    return wire.write("ModelProto", model(main, opset))
