"""Expectations about an answer's structure. Lists, dicts and plain values stand for themselves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .mismatch import Mismatch, differs, garbled
from .positions import Position, Probe


@dataclass
class Context:
    """What a check knows of the implementation, and what it learns of its choices."""

    widened: bool  # it returns this type's values as float32
    choices: dict[str, str]  # its answer to each open question
    rewrites: dict[str, bool] = field(default_factory=dict)  # whether it made each
    unchecked: str = ""  # why the answer could not be judged


class Expectation(ABC):
    @abstractmethod
    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        """A mismatch for each part that is wrong, so that one fault hides no other."""


Expected = Expectation | int | str | bytes | Sequence["Expected"] | Mapping[str, "Expected"] | None


def check(expected: Expected, actual: object, at: Position, context: Context) -> list[Mismatch]:
    if isinstance(expected, Expectation):
        return expected.check(actual, at, context)
    if isinstance(expected, list):
        return _check_list(expected, actual, at, context)
    if isinstance(expected, dict):
        return _check_dict(expected, actual, at, context)
    if type(actual) is type(expected) and actual == expected:
        return []
    return [differs("value", at, expected, actual)]


def _check_list(
    expected: list[Expected], actual: object, at: Position, context: Context
) -> list[Mismatch]:
    if not isinstance(actual, list):
        return [garbled(at.then("is", "list"), "a list", actual)]
    if len(actual) != len(expected):
        return [differs("value", at.then("length"), len(expected), len(actual))]
    mismatches = []
    for index, item in enumerate(expected):
        mismatches += check(item, actual[index], at.then("item", index), context)
    return mismatches


def _check_dict(
    expected: dict[str, Expected], actual: object, at: Position, context: Context
) -> list[Mismatch]:
    if not isinstance(actual, dict):
        return [garbled(at.then("is", "dict"), "a dict", actual)]
    mismatches = []
    for key, item in expected.items():
        if key in actual:
            mismatches += check(item, actual[key], at.then("item", key), context)
        else:
            mismatches.append(garbled(at.then("has", key), f"a dict with {key!r}", list(actual)))
    return mismatches


class Fields(Expectation):
    """A parsed message with these fields; None for one that is absent. Its others are free."""

    def __init__(self, **expected: Expected) -> None:
        self.expected = expected

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        message = actual if isinstance(actual, dict) else {}
        mismatches = []
        for name, item in self.expected.items():
            if item is None:
                if name in message:
                    mismatches.append(differs("value", at.then("present", name), False, True))
            else:
                found = message.get(name, _default(item))
                mismatches += check(item, found, at.then("member", name), context)
        return mismatches


def _default(expected: Expected) -> object:
    """What protobuf gives for a field that is not on the wire."""
    if isinstance(expected, list):
        return []
    return 0 if isinstance(expected, int | Among) else None


@dataclass(frozen=True)
class Called(Expectation):
    """A repeated field, with one item that has this name. A node is known by its output."""

    name: str
    content: Expected

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        items = actual if isinstance(actual, list) else []
        found = [item for item in items if self.name in (item.get("name"), *item.get("output", ()))]
        if len(found) != 1:
            names = [item.get("name") or item.get("output") for item in items]
            return [garbled(at.then("names", self.name), f"a list with {self.name!r}", names)]
        return check(self.content, found[0], at.then("called", self.name), context)


@dataclass(frozen=True)
class Among(Expectation):
    """Any of several plain values, all equally right."""

    values: tuple[int | str | bytes, ...]

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if actual in self.values:
            return []
        probes = tuple(Probe(at, value) for value in self.values)
        return [replace(differs("value", at, self.values[0], actual), probes=probes)]


@dataclass(frozen=True)
class OneOf(Expectation):
    """An open question: any of the listed outcomes passes, and the report says which it was."""

    question: str
    outcomes: Mapping[str, Expected]

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        misses = []
        for label, expected in self.outcomes.items():
            mismatches = check(expected, actual, at, context)
            if not mismatches:
                context.choices[self.question] = label
                return []
            misses.append(mismatches)
        # An outcome whose form the answer has is the one that it was meant to be.
        nearest = min(misses, key=lambda miss: miss[0].patterns[0] in ("garbled", "field"))
        others = [probe for miss in misses if miss is not nearest for probe in miss[0].probes]
        return [replace(part, probes=(*others, *part.probes)) for part in nearest]


@dataclass(frozen=True)
class Unchanged(Expectation):
    """The caller's input, as it is after the call."""

    original: Expected

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        mismatches = []
        for part in check(self.original, actual, at, context):
            what = "the caller's message after the read"
            if "byte-swap" in part.patterns:
                what += " (its bytes are swapped in place)"
            detail = f"{what}: {part.detail}"
            mismatches.append(replace(part, patterns=("changed-input",), detail=detail))
        return mismatches


@dataclass(frozen=True)
class Guard(Expectation):
    """Bytes beside a buffer, which nothing may write to."""

    original: bytes

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if actual == self.original:
            return []
        return [differs("overrun", at, self.original, actual)]
