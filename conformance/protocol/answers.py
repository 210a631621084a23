"""What comes back for one case."""

from __future__ import annotations

from dataclasses import dataclass

from ..common.wording import brief


@dataclass(frozen=True)
class Returned:
    result: object
    changed_input: bool = False


@dataclass(frozen=True)
class Refused:
    error: str
    changed_input: bool = False


@dataclass(frozen=True)
class Crashed:
    cause: str


Answer = Returned | Refused | Crashed


@dataclass(frozen=True)
class ReturnedArray:
    """An array within a result. Its type may be one that the table lacks."""

    type: str
    shape: list[int]
    bits: bytes | tuple[bytes, ...]


class AdapterMistake(Exception):
    """The adapter went wrong, so the case says nothing of the library."""


def answer_of(frame: object) -> Answer:
    """Raises AdapterMistake, or ValueError for a frame that is no answer."""
    if isinstance(frame, dict):
        keys = frame.keys() - {"changed"}
        changed = bool(frame.get("changed"))
        if keys == {"result"}:
            return Returned(frame["result"], changed)
        if keys == {"error"} and isinstance(frame["error"], str):
            return Refused(frame["error"], changed)
        if keys == {"mistake"}:
            raise AdapterMistake(frame["mistake"])
    raise ValueError(f'an answer has a "result" or an "error" string, unlike {brief(frame)}')


def array_in(value: object) -> ReturnedArray | None:
    """The array that a part of a result stands for, if it is one."""
    if not isinstance(value, dict):
        return None
    type, shape, bits = value.get("type"), value.get("shape"), value.get("bits")
    if not isinstance(type, str) or not isinstance(shape, list):
        return None
    if isinstance(bits, bytes):
        return ReturnedArray(type, shape, bits)
    if isinstance(bits, list) and all(isinstance(text, bytes) for text in bits):
        return ReturnedArray(type, shape, tuple(bits))
    return None
