"""What an operation is, and the words in which its signature is written."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..arrays.array import Array

# Serialised messages.
TensorProto = bytes
SparseTensorProto = bytes
SequenceProto = bytes
MapProto = bytes
OptionalProto = bytes
ModelProto = bytes
Files = dict[str, bytes]  # by path from the model's folder; the model is "model.onnx"
# An array, a sequence, a map as its "keys" and "values", or an empty optional.
Value = Array | int | str | bytes | Sequence["Value"] | Mapping[str, "Value"] | None

Signature = TypeVar("Signature", bound=type)


@dataclass(frozen=True, eq=False)
class Operation:
    id: str  # permanent
    declaration: type  # a Protocol, whose `__call__` has the signature
    builds_on: tuple[str, ...]  # operations whose faults are likely to show in this one too
    checks_stored_bytes: bool  # False where a mistake made both ways would not show

    @property
    def signature(self) -> inspect.Signature:
        method = inspect.signature(self.declaration.__call__)
        _, *parameters = method.parameters.values()
        return method.replace(parameters=parameters)

    @property
    def parameters(self) -> tuple[list[str], list[str]]:
        """The arguments of every call, and those of only some."""
        every = self.signature.parameters.values()
        always = [parameter.name for parameter in every if parameter.default is parameter.empty]
        return always, [parameter.name for parameter in every if parameter.name not in always]


DECLARED: dict[type, Operation] = {}


def operation(
    id: str, *, builds_on: tuple[str, ...] = (), checks_stored_bytes: bool = True
) -> Callable[[Signature], Signature]:
    """Declare an operation. The class's docstring is its entry in the adapter reference."""

    def declare(declaration: Signature) -> Signature:
        DECLARED[declaration] = Operation(id, declaration, builds_on, checks_stored_bytes)
        return declaration

    return declare
