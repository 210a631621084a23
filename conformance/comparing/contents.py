"""Compares two files by their content, where we can read both."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ..errors import CannotRun
from ..spec.decoding import pointer
from ..spec.schema import PAYLOAD_FIELDS
from ..tensor_files import array_formats, text_formats
from ..tensor_files.differences import Difference, ToleranceFor, between
from ..tensor_files.mapping import mapped
from ..tensor_files.opening import Names, TensorFile, open_file
from ..tensor_files.parsing import Entries, SharingReader
from ..tensor_files.tensors import FileTensor
from .plain_bytes import between_bytes
from .structure import align
from .variation import Traits, traits_of

_PROTOBUF_SUFFIXES = (".onnx", ".pb")


@dataclass(frozen=True)
class Thing:
    """A file, or a part of one, as the control and one other run have it."""

    key: tuple[str, ...]  # the same for each run that the control is compared with
    subject: str
    difference: Difference | None
    traits: tuple[Traits, Traits] | None = None  # the control's first


def read(path: Path, reader: SharingReader) -> TensorFile | CannotRun:
    """The file, or why we can only take it for bytes."""
    suffix = path.suffix.lower()
    try:
        if suffix in array_formats.READERS:
            return TensorFile(path, "GraphProto", array_formats.read_arrays(path))
        file = open_file(path, reader)
    except CannotRun as error:
        return error
    if (
        suffix in _PROTOBUF_SUFFIXES
        or text_formats.format_of(path)
        or "opset_import" in file.message
    ):
        return file
    # Many bytes parse as some message, in which a later field then hides an earlier one.
    if file.kind == "TensorProto" and not FileTensor(file.message, file.data).flaw():
        return file
    return CannotRun(f"{path} is in no format that we read.")


def is_meant_to_be_read(path: Path) -> bool:
    return path.suffix.lower() in (*_PROTOBUF_SUFFIXES, *array_formats.READERS, ".onnxtxt")


def compare_contents(
    name: str, expected: TensorFile, actual: TensorFile, tolerance_for: ToleranceFor
) -> Iterator[Thing]:
    """Each tensor is a thing. So is each other field that differs, or else the whole graph."""
    alignment, names, changed = align(expected.kind, expected.message, actual.message), Names(), 0
    for path, pair in alignment.tensors.items():
        tensors = FileTensor(pair.expected, expected.data), FileTensor(pair.actual, actual.data)
        difference, traits = _between_tensors(*tensors, tolerance_for)
        changed += difference.lanes if difference else 0
        yield Thing((name, path), f"{name}: {names.unique(pair.name)}", difference, traits)
    rest = f"{name}: {'the graph' if expected.kind == 'ModelProto' else 'its structure'}"
    fields = dict(alignment.fields)
    if bool(expected.wrong_checksums()) != bool(actual.wrong_checksums()):
        fields["checksum"] = "on one side only, a data file does not match it"
    for path, how in fields.items():
        yield Thing((name, path, "field"), rest, Difference("value", f"{path.lstrip('.')}: {how}"))
    if not fields and (expected.kind == "ModelProto" or not alignment.tensors):
        yield Thing((name, "structure"), rest, _lost_in_parsing(expected, actual, changed))


def _between_tensors(
    expected: FileTensor, actual: FileTensor, tolerance_for: ToleranceFor
) -> tuple[Difference | None, tuple[Traits, Traits] | None]:
    flaws = ["it is a segment" if each.is_segment else each.flaw() for each in (expected, actual)]
    if any(flaws):
        if all(flaws) and _stored_form(expected) == _stored_form(actual):
            return None, None
        where = "" if flaws[1] else "on the control, "
        return Difference("garbled", where + (flaws[1] or flaws[0])), None
    difference = between(expected, actual, tolerance_for)
    if not difference or difference.is_tolerated:
        return difference, None
    return difference, (traits_of(expected), traits_of(actual))


def _stored_form(tensor: FileTensor) -> list[object]:
    """Of a tensor that cannot be decoded. Its external bytes are compared with their file."""
    form: list[object] = [tensor.message.get("dims")]
    for message in (part.message for part in tensor.parts("").values()):
        form += [message.get(name) for name in ("dims", "data_type", "data_location")]
        form.append(pointer(message))
        for name in PAYLOAD_FIELDS:
            value = message.get(name, ())
            form.append([*value.chunks()] if isinstance(value, Entries) else _as_is(value))
    return form


def _as_is(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _lost_in_parsing(expected: TensorFile, actual: TensorFile, changed: int) -> Difference | None:
    """onnx's parser of its own syntax may drop what it reads, and a difference with it."""
    if text_formats.format_of(expected.path) != "onnxtxt":
        return None
    texts = mapped(expected.path), mapped(actual.path)
    words = zip_longest(*(re.findall(rb"[^\s,{}]+", text) for text in texts))
    if sum(ours != theirs for ours, theirs in words) <= changed:
        return None
    return between_bytes(*texts)
