"""Golden models, for projects in other languages: a folder for each type, with what it holds."""

from __future__ import annotations

import json

from ..spec.builder import build
from ..spec.placed import Placed, placements
from ..spec.types import TYPES, ElementType
from .files import FORMAT, load, record_of
from .vector import Vector

EXPECTED = "expected.json"
VECTOR = "specials"


def files() -> dict[str, bytes]:
    """By path. They are the same on every host."""
    found = {}
    for type in TYPES.values():
        for kind, is_sparse in (("dense", False), ("sparse", True)):
            for name, content in _files_of(type, is_sparse).items():
                found[f"{type}/{kind}/{name}"] = content
    return found


def _files_of(type: ElementType, is_sparse: bool) -> dict[str, bytes]:
    [vector] = [vector for vector in load(type) if vector.name == VECTOR]
    chosen = [each for each in placements(type) if each.is_sparse == is_sparse]
    pieces = [Placed(vector.tensor, placement) for placement in chosen]
    if not pieces:
        return {}
    records = [
        {"name": piece.name}
        | record_of(Vector(f"{vector.id}+{piece.placement}", vector.catches, piece.dense, None))
        for piece in pieces
    ]
    expected = json.dumps({"format": FORMAT, "tensors": records}) + "\n"
    return build(pieces) | {EXPECTED: expected.encode()}
