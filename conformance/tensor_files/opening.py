"""Opens a model or a tensor file, and names the tensors in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..errors import CannotRun
from ..spec import wire
from ..spec.decoding import pointer
from ..spec.messages import is_sparse
from ..spec.schema import Message
from ..spec.types import FLOAT
from ..spec.walker import as_tensor, is_constant, nodes_in, walk
from . import text_formats
from .data_files import DataFiles, checksum_of, data_path
from .kinds import kind_of
from .mapping import mapped, require_content
from .parsing import InPlaceReader, SharingReader
from .tensors import FileTensor

LARGEST_MESSAGE = 2**31 - 1  # bytes; protobuf's own limit
_FOREIGN = {
    b"PK\x03\x04": "a ZIP archive, such as a PyTorch checkpoint",
    b"\x1f\x8b": "compressed with gzip",
    b"\x93NUMPY": "a NumPy array",
    b"<": "HTML or other text, such as a download's error page",
    b"{": "JSON. If it is ONNX's, end its name with .json",
}
# How a ModelProto or a TensorProto begins: with the tag of ir_version, of dims or of data_type.
_FIRST_BYTES = (b"\x08", b"\x0a", b"\x10")


class NotOnnx(CannotRun):
    """The file is of another kind."""


@dataclass(frozen=True)
class TensorFile:
    path: Path
    kind: str  # of the message
    message: Message
    data: DataFiles = field(default_factory=DataFiles)

    @cached_property
    def tensors(self) -> dict[str, FileTensor]:
        """Dense or sparse, each under a name of its own. A node's list of floats is one too."""
        names = Names()
        return {names.unique(name): tensor for name, tensor in self._named()}

    @cached_property
    def nodes(self) -> list[Message]:
        return list(nodes_in(self.message, self.kind))

    @cached_property
    def dense_parts(self) -> dict[str, FileTensor]:
        if not any(is_sparse(tensor.message) for tensor in self.tensors.values()):
            return self.tensors
        parts: dict[str, FileTensor] = {}
        for name, tensor in self.tensors.items():
            parts |= tensor.parts(name)
        return parts

    @cached_property
    def external(self) -> dict[str, FileTensor]:
        return {name: part for name, part in self.dense_parts.items() if part.is_external}

    @cached_property
    def checksums(self) -> dict[str, set[str]]:
        """Those that the model states, by location."""
        stated: dict[str, set[str]] = {}
        for where in (pointer(tensor.message) for tensor in self.external.values()):
            if "checksum" in where:
                stated.setdefault(where["location"], set()).add(where["checksum"])
        return stated

    def wrong_checksums(self) -> list[str]:
        return [
            location
            for location, stated in self.checksums.items()
            if {each.lower() for each in stated} != {checksum_of(self.data.paths[location])}
        ]

    def _named(self) -> Iterator[tuple[str, FileTensor]]:
        unnamed = "the tensor" if self.kind == "TensorProto" else "unnamed"
        for stored in walk(self.message, self.kind):
            # A Constant is known by its output, as the initializer is that a tool makes of it.
            name = next(iter(stored.outputs), "") or stored.own_name or unnamed
            yield name, FileTensor(stored.message, self.data, stored.is_literal)
        for node in self.nodes:
            for attribute in node.get("attribute", ()):
                if "floats" in attribute and not is_constant(node):
                    tensor = FileTensor(as_tensor(attribute, FLOAT, "floats"), self.data, True)
                    yield name_of_attribute(node, attribute), tensor


class Names:
    """Numbers a name that comes again, as it may in a subgraph or a function."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def unique(self, name: str) -> str:
        count = self._seen[name] = self._seen.get(name, 0) + 1
        return name if count == 1 else self.unique(f"{name} (number {count})")


def name_of_node(node: Message) -> str:
    return f"{node.get('op_type', '')} {', '.join(node.get('output', ()))}"


def name_of_attribute(node: Message, attribute: Message) -> str:
    return f"{attribute.get('name', '')} of {name_of_node(node)}"


def open_file(path: Path, reader: wire.Reader | None = None) -> TensorFile:
    """Files that have one SharingReader are quick to compare."""
    return _open(path, reader or SharingReader(), writable=False)


def open_to_change(path: Path) -> TensorFile:
    """A change to a tensor's bytes is a change to its file."""
    return _open(path, InPlaceReader(), writable=True)


def _open(path: Path, reader: wire.Reader, writable: bool) -> TensorFile:
    content = mapped(path, writable)
    require_content(path, content)
    if not content:
        raise CannotRun(f"{path} is empty.")
    if text_formats.format_of(path):
        content = memoryview(text_formats.as_protobuf(path, content))
    file = TensorFile(path, *_parsed(path, content, reader), DataFiles(writable))
    text_formats.require_whole(path, file.message)
    for name, tensor in file.external.items():
        location = pointer(tensor.message).get("location", "")
        if location not in file.data:
            file.data.paths[location] = data_path(path, location, name)
    return file


def _parsed(path: Path, content: memoryview, reader: wire.Reader) -> tuple[str, Message]:
    if len(content) > LARGEST_MESSAGE:
        raise NotOnnx(f"{path} is over 2 GiB, which no ONNX message can be. Is it a data file?")
    start = bytes(content[:8])
    for signature, foreign in _FOREIGN.items():
        if start.startswith(signature):
            raise NotOnnx(f"{path} is not an ONNX model or tensor: it is {foreign}.")
    if start[4:] == b"ORTM":
        raise NotOnnx(f"{path} is not an ONNX model or tensor: it is in the .ort format.")
    try:
        kind = kind_of(content)
        message = reader.read(kind, content)
    except wire.TooDeep as error:
        raise CannotRun(f"{path} is refused: {error}.") from None
    except ValueError as error:
        if start.startswith(_FIRST_BYTES) and isinstance(error, wire.CutShort):
            raise CannotRun(f"{path} is truncated: {error}.") from None
        if start.startswith(_FIRST_BYTES) and not any(content[-16:]):
            raise CannotRun(f"{path} ends in zeros, as a download does that stopped.") from None
        raise NotOnnx(f"{path} is not an ONNX model or tensor: {error}.") from None
    if kind == "ModelProto" and "graph" not in message:
        raise NotOnnx(f"{path} is truncated, or is not an ONNX model or tensor: it has no graph.")
    return kind, message
