"""Models that several rules need."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from ..judge.messages import Format, Serialised, TensorProtoOf
from ..judge.structure import Fields
from ..operations.operation import Files
from ..spec.builder import FILLER, MODEL
from ..spec.messages import (
    constant_node,
    external_message,
    graph,
    model,
    model_bytes,
    named,
    tensor_message,
    value_infos,
)
from ..spec.schema import Message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import ElementType
from .tensors import through_host_floats

Holder = Literal["initializer", "constant"]
HOLDERS: tuple[Holder, ...] = ("initializer", "constant")


def graph_holding(
    type: ElementType,
    holder: Holder,
    tensors: Mapping[str, Message],
    *,
    nodes: Sequence[Message] = (),
    inputs: Sequence[Message] = (),
    outputs: Sequence[Message],
) -> Message:
    """A graph in which these tensors are initializers or Constant nodes, ahead of `nodes`."""
    if holder == "constant":
        constants = [constant_node(type, name, message) for name, message in tensors.items()]
        return graph(nodes=[*constants, *nodes], inputs=inputs, outputs=outputs)
    initializers = [named(message, name) for name, message in tensors.items()]
    return graph(nodes=nodes, initializers=initializers, inputs=inputs, outputs=outputs)


def model_files(main: Message, opset: int, data: Files | None = None) -> Files:
    return {MODEL: model_bytes(main, opset), **(data or {})}


def in_both_forms(tensor: Tensor) -> Message:
    """A model with the tensor twice: as the raw initializer `w`, and as the typed Constant `c`."""
    main = graph(
        nodes=[constant_node(tensor.type, "c", tensor_message(tensor, "typed"))],
        initializers=[tensor_message(tensor, name="w")],
        outputs=value_infos({"w": tensor, "c": tensor}),
    )
    return model(main, tensor.type.opset)


def keeps_both(tensor: Tensor, format: Format = "protobuf", any_nan: bool = False) -> Serialised:
    """Expects the tensors of `in_both_forms`. With `any_nan`, even those of raw_data may change."""
    initializer = TensorProtoOf(tensor, any_nan, name="w")
    constant = TensorProtoOf(tensor, any_nan or through_host_floats(tensor.type, "typed"))
    main = Fields(initializer=[initializer], node=[Fields(attribute=[Fields(t=constant)])])
    return Serialised("ModelProto", Fields(graph=main), format)


def in_files(tensors: Mapping[str, Tensor]) -> tuple[dict[str, Message], Files]:
    """External messages and their files. The last has a file to itself, and no offset or length."""
    *sharing, last = tensors
    messages, shared = {}, b""
    for name in sharing:
        shared += FILLER * (64 - len(shared) % 64)
        raw = to_raw(tensors[name])
        messages[name] = external_message(
            tensors[name], name, location="shared.bin", offset=len(shared), length=len(raw)
        )
        shared += raw
    messages[last] = external_message(tensors[last], last, location="alone.bin")
    return messages, {"shared.bin": shared + FILLER * 3, "alone.bin": to_raw(tensors[last])}


def opset_to_transpose(type: ElementType) -> int:
    """Transpose takes the 8-bit floats only from opset 21."""
    return 21 if type.opset == 19 else type.opset
