"""A model with an initializer and a Constant, as protobuf and in each text format."""

from __future__ import annotations

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import EntriesOf, Serialised
from ..judge.structure import Fields, OneOf
from ..operations.models import (
    ParseModel,
    PrintAndParse,
    PrintModel,
    ReadJson,
    ReadModel,
    ReadTextproto,
    WriteJson,
    WriteModel,
    WriteTextproto,
)
from ..rules.models import in_both_forms, keeps_both
from ..rules.rule import rule
from ..rules.samples import A_FEW_FOR_TEXT
from ..rules.tensors import through_host_floats
from ..spec import syntax, text, wire
from ..spec.tensor import Tensor
from ..spec.types import ElementType

HOLDERS = "onnx.proto, GraphProto and AttributeProto"
FORMATS = "the docs of onnx.save and onnx.load"
SYNTAX = "docs/Syntax.md and onnx's parser"


def as_protobuf(tensor: Tensor) -> bytes:
    return wire.write("ModelProto", in_both_forms(tensor))


def has_one_number_each(type: ElementType) -> bool:
    return type.lanes == 1 and not type.packed


@rule(stated_in=HOLDERS)
def test_a_model_stores_its_arrays(write: WriteModel, tensor: Tensor) -> None:
    """An initializer and a tensor attribute are each a TensorProto."""
    write(array=Array(tensor)).must_return(keeps_both(tensor))


@rule(stated_in=HOLDERS)
def test_a_models_tensors_are_read(read: ReadModel, tensor: Tensor) -> None:
    """An initializer and a tensor attribute are each a TensorProto."""
    typed = ArrayOf(tensor, through_host_floats(tensor.type, "typed"))
    read(model=as_protobuf(tensor)).must_return([ArrayOf(tensor), typed])


@rule(inferred_from=FORMATS, samples=A_FEW_FOR_TEXT)
def test_textproto_is_written_whole(write: WriteTextproto, tensor: Tensor) -> None:
    """A model in protobuf's text format has the same tensors."""
    write(model=as_protobuf(tensor)).must_return(keeps_both(tensor, "textproto"))


@rule(inferred_from=FORMATS, samples=A_FEW_FOR_TEXT)
def test_textproto_is_read_whole(read: ReadTextproto, tensor: Tensor) -> None:
    """A model in protobuf's text format has the same tensors."""
    written = text.write_textproto("ModelProto", in_both_forms(tensor))
    read(text=written).must_return(keeps_both(tensor))


@rule(inferred_from=FORMATS, samples=A_FEW_FOR_TEXT)
def test_json_is_written_whole(write: WriteJson, tensor: Tensor) -> None:
    """A model in protobuf's JSON format has the same tensors."""
    write(model=as_protobuf(tensor)).must_return(keeps_both(tensor, "json"))


@rule(inferred_from=FORMATS, samples=A_FEW_FOR_TEXT)
def test_json_is_read_whole(read: ReadJson, tensor: Tensor) -> None:
    """A model in protobuf's JSON format has the same tensors."""
    read(text=text.write_json("ModelProto", in_both_forms(tensor))).must_return(keeps_both(tensor))


@rule(inferred_from=SYNTAX, samples=A_FEW_FOR_TEXT, types=has_one_number_each)
def test_a_constant_is_printed_exactly(print_model: PrintModel, tensor: Tensor) -> None:
    """A tensor constant is its type, its shape and the entries of its typed field.

    A NaN may become any other, since text has no payloads.
    """
    print_model(model=as_protobuf(tensor)).must_return(keeps_both(tensor, "onnx", any_nan=True))


@rule(inferred_from=SYNTAX, samples=A_FEW_FOR_TEXT)
def test_a_constant_is_parsed_exactly(parse: ParseModel, tensor: Tensor) -> None:
    """A tensor constant is its type, its shape and its values.

    For a 4-bit or 2-bit type, the grammar does not say whether a number is an element or a byte of
    several. A parser is given both. It must refuse each, read it rightly, or take every number for
    a byte and leave the count to the checker, as Syntax.md's example does with all checks.
    """
    expected = keeps_both(tensor, any_nan=True)
    by_entry = parse(text=syntax.write_model(tensor, syntax.spell_entries(tensor)))
    if tensor.type.per_entry == 1 or tensor.size <= 1:
        by_entry.must_return(expected)
        return
    by_entry.may_refuse("text with a number for each byte").must_return(expected)
    by_element = parse(text=syntax.write_model(tensor, syntax.spell_elements(tensor)))
    by_element.named("elements").may_refuse("text with a number for each element")
    as_bytes = EntriesOf(tensor, syntax.spell_elements(tensor))
    main = Fields(initializer=[as_bytes], node=[Fields(attribute=[Fields(t=as_bytes)])])
    outcomes = {"an element": expected, "a byte": Serialised("ModelProto", Fields(graph=main))}
    by_element.must_return(OneOf("what a number of a sub-byte constant is", outcomes))


@rule(
    inferred_from=SYNTAX, samples=A_FEW_FOR_TEXT, types=lambda type: not has_one_number_each(type)
)
def test_what_is_printed_parses_back(print_and_parse: PrintAndParse, tensor: Tensor) -> None:
    """A printer may spell complex and sub-byte elements in any way that its parser reads back."""
    print_and_parse(model=as_protobuf(tensor)).must_return(keeps_both(tensor, any_nan=True))
