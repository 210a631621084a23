"""Tensors in files beside the model. Writers are judged on the file's own bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..judge.elements import Holds
from ..judge.messages import External, Saved, Serialised, Stored
from ..judge.structure import Anything, Fields, OneOf, Unchanged
from ..judge.verdict import REFUSAL, Case
from ..spec import wire
from ..spec.messages import constant_node, external_message, model, node, tensor_message, value_info
from ..spec.schema import Message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import TYPES, ElementType
from .malformed import six
from .operation import FILE_ROUTE, Operation, Sample, array, numeric, sibling

RULE = "onnx.proto, external_data: the bytes of raw_data, at `offset` in `location`, `length` long"


def _three(tensor: Tensor) -> dict[str, Tensor]:
    return {"w": tensor, "c": sibling(tensor), "s": tensor.with_words(tensor.words[::-1])}


def _model(tensor: Tensor, held: dict[str, Message]) -> bytes:
    """`w` is an initializer, `c` an attribute, and `s` an initializer of a subgraph."""
    outputs = {name: value_info(name, tensor.type, tensor.shape) for name in "wc"}

    def branch(name: str, *initializers: Message) -> Message:
        return {
            "name": name,
            "node": [node("Not", ["flag"], name)],
            "initializer": list(initializers),
            "output": [value_info(name, TYPES["BOOL"], [])],
        }

    nodes = [
        constant_node(tensor.type, "c", held["c"]),
        node(
            "If",
            ["flag"],
            "chosen",
            then_branch=branch("then", held["s"]),
            else_branch=branch("else"),
        ),
    ]
    graph = {"node": nodes, "initializer": [held["w"]], "output": [outputs["w"], outputs["c"]]}
    return wire.write(
        "ModelProto",
        model(tensor.type, None, input=[value_info("flag", TYPES["BOOL"], [])], **graph),
    )


def _in_model(tensor: Tensor, expect: Callable[[Tensor], Any]) -> Fields:
    w, c, s = map(expect, _three(tensor).values())
    branches = [Fields(g=Fields(initializer=[s])), Anything()]
    nodes = [Fields(attribute=[Fields(t=c)]), Fields(attribute=branches)]
    return Fields(graph=Fields(initializer=[w], node=nodes))


def _in_file(tensor: Tensor, files: dict[str, Any]) -> Any:
    outside = External(tensor, files=files)
    if tensor.size:
        return outside
    return OneOf("saving an empty tensor", {"is external": outside, "stays inside": Stored(tensor)})


def place(tensors: dict[str, Tensor]) -> tuple[dict[str, Message], dict[str, bytes]]:
    """Messages and their files. The last tensor has a file to itself, with no offset or length."""
    *shared, last = tensors
    messages, data = {}, b""
    for name in shared:
        data += b"\xa5" * (64 - len(data) % 64)
        raw = to_raw(tensors[name])
        where = {"offset": len(data), "length": len(raw)}
        messages[name] = external_message(tensors[name], name, location="shared.bin", **where)
        data += raw
    messages[last] = external_message(tensors[last], last, location="alone.bin")
    return messages, {"shared.bin": data + b"\xa5" * 3, "alone.bin": to_raw(tensors[last])}


def save(sample: Sample) -> Iterator[Case]:
    tensor = sample.tensor
    inline = _model(tensor, {n: tensor_message(t, "raw", n) for n, t in _three(tensor).items()})
    expected = Saved(lambda files: _in_model(tensor, lambda held: _in_file(held, files)))
    yield Case("one-file-twice", {"model": inline, "one_file": True, "times": 2}, expected)
    yield Case("many-files", {"model": inline, "one_file": False, "times": 1}, expected)


def load(sample: Sample) -> Iterator[Case]:
    messages, files = place(_three(sample.tensor))
    expected = Serialised("ModelProto", _in_model(sample.tensor, Stored))
    yield Case("", {"files": {"model.onnx": _model(sample.tensor, messages), **files}}, expected)


def read_lazily(sample: Sample) -> Iterator[Case]:
    tensor = sample.tensor
    messages, files = place({"w": tensor, "c": sibling(tensor)})
    message = wire.write("TensorProto", messages["w"])
    still_external = Unchanged(Serialised("TensorProto", Fields(raw_data=None, data_location=1)))
    expected = {"first": Holds(tensor), "second": Holds(tensor), "message": still_external}
    yield Case("", {"message": message, "files": files}, expected)


def _short_files(type: ElementType) -> Iterator[tuple[str, Message, dict[str, bytes]]]:
    tensor, raw = six(type), to_raw(six(type))
    short = len(raw) - type.width * type.lanes
    spoilt: dict[str, tuple[dict[str, int], bytes]] = {
        "short-file": ({"length": len(raw)}, raw[:short]),
        "short-length": ({"length": short}, raw),
        "offset-past-end": ({"offset": len(raw) + 64}, raw),
    }
    for name, (where, data) in spoilt.items():
        yield name, external_message(tensor, "w", location="w.bin", **where), {"w.bin": data}


def read_short(type: ElementType) -> Iterator[Case]:
    for name, message, files in _short_files(type):
        yield Case(name, {"message": wire.write("TensorProto", message), "files": files}, REFUSAL)


def _initializers(type: ElementType, *messages: Message) -> dict[str, bytes]:
    return {"model.onnx": wire.write("ModelProto", model(type, initializer=list(messages)))}


def check(type: ElementType) -> Iterator[Case]:
    messages, files = place({"w": six(type), "c": six(type)})
    yield Case("valid", {"files": _initializers(type, *messages.values()) | files}, None)
    for name, message, files in _short_files(type):
        yield Case(name, {"files": _initializers(type, message) | files}, REFUSAL)


def save_container(sample: Sample) -> Iterator[Case]:
    tensors = [sample.tensor, sibling(sample.tensor)]
    arguments = {
        "arrays": [array(tensor) for tensor in tensors],
        "data_type": sample.tensor.type.code,
    }
    expected = Saved(
        lambda files: Fields(graph=Fields(initializer=[External(t, files=files) for t in tensors]))
    )
    yield Case("one-file", arguments | {"one_file": True}, expected)
    yield Case("many-files", arguments | {"one_file": False}, expected)


def load_container(sample: Sample) -> Iterator[Case]:
    tensors = {"w": sample.tensor, "c": sibling(sample.tensor)}
    messages, files = place(tensors)
    files |= _initializers(sample.tensor.type, *messages.values())
    yield Case("", {"files": files}, [Holds(tensor) for tensor in tensors.values()])


OPERATIONS = [
    Operation("external.save", RULE, save, FILE_ROUTE, applies=numeric),
    Operation("external.load", RULE, load, FILE_ROUTE, applies=numeric),
    Operation("external.lazy", RULE, read_lazily, FILE_ROUTE, fixed=read_short, applies=numeric),
    Operation("checker.external", RULE, fixed=check, applies=numeric),
    Operation("model_container.save", RULE, save_container, FILE_ROUTE, applies=numeric),
    Operation("model_container.load", RULE, load_container, FILE_ROUTE, applies=numeric),
]
