"""Which kind of message a file holds. protobuf does not record it, so its fields must tell."""

from __future__ import annotations

from ..spec import wire
from ..spec.schema import SCHEMA
from .parsing import InPlaceReader

# A tensor, a sequence, an optional and a map each have their type here. A model has a string.
[_TYPE_TAG] = wire.tags_of(SCHEMA["TensorProto"]["data_type"])
# The field that each elem_type of a sequence names.
_ELEMENTS = {
    1: "tensor_values",
    2: "sparse_tensor_values",
    3: "sequence_values",
    4: "map_values",
    5: "optional_values",
}


def kind_of(content: wire.Buffer) -> str:
    """On the wire, an optional is a sequence of one element or none. Raises ValueError."""
    tags = {tag for tag, _ in wire.fields_in(content)}
    if _TYPE_TAG not in tags:
        return "ModelProto"
    for kind in ("SequenceProto", "MapProto"):
        if tags <= wire.BY_TAG[kind].keys() and _is_container(kind, content):
            return kind
    return "TensorProto"


def _is_container(kind: str, content: wire.Buffer) -> bool:
    try:
        message = InPlaceReader().read(kind, content)
    except wire.TooDeep:
        raise
    except ValueError:
        return False
    if not message.get("name", "").isprintable():  # then it is the packed dims of a tensor
        return False
    if kind == "MapProto":
        return "values" in message and ("keys" in message or "string_keys" in message)
    used = message.keys() - {"name", "elem_type"}
    if message["elem_type"] == 0:  # an empty optional need not say what it would hold
        return not used
    return message["elem_type"] in _ELEMENTS and used <= {_ELEMENTS[message["elem_type"]]}
