"""Messages that break onnx.proto, by the clause that they break. Each spoils `six_elements`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..spec import wire
from ..spec.messages import Form, external_message, header, tensor_message
from ..spec.schema import Message
from ..spec.storage import to_entries, to_raw
from ..spec.types import STRING, ElementType
from .tensors import six_elements

TOO_LONG = "a payload that is longer than its shape needs"
TWO_FIELDS = "raw_data and a typed field at once"
NEGATIVE_DIM = "a negative dim"


class Malformed(NamedTuple):
    name: str
    message: Message
    question: str = ""  # set where all six elements are there, so that a reader may return them

    @property
    def serialised(self) -> bytes:
        return wire.write("TensorProto", self.message)


def too_short(type: ElementType, form: Form) -> list[Malformed]:
    tensor = six_elements(type)
    payloads: dict[str, bytes | np.ndarray]
    if form == "raw":
        field, raw = "raw_data", to_raw(tensor)
        element = type.width * type.lanes
        payloads = {"too-short": raw[:-element]}
        if element > 1:
            payloads["partial-element"] = raw[:-1]
        if type.packed:
            payloads["one-byte"] = raw[:1]
    else:
        field, entries = type.field, to_entries(tensor)
        payloads = {"too-short": entries[: -type.lanes], "no-payload": entries[:0]}
        if type.lanes == 2:
            payloads["partial-element"] = entries[:-1]
    return [Malformed(name, header(tensor) | {field: short}) for name, short in payloads.items()]


def too_long(type: ElementType, form: Form) -> Malformed:
    """With the first element once more at the end."""
    tensor = six_elements(type)
    message = header(tensor)
    if form == "raw":
        raw = to_raw(tensor)
        message["raw_data"] = raw + raw[: type.width * type.lanes]
    else:
        entries = to_entries(tensor)
        message[type.field] = np.concatenate([entries, entries[: type.lanes]])
    return Malformed("too-long", message, TOO_LONG)


def two_fields(type: ElementType) -> Malformed:
    tensor = six_elements(type)
    both = tensor_message(tensor, "raw") | tensor_message(tensor, "typed")
    return Malformed("two-fields", both, TWO_FIELDS)


def negative_dim(type: ElementType, form: Form) -> Malformed:
    message = tensor_message(six_elements(type), form) | {"dims": [-1]}
    return Malformed("negative-dim", message, NEGATIVE_DIM)


def with_every_element(type: ElementType, form: Form) -> list[Malformed]:
    """Those that a lenient reader can make sense of."""
    messages = [too_long(type, form), negative_dim(type, form)]
    if form == "raw":
        messages.append(two_fields(type))
    return messages


def wrong_field(type: ElementType) -> Malformed:
    bare = header(six_elements(type))
    if type is STRING:
        return Malformed("raw-strings", bare | {"raw_data": b"abcdef"})
    return Malformed("wrong-field", bare | {"string_data": [b"1"] * 6})


def invalid_type(type: ElementType, form: Form) -> list[Malformed]:
    valid = tensor_message(six_elements(type), form)
    return [
        Malformed("undefined-type", valid | {"data_type": 0}),
        Malformed("unknown-type", valid | {"data_type": 1000}),
    ]


class ShortFile(NamedTuple):
    name: str
    message: Message
    files: dict[str, bytes]


def short_files(type: ElementType) -> list[ShortFile]:
    """External tensors whose bytes are not all there."""
    tensor = six_elements(type)
    raw = to_raw(tensor)
    short = len(raw) - type.width * type.lanes

    def pointing(**where: int) -> Message:
        return external_message(tensor, "w", location="w.bin", **where)

    return [
        ShortFile("short-file", pointing(length=len(raw)), {"w.bin": raw[:short]}),
        ShortFile("short-length", pointing(length=short), {"w.bin": raw}),
        ShortFile("offset-past-end", pointing(offset=len(raw) + 64), {"w.bin": raw}),
    ]
