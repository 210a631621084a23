"""onnx's C++ tools, which decode for themselves: checker, shape inference, version converter."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..judge.messages import Serialised
from ..judge.structure import Fields
from ..judge.verdict import REFUSAL, Case
from ..spec import wire
from ..spec.messages import forms, model, node, tensor_message, value_info
from ..spec.schema import Message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, INT64, ElementType
from ..spec.values import holding
from .malformed import malformed
from .models import as_protobuf, holds_both
from .operation import SLOW_ROUTE, Operation, Sample, only


def check_valid(sample: Sample) -> Iterator[Case]:
    for form in forms(sample.tensor.type):
        yield Case(
            form, {"message": wire.write("TensorProto", tensor_message(sample.tensor, form))}, None
        )


def check_malformed(type: ElementType) -> Iterator[Case]:
    for form in forms(type):
        for bad in malformed(type, form):
            arguments = {"message": wire.write("TensorProto", bad.message)}
            expected, question = (None, bad.question) if bad.checker_may_accept else (REFUSAL, "")
            yield Case(f"{bad.name}+{form}", arguments, expected, question)


def _number(sample: Sample) -> int:
    """A positive number that depends on the sample, and is exact in any 32-bit type."""
    return zlib.crc32(to_raw(sample.tensor)) >> 8 | 1


def _with_operand(
    operand: Tensor, opset: int, nodes: list[Message], **graph: Any
) -> Iterator[tuple[str, bytes]]:
    """Models in which `k` is a constant: in either form, as an initializer or as a node."""
    others = graph.pop("initializer", [])
    for form in forms(operand.type):
        held = tensor_message(operand, form, "k")
        holders = {
            "initializer": {"node": nodes, "initializer": [*others, held]},
            "constant": {
                "node": [node("Constant", [], "k", value=held), *nodes],
                "initializer": others,
            },
        }
        for name, holder in holders.items():
            yield (
                f"{name}+{form}",
                wire.write("ModelProto", model(operand.type, opset, **holder, **graph)),
            )


def infer_shapes(sample: Sample) -> Iterator[Case]:
    type, number = sample.tensor.type, _number(sample)
    if type is INT64:
        dims = [number << 16 | 1, 3]
        operand, result = holding(type, np.array(dims)), FLOAT
        graph: dict[str, Any] = {"nodes": [node("ConstantOfShape", ["k"], "y")]}
    else:
        dims, operand, result = [number], holding(type, np.array(number)), type
        bounds = [tensor_message(holding(type, np.array(n)), "typed", f"n{n}") for n in (0, 1)]
        graph = {"nodes": [node("Range", ["n0", "k", "n1"], "y")], "initializer": bounds}
    shape = Fields(dim=[Fields(dim_value=side) for side in dims])
    expected = Fields(graph=Fields(output=[Fields(type=Fields(tensor_type=Fields(shape=shape)))]))
    for name, data in _with_operand(
        operand, type.opset, output=[value_info("y", result, [None] * len(dims))], **graph
    ):
        yield Case(name, {"model": data}, Serialised("ModelProto", expected))


def convert_untouched(sample: Sample) -> Iterator[Case]:
    """The converter rebuilds every tensor, even when it has no operator to adapt."""
    tensor = sample.tensor
    yield Case("", as_protobuf(tensor) | {"opset": tensor.type.opset}, holds_both(tensor))


def convert_operand(sample: Sample) -> Iterator[Case]:
    """Going down an opset, an input becomes an attribute."""
    type, number = sample.tensor.type, _number(sample)
    values: list[Any]
    if type is INT64:
        op_type, opset, values, shape, outputs = "Split", 13, [number, 2], [number + 2], "yz"
    else:
        op_type, opset, values, shape, outputs = (
            "Upsample",
            9,
            [1.0, 1 + (number >> 1) / 2**23],
            [1, 2],
            "y",
        )
    graph = {
        "input": [value_info("x", FLOAT, shape)],
        "output": [value_info(n, FLOAT, [None] * len(shape)) for n in outputs],
    }
    nodes = [node(op_type, ["x", "k"], *outputs)]
    for name, data in _with_operand(holding(type, np.array(values)), opset, nodes, **graph):
        yield Case(name, {"model": data, "opset": opset - 1}, [repr(value) for value in values])


OPERATIONS = [
    Operation(
        "checker",
        "onnx.proto, TensorProto: a defined type, dims, and exactly one field with every element",
        check_valid,
        fixed=check_malformed,
    ),
    Operation(
        "shape_inference",
        "ConstantOfShape and Range: a constant input gives the output's shape",
        infer_shapes,
        applies=only("INT64", "INT32", "FLOAT", "DOUBLE"),
    ),
    Operation(
        "version_converter",
        "convert_version's docs: the model keeps its meaning",
        convert_untouched,
        SLOW_ROUTE,
    ),
    Operation(
        "version_converter.operand",
        "Split 13 and Upsample 9: the input holds what the opset before has as an attribute",
        convert_operand,
        SLOW_ROUTE,
        applies=only("INT64", "FLOAT"),
    ),
]
