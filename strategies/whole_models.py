"""A strategy for whole models, with tensors in every place and stored in every way."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..common.files import write_all
from ..common.grouping import unique
from ..spec.builder import MODEL, build
from ..spec.placed import Placed, Placement, nested_placements, placements
from ..spec.tensor import Tensor
from ..spec.types import ElementType
from .bits import Shapes, Types, labelled
from .objects import Names, suitable

MAX_TENSORS = 1000


@dataclass(frozen=True)
class Model:
    files: dict[str, bytes]  # "model.onnx" and its data files, by path
    tensors: dict[str, Tensor]  # by the name of the output that each reaches; a sparse one as dense

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files, and return the model's path."""
        write_all(Path(folder), self.files)
        return Path(folder, MODEL)


def models(
    *,
    types: Types = None,
    shape: Shapes = None,
    places: Names = None,
    storage: Names = None,
    max_tensors: int = 4,
) -> st.SearchStrategy[Model]:
    """Valid models with no inputs, written by the reference codec.

    >>> sorted(find(models(types="INT16", storage="external"), lambda model: True).files)
    ['model.onnx', 'shared.bin']
    """
    if not (isinstance(max_tensors, int) and 1 <= max_tensors <= MAX_TENSORS):
        raise InvalidArgument(f"max_tensors={max_tensors!r} should be from 1 to {MAX_TENSORS}")
    in_places = suitable(types, "places", places, lambda t: unique(p.place for p in _placements(t)))
    stored = suitable(
        types, "storage", storage, lambda t: unique(p.storage for p in _placements(t))
    )
    pieces = []
    for kind in (placements, nested_placements):  # drawn apart, or the many nested ones would swamp
        allowed = {
            type: [p for p in kind(type) if p.place in names and p.storage in stored.get(type, ())]
            for type, names in in_places.items()
        }
        if allowed := {type: chosen for type, chosen in allowed.items() if chosen}:
            pieces.append(labelled(allowed, shape, Placed))
    if not pieces:
        raise InvalidArgument(f"no tensor has both places={places!r} and storage={storage!r}")
    return st.lists(st.one_of(pieces), min_size=1, max_size=max_tensors).map(_model)


def _placements(type: ElementType) -> list[Placement]:
    return placements(type) + nested_placements(type)


def _model(pieces: list[Placed]) -> Model:
    return Model(build(pieces), {piece.name: piece.dense for piece in pieces})
