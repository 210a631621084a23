"""Expectations about serialised messages. They compare field by field: no encoding is canonical."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from ..spec import syntax, text, wire
from ..spec.builder import MODEL
from ..spec.decoding import MalformedTensor, external_bytes, payloads
from ..spec.messages import Form, forms, header, tensor_bytes
from ..spec.schema import Message
from ..spec.storage import raw_size
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, STRING
from ..spec.values import numbers
from .elements import Elements
from .mismatch import Mismatch, differs, garbled
from .positions import Position, Probe
from .structure import Context, Expectation, Expected, Fields, check

Format = Literal["protobuf", "json", "textproto", "onnx"]
_READERS: dict[Format, Callable[[str, bytes], Message]] = {
    "protobuf": wire.read,
    "json": text.read_json,
    "textproto": text.read_textproto,
    "onnx": lambda kind, data: syntax.read_model(data),
}
_UNREADABLE = (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError)


@dataclass(frozen=True)
class TensorProtoOf(Elements, Expectation):
    """A parsed TensorProto that has the tensor inside it."""

    name: str | None = None  # None: any
    form: Form | None = None  # None: either

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        message = actual if isinstance(actual, dict) else {}
        code = message.get("data_type", 0)
        if code != self.tensor.type.code:
            return [differs("type", at.then("member", "data_type"), self.tensor.type.code, code)]
        mismatches = []
        dims, name = message.get("dims", []), message.get("name", "")
        if dims != list(self.tensor.shape):
            due = list(self.tensor.shape)
            mismatches.append(differs("shape", at.then("member", "dims"), due, dims))
        if self.name not in (None, name):
            mismatches.append(differs("name", at.then("member", "name"), self.name, name))
        return mismatches + self.check_payload(message, at, context)

    def check_payload(self, message: Message, at: Position, context: Context) -> list[Mismatch]:
        type = self.tensor.type
        allowed = [type.field if form == "typed" else "raw_data" for form in self._forms()]
        used = payloads(message)
        if len(used) > 1 or (used and used[0] not in allowed):
            mismatch = differs("field", at.then("payloads"), allowed[:1], used)
            return [replace(mismatch, probes=(Probe(at.then("payloads"), used, equal=False),))]
        holder = used[0] if used else allowed[0]
        if holder == "raw_data":
            raw = message.get(holder, b"")
            return self.in_raw(raw, at.then("member", holder), holder, context)
        entries = np.asarray(message.get(holder, []), object if type is STRING else np.uint64)
        return self.in_entries(entries, at.then("member", holder), context)

    def usual_bytes(self) -> bytes:
        return tensor_bytes(self.tensor, self._forms()[0], self.name or "")

    def _forms(self) -> tuple[Form, ...]:
        return (self.form,) if self.form else forms(self.tensor.type)


@dataclass(frozen=True)
class ExternalTensorOf(TensorProtoOf):
    """A parsed TensorProto that points at the tensor's bytes in one of `files`."""

    files: Mapping[str, object] = field(default_factory=dict)

    def check_payload(self, message: Message, at: Position, context: Context) -> list[Mismatch]:
        if payloads(message) != ["external_data"]:
            return [differs("field", at.then("payloads"), ["external_data"], payloads(message))]
        files = {name: data for name, data in self.files.items() if isinstance(data, bytes)}
        try:
            raw = external_bytes(message, files, raw_size(self.tensor.type, self.tensor.shape))
        except MalformedTensor as error:
            # Bringing the bytes into the model would mend it too.
            inside = Probe(at.then("payloads"), ["external_data"], equal=False)
            probes = (inside, Probe(at.then("points"), True))
            return [Mismatch(patterns=("dangling",), detail=f"at {at}: {error}", probes=probes)]
        return self.in_raw(bytes(raw), at.then("external"), "external data", context)


@dataclass(frozen=True)
class EntriesOf(Expectation):
    """A parsed TensorProto with a tensor's type and shape, and just these numbers in int32_data."""

    tensor: Tensor
    numbers: list[str]

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        message = actual if isinstance(actual, dict) else {}
        entries = np.asarray(message.get("int32_data", []), np.uint64).view(np.int64).tolist()
        expected = Fields(**header(self.tensor))
        mismatches = check(expected, message, at, context)
        if entries != list(map(int, self.numbers)):
            every = at.then("member", "int32_data").then("entries", 0, len(self.numbers) + 1)
            mismatches.append(differs("value", every, f"[{', '.join(self.numbers)}]", str(entries)))
        return mismatches


@dataclass(frozen=True)
class AttributeOf(Elements, Expectation):
    """A parsed AttributeProto with the numbers of a FLOAT or an INT64 tensor."""

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        message = actual if isinstance(actual, dict) else {}
        if not self.tensor.shape:
            [number] = numbers(self.tensor.type, self.tensor.words).tolist()
            return check(Fields(i=number), message, at, context)
        field = "floats" if self.tensor.type is FLOAT else "ints"
        entries = np.array(message.get(field, []), np.int64).view(np.uint64)
        return self.in_entries(entries, at.then("member", field), context)


@lru_cache(maxsize=4)  # many cases may share one answer, and so may several targets
def parsed(kind: str, data: bytes, format: Format) -> Message:
    return _READERS[format](kind, data)


@dataclass(frozen=True)
class Serialised(Expectation):
    """Bytes that parse as a `kind` of message, and then meet `content`."""

    kind: str
    content: Expected
    format: Format = "protobuf"

    @cached_property
    def _usual(self) -> bytes | None:
        """The reference codec's own bytes. Most answers equal them, and need no parsing."""
        if type(self.content) is TensorProtoOf and not self.content.has_free_nans():
            return self.content.usual_bytes()
        return None

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if not isinstance(actual, bytes):
            return [garbled(at.then("is", "bytes"), f"the bytes of a {self.kind}", actual)]
        if self.format == "protobuf" and actual == self._usual:
            return []
        try:
            message = parsed(self.kind, actual, self.format)
        except _UNREADABLE as error:
            test = at.then("parses", self.kind, self.format)
            return [garbled(test, f"a {self.kind} ({error})", actual)]
        return check(self.content, message, at.then("parsed", self.kind, self.format), context)


@dataclass(frozen=True)
class SavedFiles(Expectation):
    """Files by name, among them `model.onnx`. `model` gets them all, to follow its pointers."""

    model: Callable[[Mapping[str, object]], Expected]

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        files = actual if isinstance(actual, dict) else {}
        expected = {MODEL: Serialised("ModelProto", self.model(files))}
        return check(expected, actual, at, context)
