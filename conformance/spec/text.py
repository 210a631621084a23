"""Messages as JSON and textproto (protobuf.dev, "ProtoJSON Format" and "Text Format")."""

from __future__ import annotations

import base64
import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .schema import ENUMS, SCHEMA, Field, Message
from .tensor import Words
from .types import DOUBLE, FLOAT
from .values import from_values, numbers

FLOAT_KINDS = {"float": FLOAT, "double": DOUBLE}  # by the kind of a field
_JSON_FLOATS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
QUOTED = r'"(?:[^"\\]|\\[\s\S])*"'
_TOKEN = re.compile(rf"{QUOTED}|[{{}}]|[^\s:{{}}\"]+")


def spell(field: Field, entries: Words) -> list[str]:
    """The entries of a packed field in decimal, exactly."""
    if field.kind in FLOAT_KINDS:
        return [repr(value) for value in numbers(FLOAT_KINDS[field.kind], entries).tolist()]
    if field.kind != "uint64":
        entries = entries.view(np.int64)
    return [str(number) for number in entries.tolist()]


def unspell(field: Field, spelled: list[str]) -> Words:
    if field.kind in FLOAT_KINDS:
        with np.errstate(over="ignore"):
            values = from_values(
                FLOAT_KINDS[field.kind], np.array([float(text) for text in spelled])
            )
        return values.words.astype(np.uint64)
    return np.array([int(text) % 2**64 for text in spelled], np.uint64)


def _items(kind: str, message: Message) -> Iterator[tuple[Field, list[Any]]]:
    """Each field with a list of its values, whether it repeats or not."""
    for name, value in message.items():
        field = SCHEMA[kind][name]
        if field.packed:
            yield field, spell(field, value)
        elif field.repeated:
            yield field, value
        else:
            yield field, [value]


def _json_tree(kind: str, message: Message) -> dict[str, Any]:
    def leaf(field: Field, value: Any) -> Any:
        if field.kind in SCHEMA:
            return _json_tree(field.kind, value)
        if field.kind in FLOAT_KINDS:
            return _JSON_FLOATS.get(value) or float(value)
        if field.kind == "bytes":
            return base64.b64encode(value).decode()
        return int(value) if field.kind in ("int32", "enum") else str(value)

    tree = {}
    for field, values in _items(kind, message):
        leaves = [leaf(field, value) for value in values]
        tree[field.name] = leaves if field.repeated else leaves[0]
    return tree


def write_json(kind: str, message: Message) -> bytes:
    return json.dumps(_json_tree(kind, message)).encode()


def write_textproto(kind: str, message: Message) -> bytes:
    def line(field: Field, value: Any) -> str:
        if field.kind in SCHEMA:
            return f"{field.name} {{ {write_textproto(field.kind, value).decode()} }}"
        if field.kind in ("bytes", "string"):
            octets = value if field.kind == "bytes" else value.encode()
            value = '"' + "".join(f"\\{octet:03o}" for octet in octets) + '"'
        return f"{field.name}: {value}"

    lines = [line(field, value) for field, values in _items(kind, message) for value in values]
    return " ".join(lines).encode()


def _message(kind: str, tree: dict[str, Any], decode: Callable[[Field, str], bytes]) -> Message:
    """Give types to a parsed tree, whose leaves are all text."""
    message = {}
    for name, found in tree.items():
        snake_case = re.sub("[A-Z]", lambda upper: f"_{upper[0].lower()}", name)
        field = SCHEMA[kind].get(snake_case)
        if not field:
            continue
        values: Any = found if isinstance(found, list) else [found]
        if field.packed:
            values = unspell(field, values)
        elif field.kind in SCHEMA:
            values = [_message(field.kind, value, decode) for value in values]
        elif field.kind == "bytes":
            values = [decode(field, value) for value in values]
        elif field.kind == "string":
            values = [decode(field, value).decode() for value in values]
        else:
            values = [int(ENUMS.get(value, value)) for value in values]
        message[field.name] = values if field.repeated else values[-1]
    return message


def read_json(kind: str, data: bytes) -> Message:
    def decode(field: Field, text: str) -> bytes:
        # ProtoJSON allows the URL-safe alphabet too.
        return base64.b64decode(text, b"-_") if field.kind == "bytes" else text.encode()

    return _message(kind, json.loads(data, parse_int=str, parse_float=str), decode)


def read_textproto(kind: str, data: bytes) -> Message:
    tokens = iter(_TOKEN.findall(data.decode()))

    def block() -> dict[str, list[Any]]:
        tree: dict[str, list[Any]] = {}
        while (name := next(tokens, "}")) != "}":
            value = next(tokens, "")
            tree.setdefault(name, []).append(block() if value == "{" else value)
        return tree

    def unescape(field: Field, quoted: str) -> bytes:
        return codecs.decode(quoted[1:-1].encode(), "unicode_escape").encode("latin-1")

    return _message(kind, block(), unescape)
