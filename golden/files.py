"""The vectors as JSON: one file for each type."""

from __future__ import annotations

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import CannotRun
from ..spec.schema import SCHEMA
from ..spec.storage import divide_up, to_entries, to_raw
from ..spec.tensor import Tensor
from ..spec.text import spell
from ..spec.types import STRING, ElementType, element_type
from ..spec.values import readable
from .vector import Vector, by_formula

FOLDER = Path(__file__).parent / "vectors"
FORMAT = 1
_ID = re.compile(r'"id": "(.+?)"')


def _hex(tensor: Tensor) -> list[str]:
    if tensor.type is STRING:
        return [text.hex() for text in tensor.strings]
    digits = divide_up(tensor.type.bits, 4)
    return [f"{pattern:0{digits}x}" for pattern in tensor.words.tolist()]


def record_of(vector: Vector) -> dict[str, object]:
    """A vector as its file has it."""
    tensor, type = vector.tensor, vector.tensor.type
    record: dict[str, object] = {
        "id": vector.id,
        "catches": vector.catches,
        "type": type.name,
        "shape": list(tensor.shape),
    }
    if vector.formula:
        return record | {
            "rule": vector.formula,
            "first_values": readable(tensor.window(0, 4)),
            "raw_data_sha256": hashlib.sha256(to_raw(tensor)).hexdigest(),
            "field": type.field,
            "entries_sha256": hashlib.sha256(
                to_entries(tensor).astype("<u8").tobytes()
            ).hexdigest(),
        }
    if type.field in ("float_data", "double_data", "string_data"):
        entries = _hex(tensor)
    else:
        entries = spell(SCHEMA["TensorProto"][type.field], to_entries(tensor))
    return record | {
        "bits": _hex(tensor),
        "values": readable(tensor),
        "raw_data": None if type is STRING else to_raw(tensor).hex(" "),
        "field": type.field,
        "entries": entries,
    }


def _vector(type: ElementType, record: dict[str, Any]) -> Vector:
    shape, formula = tuple(record["shape"]), record.get("rule")
    if formula:
        tensor = by_formula(formula, type, shape)
    else:
        patterns = [bytes.fromhex(b) if type is STRING else int(b, 16) for b in record["bits"]]
        tensor = Tensor.of(type, shape, patterns)
    vector = Vector(record["id"], record["catches"], tensor, formula)
    # The suite's expectations come from the codec, so this is what ties them to committed bytes.
    made = record_of(vector)
    if any(made[key] != record[key] for key in made if key.startswith(("raw_data", "entries"))):
        raise ValueError(f"the bytes of {vector.id} do not match its bit patterns")
    return vector


@cache
def load(type: ElementType | str) -> tuple[Vector, ...]:
    """The committed vectors of a type, each checked against its committed bytes."""
    type = element_type(type)
    path = FOLDER / f"{type}.json"
    try:
        return tuple(_vector(type, record) for record in json.loads(path.read_bytes())["vectors"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CannotRun(f"{path} is damaged ({error}); restore it from a clean copy") from error


@cache
def names() -> frozenset[str]:
    """The name of every vector of any type, such as "rank-3"."""
    ids = (id for path in FOLDER.glob("*.json") for id in _ID.findall(path.read_text("utf-8")))
    return frozenset(id.partition("/")[2] for id in ids)
