"""Whole models, with an initializer and a Constant node, as protobuf and as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ..judge.elements import Holds
from ..judge.messages import PROTOBUF, Format, Serialised, Stored
from ..judge.structure import Fields
from ..judge.verdict import Case
from ..spec import syntax, text, wire
from ..spec.messages import constants_model, tensor_message
from ..spec.schema import Message
from ..spec.tensor import Tensor
from .operation import TEXT_ROUTE, Operation, Sample, array
from .reading import through_floats

RULE = "onnx.proto: a tensor is the same tensor as an initializer or as an attribute"
TEXT_RULE = (
    "onnx.save and onnx.load: each format holds the same model; protobuf's text and JSON formats"
)
SYNTAX_RULE = "docs/Syntax.md: a tensor constant is its type, its shape and its values"


def _read_syntax(_: str, data: bytes) -> Message:
    constants = syntax.read_constants(data)
    if len(constants) != 2:
        raise ValueError(f"no constant in {data.partition(b' w = ')[2][:20]!r}")
    initializer, constant = constants
    return {"graph": {"initializer": [initializer], "node": [{"attribute": [{"t": constant}]}]}}


def _text_format(name: str, read: Callable[[str, bytes], Message]) -> Format:
    return Format(read, f"onnx.load_model_from_string({{at}}, {name!r})")


JSON = _text_format("json", text.read_json)
TEXTPROTO = _text_format("textproto", text.read_textproto)
SYNTAX = Format(_read_syntax, "onnx.parser.parse_model({at}.decode())")


def both_forms(tensor: Tensor) -> Message:
    """A model with the tensor twice: as an initializer in raw_data, and as a typed attribute."""
    return constants_model(
        tensor, tensor_message(tensor, name="w"), tensor_message(tensor, "typed")
    )


def holds_both(tensor: Tensor, format: Format = PROTOBUF, any_nan: bool = False) -> Serialised:
    """Expects `both_forms` back. With `any_nan`, even the NaNs of raw_data may change."""
    constant = Stored(tensor, any_nan or through_floats(tensor.type, "typed"))
    graph = Fields(
        initializer=[Stored(tensor, any_nan, name="w")],
        node=[Fields(attribute=[Fields(t=constant)])],
    )
    return Serialised("ModelProto", Fields(graph=graph), format)


def as_protobuf(tensor: Tensor) -> dict[str, Any]:
    return {"model": wire.write("ModelProto", both_forms(tensor))}


def write_model(sample: Sample) -> Iterator[Case]:
    yield Case("", {"array": array(sample.tensor)}, holds_both(sample.tensor))


def read_model(sample: Sample) -> Iterator[Case]:
    tensor = sample.tensor
    yield Case(
        "",
        as_protobuf(tensor),
        [Holds(tensor), Holds(tensor, through_floats(tensor.type, "typed"))],
    )


def write_text(format: Format, sample: Sample) -> Iterator[Case]:
    yield Case("", as_protobuf(sample.tensor), holds_both(sample.tensor, format, format is SYNTAX))


def read_text(write: Callable[[str, Message], bytes], sample: Sample) -> Iterator[Case]:
    yield Case(
        "", {"text": write("ModelProto", both_forms(sample.tensor))}, holds_both(sample.tensor)
    )


def parse(sample: Sample) -> Iterator[Case]:
    tensor = sample.tensor
    expected = holds_both(tensor, any_nan=True)
    if tensor.type.per_entry == 1 or tensor.size <= 1:
        yield Case("", {"text": syntax.write_model(tensor)}, expected)
        return
    yield Case(
        "", {"text": syntax.write_model(tensor)}, expected, "text with a number for each byte"
    )
    yield Case(
        "elements",
        {"text": syntax.write_model(tensor, True)},
        expected,
        "text with a number for each element",
    )


def print_and_parse(sample: Sample) -> Iterator[Case]:
    yield Case("", as_protobuf(sample.tensor), holds_both(sample.tensor, any_nan=True))


OPERATIONS = [
    Operation("model.write", RULE, write_model),
    Operation("model.read", RULE, read_model),
    Operation("text.textproto.write", TEXT_RULE, partial(write_text, TEXTPROTO), TEXT_ROUTE),
    Operation(
        "text.textproto.read", TEXT_RULE, partial(read_text, text.write_textproto), TEXT_ROUTE
    ),
    Operation("text.json.write", TEXT_RULE, partial(write_text, JSON), TEXT_ROUTE),
    Operation("text.json.read", TEXT_RULE, partial(read_text, text.write_json), TEXT_ROUTE),
    Operation(
        "text.onnx.write",
        SYNTAX_RULE,
        partial(write_text, SYNTAX),
        TEXT_ROUTE,
        applies=syntax.has_spelling,
    ),
    Operation("text.onnx.read", SYNTAX_RULE, parse, TEXT_ROUTE),
    Operation(
        "text.onnx.round_trip",
        SYNTAX_RULE,
        print_and_parse,
        TEXT_ROUTE,
        applies=lambda type: not syntax.has_spelling(type),
    ),
]
