"""ONNX's three text formats. The onnx of this host parses them, and they are then read as bytes."""

from __future__ import annotations

import codecs
import warnings
from pathlib import Path

from ..errors import CannotRun
from ..spec.schema import ENUMS, Message
from ..spec.walker import nodes_in

# By the end of a file's name, as onnx.load chooses them.
FORMATS = {
    ".json": "json",
    ".onnxjson": "json",
    ".txtpb": "textproto",
    ".textproto": "textproto",
    ".prototxt": "textproto",
    ".pbtxt": "textproto",
    ".onnxtxt": "onnxtxt",
    ".onnxtext": "onnxtxt",
}
LARGEST_TEXT = 2**29  # bytes; a text is parsed in memory
_LISTS = {ENUMS["TENSORS"]: "tensors", ENUMS["GRAPHS"]: "graphs"}


def format_of(path: Path) -> str | None:
    return FORMATS.get(path.suffix.lower())


def as_protobuf(path: Path, content: memoryview) -> bytes:
    """A model or a tensor."""
    import onnx  # only here, since it takes longer to import than a model to inspect

    format = format_of(path)
    if len(content) > LARGEST_TEXT:
        raise CannotRun(f"{path} is over the {LARGEST_TEXT >> 20} MiB that a text model may be.")
    text, errors = bytes(content).removeprefix(codecs.BOM_UTF8), []
    for load in (onnx.load_model_from_string, onnx.load_tensor_from_string):
        try:
            with warnings.catch_warnings(action="ignore"):  # that onnxtxt is experimental
                return bytes(load(text, str(format)).SerializeToString())
        except Exception as error:  # each parser has its own
            errors.append(" ".join(str(error).split())[:200])
    raise CannotRun(f"{path} is not an ONNX model or tensor in the format {format}: {errors[0]}")


def require_whole(path: Path, model: Message) -> None:
    """onnx's parser has the known fault parser-drops-lists."""
    for node in nodes_in(model) if format_of(path) == "onnxtxt" else ():
        for attribute in node.get("attribute", ()):
            field = _LISTS.get(attribute.get("type"))
            if field and field not in attribute:
                name = attribute.get("name")
                raise CannotRun(
                    f"{path} has a list of {field}, {name!r}, that onnx's parser drops."
                )
