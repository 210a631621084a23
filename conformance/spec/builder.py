"""Builds a model from pieces that do not depend on each other."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from . import wire
from .messages import OWN_DOMAIN, external_message, graph, ir_version_for
from .schema import Message
from .storage import to_raw
from .tensor import Tensor

MODEL = "model.onnx"
SHARED = "shared.bin"
FILLER = b"\xa5"  # between the tensors of a file, where a reader must not look
PAGE = 4096  # onnx.proto advises offsets that are multiples of this

# How people lay out external data: at an odd offset in a shared file, at an aligned one, or in a
# folder below the model's. Or in a file of its own, and then without some of the optional keys, or
# with a checksum.
Arrangement = Literal[
    "shared", "aligned", "subfolder", "alone", "no-offset", "no-length", "checksum"
]
_LOCATIONS = {"shared": SHARED, "aligned": "aligned.bin", "subfolder": "weights/shared.bin"}


class Piece(ABC):
    """A part of a model. Its name is unique to it, and is that of its output. It is hashable."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def opset(self) -> int:
        """The oldest in which it is valid."""

    @property
    def family(self) -> object:
        """Only pieces of one family may share a model."""
        return None

    @abstractmethod
    def add_to(self, draft: Draft) -> None: ...


@dataclass
class Draft:
    """A model that is being put together."""

    opset: int
    ir_version: int
    nodes: list[Message] = field(default_factory=list)
    initializers: list[Message] = field(default_factory=list)
    inputs: list[Message] = field(default_factory=list)
    outputs: list[Message] = field(default_factory=list)
    functions: list[Message] = field(default_factory=list)
    training: list[Message] = field(default_factory=list)
    data: dict[str, bytearray] = field(default_factory=dict)

    @property
    def imports(self) -> list[Message]:
        return [{"domain": "", "version": self.opset}, {"domain": OWN_DOMAIN, "version": 1}]

    def needs_ir_version(self, version: int) -> None:
        self.ir_version = max(self.ir_version, version)

    def external(self, tensor: Tensor, name: str, arrangement: Arrangement = "shared") -> Message:
        """Put the tensor's bytes in a file, and return the message that points at them."""
        raw = to_raw(tensor)
        if arrangement not in _LOCATIONS:
            content, keys = _in_own_file(raw, arrangement)
            self.data[f"{name}.bin"] = bytearray(content)
            return external_message(tensor, name, location=f"{name}.bin", **keys)
        location = _LOCATIONS[arrangement]
        file = self.data.setdefault(location, bytearray())
        gap = PAGE - len(file) % PAGE if arrangement == "aligned" else 1 + len(file) % 2
        offset = len(file) + gap
        file += FILLER * gap + raw + FILLER
        return external_message(tensor, name, location=location, offset=offset, length=len(raw))

    def files(self) -> dict[str, bytes]:
        # Backwards, so that the order of the model is not that of its data files.
        main = graph(
            nodes=self.nodes,
            initializers=self.initializers[::-1],
            inputs=self.inputs,
            outputs=self.outputs,
        )
        model = {
            "ir_version": self.ir_version,
            "graph": main,
            "opset_import": self.imports,
            "training_info": self.training,
            "functions": self.functions[::-1],
        }
        data = {location: bytes(content) for location, content in self.data.items()}
        return {MODEL: wire.write("ModelProto", model), **data}


def _in_own_file(raw: bytes, arrangement: Arrangement) -> tuple[bytes, dict[str, int | str]]:
    """The file's content, and the keys of external_data beside its location."""
    if arrangement == "no-offset":
        return raw + FILLER * 3, {"length": len(raw)}
    if arrangement == "no-length":
        return FILLER * 3 + raw, {"offset": 3}
    return raw, {"checksum": hashlib.sha1(raw).hexdigest()} if arrangement == "checksum" else {}


def build(pieces: Iterable[Piece]) -> dict[str, bytes]:
    """The model and its data files, by name. A piece that is given twice goes in once."""
    distinct = {piece.name: piece for piece in pieces}.values()
    opset = max(piece.opset for piece in distinct)
    draft = Draft(opset, ir_version_for(opset))
    for piece in distinct:
        piece.add_to(draft)
    return draft.files()
