"""The files of vectors, made anew from the recipes."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ..spec.types import TYPES, ElementType
from .files import FOLDER, FORMAT, record_of
from .recipes import vectors


def render(type: ElementType) -> bytes:
    """The file for a type, made anew. It is the same on every host."""
    records = [record_of(vector) for vector in vectors(type)]
    text = json.dumps({"format": FORMAT, "data_type": type.code, "vectors": records}, indent=2)
    # One line for each key, so that a vector fits a screen and a diff names what changed.
    return (re.sub(r"\n {8}|\n {6}(?=\])", " ", text) + "\n").encode()


def stale() -> list[Path]:
    """The committed files that differ from what `render` gives, line ends aside."""
    paths = {type: FOLDER / f"{type}.json" for type in TYPES.values()}
    return [
        path
        for type, path in paths.items()
        if not path.exists() or path.read_bytes().splitlines() != render(type).splitlines()
    ]
