"""A tensor with a place in a model and a way to be stored there."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from .builder import Arrangement, Draft, Piece
from .messages import attribute_in, node, tensor_message
from .nesting import NESTED
from .places import PLACES, Held, Place
from .schema import SCHEMA, Message
from .sparse import Sparse, has_zero, scatter
from .storage import to_entries
from .tensor import Tensor
from .types import STRING, ElementType
from .walker import LITERALS

# These are part of case ids, as the keys of PLACES are.
DENSE = ("raw", "typed", "external")
SPARSE = ("sparse", "sparse+external-values", "sparse+external-indices")
ARRANGED: dict[str, Arrangement] = {
    "external": "shared",
    "external+aligned": "aligned",
    "external+alone": "alone",
    "external+subfolder": "subfolder",
    "external+no-offset": "no-offset",
    "external+no-length": "no-length",
    "external+checksum": "checksum",
}
_NOT_FOR_STRINGS = ("raw", *ARRANGED, "sparse+external-values")
NAME_PATTERN = "kept_[0-9a-f]{12}"


class Placement(NamedTuple):
    place: str
    storage: str

    def __str__(self) -> str:
        return f"{self.place}+{self.storage}"

    @property
    def definition(self) -> Place:
        return PLACES.get(self.place) or NESTED[self.place]

    @property
    def is_sparse(self) -> bool:
        return self.storage in SPARSE


@cache
def placements(type: ElementType) -> list[Placement]:
    """Every one that is valid for the type."""
    valid = []
    for storage in (*DENSE, *SPARSE):
        for name, place in PLACES.items():
            if type.in_operators or not place.needs_operators:
                valid.append(Placement(name, storage))
    valid += [Placement("initializer", storage) for storage in ARRANGED if storage not in DENSE]
    valid += [Placement("constant", name) for name, (held, _) in LITERALS.items() if held is type]
    if type is STRING:
        valid = [each for each in valid if each.storage not in _NOT_FOR_STRINGS]
    return [each for each in valid if has_zero(type) or not each.is_sparse]


@cache
def nested_placements(type: ElementType) -> list[Placement]:
    """Each composed place, with each way to store a dense tensor. Generated tensors take these."""
    storages = ["typed"] if type is STRING else ["raw", "typed", *ARRANGED]
    places = NESTED if type.in_operators else ()
    return [Placement(place, storage) for place in places for storage in storages]


@dataclass(frozen=True)
class Placed(Piece):
    tensor: Tensor
    placement: Placement

    @cached_property
    def name(self) -> str:
        content = repr((self.tensor.type, self.tensor.shape, self.tensor.bits, self.placement))
        return "kept_" + hashlib.sha256(content.encode()).hexdigest()[:12]

    @property
    def opset(self) -> int:
        return max(self.tensor.type.opset, self.placement.definition.opset)

    @property
    def family(self) -> object:
        place = self.placement.place
        if self.placement.is_sparse:  # which most tools refuse
            return self.name if "function" in place else "sparse"  # there it may spoil the others
        # A tool that inlines a function rebuilds the graph, which hides what it does to branches.
        return "branches" if place in NESTED and "call" not in place else "dense"

    @cached_property
    def value(self) -> Tensor | Sparse:
        """What the model holds: the tensor, or as much of it as the storage has room for."""
        tensor, storage = self.tensor, self.placement.storage
        if storage in SPARSE:
            return scatter(tensor)
        if storage not in LITERALS:
            return tensor
        if SCHEMA["AttributeProto"][LITERALS[storage][1]].repeated:
            return tensor.window(0, tensor.size)
        first = tensor.patterns[:1] or [b"" if tensor.type is STRING else 0]
        return Tensor.of(tensor.type, [], first)

    @property
    def dense(self) -> Tensor:
        return self.value.dense() if isinstance(self.value, Sparse) else self.value

    def add_to(self, draft: Draft) -> None:
        value, type = self.value, self.tensor.type
        place = self.placement.definition
        if isinstance(value, Sparse):
            place.add(draft, Held(self._sparse(value, draft), self.name, type, value.dims))
        elif self.placement.storage in LITERALS:
            draft.nodes.append(self._literal(value))
            draft.outputs.append(Held({}, self.name, type, value.shape).info())
        else:
            place.add(draft, Held(self._dense(value, draft), self.name, type, value.shape))

    def _dense(self, tensor: Tensor, draft: Draft) -> Message:
        storage = self.placement.storage
        if storage in ARRANGED:
            return draft.external(tensor, self.name, ARRANGED[storage])
        return tensor_message(tensor, "typed" if storage == "typed" else "raw", self.name)

    def _sparse(self, sparse: Sparse, draft: Draft) -> Message:
        values = tensor_message(sparse.values, name=self.name)
        indices = tensor_message(sparse.indices)
        if self.placement.storage == "sparse+external-values":
            values = draft.external(sparse.values, self.name)
        if self.placement.storage == "sparse+external-indices":
            indices = draft.external(sparse.indices, f"{self.name}_indices")
        return {"values": values, "indices": indices, "dims": list(sparse.dims)}

    def _literal(self, tensor: Tensor) -> Message:
        name = self.placement.storage
        field = SCHEMA["AttributeProto"][LITERALS[name][1]]
        entries = to_entries(tensor)
        elements = entries if field.packed else entries.tolist()
        value = attribute_in(field.name, name, elements if field.repeated else elements[0])
        return node("Constant", [], [self.name]) | {"attribute": [value]}
