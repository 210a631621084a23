"""Lays two messages side by side: their tensors in pairs, and the other fields that differ."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..common.wording import brief
from ..spec.schema import PAYLOAD_FIELDS, SCHEMA, UNKNOWN, Field, Message
from ..spec.walker import NUMERIC_FIELDS, TENSOR_KINDS, as_tensor
from ..tensor_files.opening import name_of_attribute, name_of_node
from .matching import match_indices
from .plain_bytes import between_bytes

# What a comparison of two tensors covers, and where each is stored, which is not content.
_OF_THE_TENSOR = {"dims", "data_type", *PAYLOAD_FIELDS, "external_data", "data_location"}
# Lists whose items are matched by a name, and what gives it.
_NAMED: dict[str, Callable[[Message], str]] = {
    "initializer": lambda tensor: tensor.get("name", ""),
    "sparse_initializer": lambda tensor: tensor.get("values", {}).get("name", ""),
    "value_info": lambda value: value.get("name", ""),
    "attribute": lambda attribute: attribute.get("name", ""),
    "opset_import": lambda opset: opset.get("domain", ""),
    "metadata_props": lambda entry: entry.get("key", ""),
    "functions": lambda function: function.get("name", ""),
    "node": lambda node: ", ".join(node.get("output", ())),
}


class TensorPair(NamedTuple):
    name: str
    expected: Message
    actual: Message


@dataclass
class Alignment:
    """Both are by the path in the expected message, which random names in the other leave alone."""

    tensors: dict[str, TensorPair] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)  # how each differs


def align(kind: str, expected: Message, actual: Message) -> Alignment:
    alignment = Alignment()
    _align(alignment, kind, expected, actual, "", node={})
    return alignment


def _align(
    found: Alignment, kind: str, expected: Message, actual: Message, path: str, node: Message
) -> None:
    """`node` is the one of the expected message whose attribute this is, if any."""
    if kind in ("NodeProto", "GraphProto"):
        node = expected if kind == "NodeProto" else {}
    is_sparse_part = path.endswith((".values", ".indices")) and kind == "TensorProto"
    if kind in TENSOR_KINDS and not is_sparse_part:
        found.tensors[path] = _tensor_pair(kind, expected, actual, node)
    for name in expected | actual:
        where, ours, theirs = f"{path}.{name}", expected.get(name), actual.get(name)
        if name == UNKNOWN:
            _note(found, where, ours, theirs)
        elif kind in TENSOR_KINDS and name in _OF_THE_TENSOR:
            continue
        elif kind == "AttributeProto" and name in NUMERIC_FIELDS:
            if name == "floats" or ours != theirs:
                pair = (as_tensor(each, NUMERIC_FIELDS[name], name) for each in (expected, actual))
                found.tensors[where] = TensorPair(name_of_attribute(node, expected), *pair)
        elif (declared := SCHEMA[kind][name]).kind not in SCHEMA:
            # An absent field has its default, but a dim without a value is unknown, and not 0.
            if ours or theirs or name == "dim_value":
                _note(found, where, ours, theirs)
        elif declared.repeated:
            _align_lists(found, declared, ours or [], theirs or [], where, node)
        elif ours is None or theirs is None:
            found.fields[where] = _one_sided(is_ours=theirs is None)
        else:
            _align(found, declared.kind, ours, theirs, where, node)


def _align_lists(
    found: Alignment,
    declared: Field,
    expected: list[Message],
    actual: list[Message],
    path: str,
    node: Message,
) -> None:
    """Items whose names have no match are paired in order, since names may be random."""
    name_of = _NAMED.get(declared.name, lambda _: "")
    pairs = match_indices(expected, actual, name_of, lambda _: None)
    for number, (here, there) in enumerate(pairs):
        if here is None:
            assert there is not None
            found.fields[f"{path}[{number}]"] = _one_sided(False, name_of(actual[there]))
            continue
        item = expected[here]
        label = name_of_node(item) if declared.name == "node" else name_of(item)
        where = f"{path}[{here}{label and ': '}{label}]"
        if there is None:
            found.fields[where] = _one_sided(is_ours=True)
        else:
            _align(found, declared.kind, item, actual[there], where, node)
    order = [there for here, there in pairs if here is not None and there is not None]
    if declared.name == "node" and order != sorted(order):  # no other named list has an order
        found.fields[path] = "the nodes are in another order"


def _tensor_pair(kind: str, expected: Message, actual: Message, node: Message) -> TensorPair:
    if kind == "SparseTensorProto":  # which is known by having values
        expected, actual = ({"values": {}} | each for each in (expected, actual))
    own_name = expected.get("values", expected).get("name")
    name = next(iter(node.get("output", ())), "") or own_name or "the tensor"
    return TensorPair(name, expected, actual)


def _one_sided(is_ours: bool, name: str = "") -> str:
    return "it is missing" if is_ours else f"the control lacks {repr(name) if name else 'it'}"


def _note(found: Alignment, path: str, expected: Any, actual: Any) -> None:
    if expected == actual:
        return
    are_bytes = isinstance(expected, bytes) and isinstance(actual, bytes)
    found.fields[path] = f"{brief(actual)}, where the control has {brief(expected)}"
    if are_bytes and (difference := between_bytes(expected, actual)):
        found.fields[path] += f"; {difference.detail}"
