"""Sequences, maps and optionals: as messages, as arguments, and as what must come back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import TensorProtoOf
from ..judge.structure import Among, Expected, Fields
from ..operations.operation import Value
from ..spec.messages import tensor_message
from ..spec.schema import Message
from ..spec.tensor import Tensor
from ..spec.types import INT64, STRING, ElementType
from ..spec.values import largest, numbers, sign_bit


@dataclass(frozen=True)
class Map:
    keys: Tensor
    values: list[Content]

    @property
    def key_field(self) -> str:
        return "string_keys" if self.keys.type is STRING else "keys"

    @property
    def key_list(self) -> list[int | bytes]:
        if self.keys.type is STRING:
            return self.keys.patterns
        return list(numbers(self.keys.type, self.keys.words).tolist())


Content = Tensor | Map | list["Content"]


class Kind(NamedTuple):
    elem_type: int  # in the DataType of SequenceProto and of OptionalProto
    stem: str  # of the field that holds it


TENSOR = Kind(elem_type=1, stem="tensor")
SEQUENCE = Kind(elem_type=3, stem="sequence")
MAP = Kind(elem_type=4, stem="map")
OPTIONAL = Kind(elem_type=5, stem="optional")
ELEM_TYPES = (1, 2, 3, 4, 5)


def kind_of(content: Content) -> Kind:
    if isinstance(content, Tensor):
        return TENSOR
    return MAP if isinstance(content, Map) else SEQUENCE


def two_keys(type: ElementType) -> Tensor:
    """Of the type itself, where a map allows it. MapProto stores integers as int64."""
    if type is STRING:
        return Tensor.of(STRING, [2], [b"key", "\xe9".encode()])
    if type.kind not in ("int", "uint") or type.packed:
        type = INT64
    large = min(largest(type), largest(INT64)) - 1
    negative_if_signed = sign_bit(type) | 1
    return Tensor.of(type, [2], [large, negative_if_signed])


def message_of(content: Content) -> Message:
    if isinstance(content, Tensor):
        return tensor_message(content)
    if isinstance(content, Map):
        return {
            "key_type": content.keys.type.code,
            content.key_field: content.key_list,
            "values": message_of(content.values),
        }
    kind = kind_of(content[0]) if content else TENSOR
    return {"elem_type": kind.elem_type, f"{kind.stem}_values": list(map(message_of, content))}


def optional_message_of(content: Content) -> Message:
    kind = kind_of(content)
    return {"elem_type": kind.elem_type, f"{kind.stem}_value": message_of(content)}


def as_argument(content: Content) -> Value:
    if isinstance(content, Tensor):
        return Array(content)
    if isinstance(content, Map):
        return {"keys": Array(content.keys), "values": as_argument(content.values)}
    return [as_argument(item) for item in content]


def as_returned(content: Content) -> Expected:
    if isinstance(content, Tensor):
        return ArrayOf(content)
    if isinstance(content, Map):
        keys = [Among((k.decode(), k)) if isinstance(k, bytes) else k for k in content.key_list]
        return {"keys": keys, "values": as_returned(content.values)}
    return [as_returned(item) for item in content]


def as_stored(content: Content) -> Expected:
    if isinstance(content, Tensor):
        return TensorProtoOf(content)
    if isinstance(content, Map):
        keys = {content.key_field: content.key_list}
        return Fields(key_type=content.keys.type.code, values=as_stored(content.values), **keys)
    if not content:  # which says nothing of its elements' kind
        return Fields(
            elem_type=Among(ELEM_TYPES), tensor_values=[], sequence_values=[], map_values=[]
        )
    kind = kind_of(content[0])
    items = {f"{kind.stem}_values": [as_stored(item) for item in content]}
    return Fields(elem_type=kind.elem_type, **items)


def as_stored_optional(content: Content) -> Expected:
    kind = kind_of(content)
    return Fields(elem_type=kind.elem_type, **{f"{kind.stem}_value": as_stored(content)})
