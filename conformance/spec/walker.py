"""Finds every tensor of a parsed model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from .messages import is_sparse
from .schema import SCHEMA, Field, Message
from .types import FLOAT, INT64, STRING, ElementType

TENSOR_KINDS = ("TensorProto", "SparseTensorProto")
# The attributes of Constant that spell a tensor out: its type, and the field with its elements.
LITERALS = {
    "value_float": (FLOAT, "f"),
    "value_floats": (FLOAT, "floats"),
    "value_int": (INT64, "i"),
    "value_ints": (INT64, "ints"),
    "value_string": (STRING, "s"),
    "value_strings": (STRING, "strings"),
}
# The fields of any attribute that have numbers, and the type of those.
NUMERIC_FIELDS = {"f": FLOAT, "floats": FLOAT, "i": INT64, "ints": INT64}

Path = tuple[str | int, ...]  # the names of fields, each with an index if it repeats


@dataclass(frozen=True, eq=False)
class Stored:
    """A tensor as a model has it."""

    path: Path
    message: Message  # a TensorProto or a SparseTensorProto; for a literal, one that equals it
    outputs: tuple[str, ...]  # of the node or function whose attribute it is, if any

    @property
    def own_name(self) -> str:
        dense = self.message["values"] if is_sparse(self.message) else self.message
        return str(dense.get("name", ""))

    @property
    def is_literal(self) -> bool:
        return self.path[-2:-1] == ("attribute",)

    @property
    def in_function(self) -> bool:
        return self.path[:1] == ("functions",)


def walk(message: Message, kind: str = "ModelProto") -> Iterator[Stored]:
    """In the order of the schema. It follows every field that can lead to a tensor."""
    return _walk(message, kind, (), ())


def _walk(message: Message, kind: str, path: Path, outputs: tuple[str, ...]) -> Iterator[Stored]:
    if kind in TENSOR_KINDS:
        if kind == "SparseTensorProto":
            message.setdefault("values", {})  # by which it is known to be sparse
        yield Stored(path, message, outputs)
        return
    if kind == "AttributeProto" and message.get("ref_attr_name"):
        return  # a reference has no data, though some writers put a dummy tensor in it
    if kind in ("NodeProto", "FunctionProto"):
        outputs = tuple(message.get("output", ()))
    elif kind == "GraphProto":
        outputs = ()
    if kind == "NodeProto" and is_constant(message):
        for index, attribute in enumerate(message.get("attribute", ())):
            if attribute.get("name") in LITERALS and not attribute.get("ref_attr_name"):
                literal = as_tensor(attribute, *LITERALS[attribute["name"]])
                yield Stored((*path, "attribute", index), literal, outputs)
    for field in fields_toward_tensors(kind):
        if field.name not in message:
            continue
        if field.repeated:
            for index, item in enumerate(message[field.name]):
                if field.name != "node" or "attribute" in item:
                    yield from _walk(item, field.kind, (*path, field.name, index), outputs)
        else:
            yield from _walk(message[field.name], field.kind, (*path, field.name), outputs)


def nodes_in(message: Message, kind: str = "ModelProto") -> Iterator[Message]:
    """Those of every graph and function."""
    for field in fields_toward_tensors(kind):
        if field.name in message and field.kind not in TENSOR_KINDS:
            for item in message[field.name] if field.repeated else [message[field.name]]:
                if field.name == "node":
                    yield item
                if field.name != "node" or "attribute" in item:
                    yield from nodes_in(item, field.kind)


@cache
def fields_toward_tensors(kind: str) -> list[Field]:
    leading = set(TENSOR_KINDS)
    for _ in SCHEMA:  # no chain of messages is longer
        leading |= {
            name
            for name, fields in SCHEMA.items()
            if any(field.kind in leading for field in fields.values())
        }
    return [field for field in SCHEMA[kind].values() if field.kind in leading]


def is_constant(node: Message) -> bool:
    return node.get("op_type") == "Constant" and node.get("domain", "") in ("", "ai.onnx")


def as_tensor(attribute: Message, type: ElementType, field: str) -> Message:
    if SCHEMA["AttributeProto"][field].repeated:
        elements = attribute.get(field, [])
        dims = [len(elements)]
    else:
        elements, dims = [attribute.get(field, b"" if type is STRING else 0)], []
    entries = elements if type is STRING else np.array(elements, np.int64).view(np.uint64)
    return {"dims": dims, "data_type": type.code, type.field: entries}
