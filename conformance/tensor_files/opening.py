"""Opens a model or a tensor file. Files are mapped, so that their size costs no memory."""

from __future__ import annotations

import mmap
import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import CannotRun
from ..spec import wire
from ..spec.decoding import MalformedTensor, decode, header_of, payloads, pointer, raw_bytes
from ..spec.messages import is_sparse
from ..spec.schema import Message
from ..spec.types import ElementType
from ..spec.walker import Stored, nodes_in, numeric_attributes, walk
from .kinds import kind_of

LARGEST_MESSAGE = 2**31 - 1  # bytes; protobuf's own limit
_LFS_POINTER = b"version https://git-lfs"
_FOREIGN = {
    b"PK\x03\x04": "a ZIP archive, such as a PyTorch checkpoint",
    b"\x1f\x8b": "compressed with gzip",
    b"\x93NUMPY": "a NumPy array",
    b"<": "HTML or other text, such as a download's error page",
    b"{": "JSON",
}
# How a ModelProto or a TensorProto begins: with the tag of ir_version, of dims or of data_type.
_FIRST_BYTES = (b"\x08", b"\x0a", b"\x10")


@dataclass(frozen=True)
class DataFiles(Mapping[str, memoryview]):
    """By location. Each is mapped only while in use, since a model may have thousands."""

    paths: dict[str, Path] = field(default_factory=dict)
    writable: bool = False

    def __getitem__(self, location: str) -> memoryview:
        return _mapped(self.paths[location], self.writable)

    def __contains__(self, location: object) -> bool:
        return location in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


@dataclass(frozen=True)
class TensorFile:
    path: Path
    tensors: dict[str, Message]  # dense or sparse, each under a name of its own
    data: DataFiles

    def flaw_in(self, name: str) -> str:
        """How the tensor breaks onnx.proto, or nothing if it is well formed."""
        message = self.tensors[name]
        check = decode if is_sparse(message) else raw_bytes
        try:
            check(message, self.data)
        except MalformedTensor as error:
            return str(error)
        return ""

    def parts_of(self, name: str) -> dict[str, Message]:
        """The values and the indices of a sparse tensor, or a dense one as it is."""
        message = self.tensors[name]
        if not is_sparse(message):
            return {name: message}
        present = [part for part in ("values", "indices") if part in message]
        return {f"{name} ({part})": message[part] for part in present}

    def in_parts(self, names: Container[str]) -> TensorFile:
        """With the parts of each of these tensors in its place."""
        tensors: dict[str, Message] = {}
        for name, message in self.tensors.items():
            tensors |= self.parts_of(name) if name in names else {name: message}
        return replace(self, tensors=tensors)

    def with_byte_order(
        self, names: Iterable[str]
    ) -> Iterator[tuple[str, ElementType, wire.Buffer]]:
        """The well-formed parts of these tensors that are raw bytes, of a type wider than one."""
        for name in names:
            for part, message in self.parts_of(name).items():
                try:
                    type, raw = header_of(message)[0], raw_bytes(message, self.data)
                except MalformedTensor:
                    continue
                if raw is not None and type.width > 1:
                    yield part, type, raw

    def dense_parts(self) -> dict[str, Message]:
        return self.in_parts(self.tensors).tensors


def open_file(path: Path, *, writable: bool = False, with_attributes: bool = False) -> TensorFile:
    """With `writable`, a change to a tensor's raw bytes is a change to its file.

    `with_attributes` takes the numeric attributes of a model's nodes for tensors too.
    """
    tensors = _tensors(path, _mapped(path, writable), with_attributes)
    file = TensorFile(path, tensors, DataFiles({}, writable))
    for name, message in file.dense_parts().items():
        location = pointer(message).get("location", "")
        if "external_data" in payloads(message) and location not in file.data:
            file.data.paths[location] = _data_path(path, location, name)
    return file


def _data_path(model: Path, location: str, tensor: str) -> Path:
    folder = model.parent.resolve()
    has_it = f"{model}: the tensor {tensor!r} has its data in {location!r}"
    if "\0" in location or os.path.isabs(location) or ".." in Path(location).parts:
        raise CannotRun(f"{has_it}, which is no path within the model's folder.")
    path = Path(os.path.realpath(folder / location))
    if not path.is_relative_to(folder):
        raise CannotRun(f"{has_it}, a link out of the model's folder. Copy the file there.")
    if not os.path.isfile(path):
        raise CannotRun(f"{has_it}, and that data file is missing.")
    return path


def _mapped(path: Path, writable: bool) -> memoryview:
    if not os.path.isfile(path):
        raise CannotRun(f"There is no file {path}.")
    with path.open("r+b" if writable else "rb") as file:
        if not os.path.getsize(path):  # which cannot be mapped
            return memoryview(b"")
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        content = memoryview(mmap.mmap(file.fileno(), 0, access=access))
    if content[: len(_LFS_POINTER)] == _LFS_POINTER:
        raise CannotRun(f"{path} is a Git LFS pointer, and not the file. Run: git lfs pull")
    return content


def _tensors(path: Path, content: memoryview, with_attributes: bool) -> dict[str, Message]:
    if not content:
        raise CannotRun(f"{path} is empty.")
    if len(content) > LARGEST_MESSAGE:
        raise CannotRun(f"{path} is over 2 GiB, which no ONNX message can be. Is it a data file?")
    start = bytes(content[:8])
    for signature, foreign in _FOREIGN.items():
        if start.startswith(signature):
            raise CannotRun(f"{path} is not an ONNX model or tensor: it is {foreign}.")
    if start[4:] == b"ORTM":
        raise CannotRun(f"{path} is not an ONNX model or tensor: it is in the .ort format.")
    try:
        kind = kind_of(content)
        message = wire.read(kind, content)
    except wire.TooDeep as error:
        raise CannotRun(f"{path} is refused: {error}.") from None
    except ValueError as error:
        is_cut = isinstance(error, wire.CutShort) and start.startswith(_FIRST_BYTES)
        what = "truncated" if is_cut else "not an ONNX model or tensor"
        raise CannotRun(f"{path} is {what}: {error}.") from None
    if kind == "TensorProto":
        return {message.get("name") or "the tensor": message}
    if kind == "ModelProto" and "graph" not in message:
        raise CannotRun(f"{path} is truncated, or is not an ONNX model or tensor: it has no graph.")
    named = [(_name_of(stored), stored.message) for stored in walk(message, kind)]
    if with_attributes:
        for node in nodes_in(message, kind):
            named += numeric_attributes(node)
    return _numbered(named)


def _name_of(stored: Stored) -> str:
    """A Constant is known by its output, as the initializer is that a tool makes of it."""
    return next(iter(stored.outputs), "") or stored.own_name or "unnamed"


def _numbered(named: list[tuple[str, Message]]) -> dict[str, Message]:
    """A name may come again in a subgraph or a function."""
    tensors, seen = {}, Counter[str]()
    for name, message in named:
        seen[name] += 1
        tensors[name if seen[name] == 1 else f"{name} (number {seen[name]})"] = message
    return tensors
