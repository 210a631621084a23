"""Builders of the messages that hold tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .schema import ENUMS, Message
from .storage import to_entries, to_raw
from .tensor import Tensor
from .types import STRING, TYPES, ElementType


def forms(type: ElementType) -> tuple[str, ...]:
    """The ways in which a message can hold this type."""
    return ("typed",) if type is STRING else ("raw", "typed")


def header(tensor: Tensor, name: str) -> Message:
    named = {"name": name} if name else {}
    return {"dims": list(tensor.shape), "data_type": tensor.type.code, **named}


def tensor_message(tensor: Tensor, form: str | None = None, name: str = "") -> Message:
    """A TensorProto; by default in raw_data, where the type allows it."""
    if (form or forms(tensor.type)[0]) == "raw":
        return {**header(tensor, name), "raw_data": to_raw(tensor)}
    return {**header(tensor, name), tensor.type.field: to_entries(tensor)}


def external_message(tensor: Tensor, name: str, **where: int | str) -> Message:
    """A TensorProto that points to a `location`, and perhaps an `offset` and a `length`."""
    entries = [{"key": key, "value": str(value)} for key, value in where.items()]
    return {**header(tensor, name), "external_data": entries, "data_location": ENUMS["EXTERNAL"]}


def value_info(
    name: str, type: ElementType, shape: Sequence[int | None], kind: str = "tensor_type"
) -> Message:
    dims = [{} if side is None else {"dim_value": side} for side in shape]
    return {"name": name, "type": {kind: {"elem_type": type.code, "shape": {"dim": dims}}}}


def node(op_type: str, inputs: Sequence[str], *outputs: str, **attributes: Any) -> Message:
    listed = [_attribute(name, value) for name, value in attributes.items()]
    return {"input": list(inputs), "output": list(outputs), "op_type": op_type, "attribute": listed}


def _attribute(name: str, value: Any) -> Message:
    if isinstance(value, dict):
        holders = {"value": ("t", "TENSOR"), "sparse_value": ("sparse_tensor", "SPARSE_TENSOR")}
        field, kind = holders.get(name, ("g", "GRAPH"))
    else:
        field, kind = {int: ("i", "INT"), bytes: ("s", "STRING"), list: ("ints", "INTS")}[
            type(value)
        ]
    return {"name": name, field: value, "type": ENUMS[kind]}


OWN_DOMAIN = "conformance"
IR_VERSIONS = {type.opset: type.ir_version for type in TYPES.values()}


def model(type: ElementType, opset: int | None = None, **graph: Any) -> Message:
    """A ModelProto that is new enough for `type`, and no newer."""
    opset = opset or type.opset
    imports = [{"domain": "", "version": opset}]
    if any(each.get("domain") for each in graph.get("node", [])):
        imports.append({"domain": OWN_DOMAIN, "version": 1})
    needed = [version for since, version in IR_VERSIONS.items() if since <= opset]
    return {
        "ir_version": max([type.ir_version, *needed]),
        "graph": {"name": "g", **graph},
        "opset_import": imports,
    }


def constant_node(type: ElementType, output: str, value: Message) -> Message:
    """A Constant. For a type that Constant does not take, it is an operator of our own domain."""
    constant = node("Constant", [], output, value=value)
    return constant if type.in_operators else constant | {"domain": OWN_DOMAIN}


def constants_model(tensor: Tensor, initializer: Message, constant: Message) -> Message:
    """A model whose outputs are the initializer `w` and the Constant node `c`."""
    return model(
        tensor.type,
        node=[constant_node(tensor.type, "c", constant)],
        initializer=[initializer],
        output=[value_info(name, tensor.type, tensor.shape) for name in "wc"],
    )
