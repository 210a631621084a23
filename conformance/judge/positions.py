"""Where in a result something is. A reproduction turns such a position into Python."""

from __future__ import annotations

from typing import Literal, NamedTuple

Step = Literal[
    "result",
    # Into a part.
    "item",  # key or index
    "member",  # the name of a field
    "parsed",  # the kind of message, and its format
    "external",  # the bytes that a TensorProto points at
    "named",  # a model's tensors that have this in their name
    "called",  # the node, attribute or value of a list that has this name
    # To something that can be compared.
    "is",  # "array", "bytes", "list" or "dict"
    "has",  # key
    "names",  # whether "called" finds it
    "contains",  # bytes, in hex
    "parses",  # as for "parsed"
    "length",
    "shape",
    "dtype",
    "hex",  # start, stop
    "entries",  # start, stop
    "bits",  # lane, width, and the mask of a sub-byte type
    "number",  # lane
    "string",  # element
    "present",  # the name of a field
    "payloads",
    "points",  # whether a TensorProto points into a file that is there
    "defines",  # the name of a value
    "computed",  # the name of an output of a saved model, and an element: its shape, and that
    "stores",  # whether a graph has any tensor
]
_SHOWN = {"member": ".{0}", "item": "[{0!r}]", "called": "[{0!r}]", "named": ".tensors"}


class Position(NamedTuple):
    parent: Position | None
    step: Step
    details: tuple[str | int, ...] = ()

    def then(self, step: Step, *details: str | int) -> Position:
        return Position(self, step, details)

    def __str__(self) -> str:
        """Such as `result['model.onnx'].graph.initializer[0].dims`."""
        if self.parent is None:
            return "result"
        if self.step in ("length", "shape", "dtype", "payloads"):
            return f"the {self.step} of {self.parent}"
        return str(self.parent) + _SHOWN.get(self.step, "").format(*self.details)


RESULT = Position(None, "result")


class Probe(NamedTuple):
    """A test that a right result passes, and the one that was given does not."""

    position: Position
    value: object
    equal: bool = True  # False where several values are right, and `value` is the wrong one
