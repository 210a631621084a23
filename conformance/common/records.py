"""Dataclasses from parsed JSON or TOML, checked against their annotations."""

from __future__ import annotations

from dataclasses import MISSING, fields, is_dataclass
from difflib import get_close_matches
from enum import EnumType
from functools import cache
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")

_NAMES = {
    str: "a string",
    int: "an integer",
    bool: "true or false",
    list: "a list",
    dict: "a table of keys and values",
}


class Malformed(Exception):
    """The message says where in the document, and what is wrong there."""


def build(kind: type[T], data: object, *, ignore_unknown: bool = False) -> T:
    return cast(T, _convert(kind, data, "", ignore_unknown))


def _convert(kind: Any, data: Any, where: str, ignore_unknown: bool) -> Any:
    if type(data) is kind:
        return data
    if isinstance(kind, EnumType):
        try:
            return kind(data)
        except ValueError:
            raise Malformed(f"{where} must be one of: {', '.join(kind)}") from None
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:  # always X | None
        return None if data is None else _convert(arguments[0], data, where, ignore_unknown)
    container = dict if is_dataclass(kind) else origin or kind
    if type(data) is not container:
        raise Malformed(f"{where or 'it'} must be {_NAMES[container]}")
    if origin is list:
        return [
            _convert(arguments[0], item, f"{where}[{index}]", ignore_unknown)
            for index, item in enumerate(data)
        ]
    if origin is dict:
        key_kind, value_kind = arguments
        return {
            _convert(key_kind, key, f"a key of {where}", ignore_unknown): _convert(
                value_kind, value, f"{where}[{key!r}]", ignore_unknown
            )
            for key, value in data.items()
        }
    return _record(kind, data, f"{where}." if where else "", ignore_unknown)


def _record(kind: Any, data: dict[str, Any], prefix: str, ignore_unknown: bool) -> Any:
    hints, required = _declared_fields(kind)
    values = {}
    for key, value in data.items():
        if key in hints:
            values[key] = _convert(hints[key], value, prefix + key, ignore_unknown)
        elif not ignore_unknown:
            close = get_close_matches(key.lower(), hints, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"use {', '.join(hints)}"
            raise Malformed(f"unknown key {prefix + key!r}; {advice}")
    for key in required:
        if key not in data:
            raise Malformed(f"{prefix}{key} is missing")
    return kind(**values)


@cache
def _declared_fields(kind: Any) -> tuple[dict[str, Any], list[str]]:
    """The type of each field that is not derived, and the names of those that have no default."""
    hints, given = get_type_hints(kind), [field for field in fields(kind) if field.init]
    required = [f.name for f in given if f.default is MISSING and f.default_factory is MISSING]
    return {field.name: hints[field.name] for field in given}, required
