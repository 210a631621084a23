"""From a TensorProto to an array or to bytes."""

from __future__ import annotations

from ..judge.arrays import ArrayOf, RawDataOf
from ..judge.messages import Serialised, TensorProtoOf
from ..judge.structure import Among, OneOf, Unchanged
from ..operations.tensors import ToArrayRaw, ToArrayTwice, ToArrayTyped, ToBytes, TypeMap
from ..rules import malformed
from ..rules.rule import numeric, only, rule
from ..rules.samples import EVERY_TENSOR, UP_TO_64K
from ..rules.tensors import six_elements, through_host_floats
from ..spec import wire
from ..spec.messages import forms, header, tensor_bytes
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import TYPES, ElementType


@rule(stated_in="onnx.proto, raw_data", samples=EVERY_TENSOR, types=numeric)
def test_raw_data_is_read_as_little_endian(to_array: ToArrayRaw, tensor: Tensor) -> None:
    """Elements are fixed-width, little-endian and row-major, and packed low bits first.

    Every bit counts, those of a NaN too. A reader that has no dtype for a narrow type may return
    its values as float32, if its adapter says so.
    """
    to_array(message=tensor_bytes(tensor, "raw")).must_hold(tensor)


@rule(stated_in="onnx.proto, TensorProto", samples=UP_TO_64K)
def test_the_typed_field_is_read(to_array: ToArrayTyped, tensor: Tensor) -> None:
    """Each type has one typed field, which holds its values, or its bits if it is a narrow float.

    A NaN in `float_data` or `double_data` may become any other. A NUL inside a string survives.
    """
    any_nan = through_host_floats(tensor.type, "typed")
    to_array(message=tensor_bytes(tensor, "typed")).must_hold(tensor, any_nan)


@rule(inferred_from="onnx.proto, dims", types=numeric)
def test_short_raw_data_is_refused(to_array: ToArrayRaw, type: ElementType) -> None:
    """The shape gives the number of elements, and a reader cannot make up those that it lacks."""
    for bad in malformed.too_short(type, "raw"):
        to_array(message=bad.serialised).named(bad.name).must_refuse(six_elements(type))


@rule(inferred_from="onnx.proto, dims")
def test_a_short_typed_field_is_refused(to_array: ToArrayTyped, type: ElementType) -> None:
    """The shape gives the number of elements, and a reader cannot make up those that it lacks."""
    for bad in malformed.too_short(type, "typed"):
        to_array(message=bad.serialised).named(bad.name).must_refuse(six_elements(type))


@rule(stated_in="onnx.proto, TensorProto")
def test_the_field_of_another_type_is_refused(to_array: ToArrayTyped, type: ElementType) -> None:
    """When a field is present, the data_type must be one of those that it is for."""
    bad = malformed.wrong_field(type)
    to_array(message=bad.serialised).named(bad.name).must_refuse(six_elements(type))


@rule(stated_in="onnx.proto, data_type", types=numeric)
def test_raw_data_of_no_valid_type_is_refused(to_array: ToArrayRaw, type: ElementType) -> None:
    """The field must have a valid DataType value."""
    for bad in malformed.invalid_type(type, "raw"):
        to_array(message=bad.serialised).named(bad.name).must_refuse(six_elements(type))


@rule(stated_in="onnx.proto, data_type")
def test_entries_of_no_valid_type_are_refused(to_array: ToArrayTyped, type: ElementType) -> None:
    """The field must have a valid DataType value."""
    for bad in malformed.invalid_type(type, "typed"):
        to_array(message=bad.serialised).named(bad.name).must_refuse(six_elements(type))


@rule(inferred_from="onnx.proto, TensorProto", types=numeric, own_patterns=("shape",))
def test_odd_raw_data_is_refused_or_read_rightly(to_array: ToArrayRaw, type: ElementType) -> None:
    """Where a malformed message has every element, a reader returns just those or refuses it.

    That is a payload that is too long, one that is in two fields, a dim of -1, and padding bits
    that are set.
    """
    tensor = six_elements(type)
    for bad in malformed.with_every_element(type, "raw"):
        call = to_array(message=bad.serialised).named(bad.name).may_refuse(bad.question)
        call.must_hold(tensor, any_nan=True)
    if type.packed:
        single = tensor.window(0, 1)
        padding = 0xFF ^ type.mask
        message = header(single) | {"raw_data": bytes([to_raw(single)[0] | padding])}
        call = to_array(message=wire.write("TensorProto", message)).named("padding-set")
        call.may_refuse("padding bits that are not zero").must_hold(single)


@rule(inferred_from="onnx.proto, TensorProto", own_patterns=("shape",))
def test_odd_entries_are_refused_or_read_rightly(to_array: ToArrayTyped, type: ElementType) -> None:
    """Where a malformed message has every element, a reader returns just those or refuses it."""
    for bad in malformed.with_every_element(type, "typed"):
        call = to_array(message=bad.serialised).named(bad.name).may_refuse(bad.question)
        call.must_hold(six_elements(type), any_nan=True)


@rule(inferred_from="onnx.proto, string_data", types=only("STRING"))
def test_an_invalid_string_does_not_become_junk(to_array: ToArrayTyped, type: ElementType) -> None:
    """A string that ends in NUL or is not UTF-8 is refused, kept, or mended in a usual way."""
    outcomes = {
        "trailing-nul": {"is kept": b"a\0", "is cut": b"a"},
        "not-utf-8": {
            "is kept": b"\xff",
            "is replaced": "\ufffd".encode(),
            "is escaped": rb"\xff",
            "is a surrogate": rb"\udcff",  # as a worker spells one
        },
    }
    for name, strings in outcomes.items():
        tensors = {label: Tensor.of(type, [1], [text]) for label, text in strings.items()}
        call = to_array(message=tensor_bytes(tensors["is kept"])).named(name)
        question = f"a string outside the spec: {name}"
        allowed = {label: ArrayOf(tensor) for label, tensor in tensors.items()}
        call.may_refuse(question).must_return(OneOf(question, allowed))


@rule(inferred_from="onnx.proto, raw_data", own_patterns=("changed-input",))
def test_reading_leaves_the_message_as_it_was(read_twice: ToArrayTwice, tensor: Tensor) -> None:
    """A message is little-endian after a read as before it, so a second read gives the same."""
    for form in forms(tensor.type):
        any_nan = through_host_floats(tensor.type, form)
        message = Serialised("TensorProto", TensorProtoOf(tensor, any_nan, name="", form=form))
        expected = {"message": Unchanged(message), "second": ArrayOf(tensor, any_nan)}
        read_twice(message=tensor_bytes(tensor, form)).named(form).must_return(expected)


@rule(stated_in="onnx.proto, raw_data", samples=UP_TO_64K, types=numeric)
def test_a_tensors_bytes_are_little_endian(to_bytes: ToBytes, tensor: Tensor) -> None:
    """Elements are fixed-width, little-endian and row-major, and packed low bits first."""
    for form in forms(tensor.type):
        expected = RawDataOf(tensor, through_host_floats(tensor.type, form))
        to_bytes(message=tensor_bytes(tensor, form)).named(form).must_return(expected)


@rule(inferred_from="onnx.proto, TensorProto")
def test_a_type_has_its_dtype_and_its_field(type_map: TypeMap, type: ElementType) -> None:
    """A type maps to its own dtype and back, and to the typed field that holds it.

    The storage type may be any that shares the field and is wide enough.
    """
    wide_enough = tuple(
        other.code
        for other in TYPES.values()
        if other.field == type.field
        and other.in_numpy
        and other.lanes == 1
        and other.bits >= type.bits
    )
    type_map(data_type=type.code).named("mapping").must_return(
        {
            "dtype": type.dtype,
            "data_type": type.code,
            "field": type.field,
            "storage": Among(wide_enough),
        }
    )
