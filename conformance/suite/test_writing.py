"""From arrays, lists and bytes to a TensorProto."""

from __future__ import annotations

from typing import TypedDict

from ..arrays.array import Array
from ..judge.messages import Serialised, TensorProtoOf
from ..judge.structure import Expected, OneOf
from ..operations.tensors import (
    FromArray,
    FromZeros,
    MakeRawFromArray,
    MakeRawFromBytes,
    MakeRawStrings,
    MakeTypedFromArray,
    MakeTypedFromList,
    RoundTrip,
)
from ..rules.rule import numeric, only, rule
from ..rules.samples import EVERY_TENSOR, UP_TO_64K
from ..rules.tensors import six_elements
from ..spec.rounding import round_to
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import TYPES, ElementType
from ..spec.values import from_values, infinities, numbers, widen

NAME = "t\xe9"
LAYOUTS_THAT_MAY_BE_REFUSED = {
    "swapped": "an array with the other byte order",
    "unicode": "an array of fixed-width strings",
}


class Header(TypedDict):
    name: str
    data_type: int
    dims: tuple[int, ...]


def header_of(tensor: Tensor) -> Header:
    return {"name": NAME, "data_type": tensor.type.code, "dims": tensor.shape}


def question_about(array: Array) -> str:
    return LAYOUTS_THAT_MAY_BE_REFUSED.get(array.layout, "")


@rule(stated_in="onnx.proto, raw_data", samples=EVERY_TENSOR)
def test_an_array_is_stored_little_endian(from_array: FromArray, array: Array) -> None:
    """Elements are fixed-width, little-endian and row-major, and packed low bits first.

    The typed field will do as well as `raw_data`. An array in the other byte order, or of
    fixed-width strings, may be refused. The unused bits of a last byte must be zero only for the
    6-bit types.
    """
    name = NAME if array.tensor.size % 2 else ""
    call = from_array(array=array, name=name).may_refuse(question_about(array))
    call.must_store(array.tensor, name)


@rule(inferred_from="onnx.proto, DataType", types=only("STRING", "INT64", "UINT16"))
def test_an_array_of_no_onnx_type_is_refused(from_zeros: FromZeros, type: ElementType) -> None:
    """An array of a type that ONNX lacks has no TensorProto, even if its elements are as wide."""
    lookalikes = {
        "STRING": {"object": "object"},
        "INT64": {"datetime64s": "datetime64[s]", "timedelta64s": "timedelta64[s]"},
        "UINT16": {"u1u1": "u1,u1"},
    }
    for name, dtype in lookalikes[type.name].items():
        from_zeros(dtype=dtype).named(name).must_refuse()


def in_typed_field(tensor: Tensor) -> Expected:
    type = tensor.type
    kept = TensorProtoOf(tensor, any_nan=True, name=NAME, form="typed")
    if type.bits != 8 or not set(infinities(type)) & set(tensor.patterns):
        return Serialised("TensorProto", kept)
    clamped = tensor.with_words(round_to(type, numbers(type, tensor.words)))
    saturated = TensorProtoOf(clamped, any_nan=True, name=NAME, form="typed")
    outcomes = {"is kept": kept, "saturates": saturated}
    return Serialised("TensorProto", OneOf("an infinity that is made a FLOAT8E5M2", outcomes))


@rule(stated_in="onnx.proto, TensorProto", samples=UP_TO_64K)
def test_a_list_goes_into_the_typed_field(make_tensor: MakeTypedFromList, tensor: Tensor) -> None:
    """Each type has one typed field, which holds its values, or its bits if it is a narrow float.

    A NaN may become any other, since it passes through a host float. An infinity of FLOAT8E5M2 may
    keep its bits, as onnx.proto says, or saturate, as `Cast` does.
    """
    values = Array(widen(tensor), "list")
    make_tensor(**header_of(tensor), values=values).must_return(in_typed_field(tensor))


@rule(stated_in="onnx.proto, TensorProto", samples=UP_TO_64K)
def test_an_array_goes_into_the_typed_field(make_tensor: MakeTypedFromArray, array: Array) -> None:
    """Each type has one typed field, which holds its elements in row-major order."""
    call = make_tensor(**header_of(array.tensor), values=array).may_refuse(question_about(array))
    call.must_return(in_typed_field(array.tensor))


@rule(stated_in="make_tensor's docs", samples=EVERY_TENSOR, types=numeric)
def test_bytes_are_stored_untouched(make_tensor: MakeRawFromBytes, tensor: Tensor) -> None:
    """With raw=True, the bytes are the serialised content of the tensor."""
    make_tensor(**header_of(tensor), values=to_raw(tensor)).must_store(tensor, NAME, "raw")


@rule(stated_in="onnx.proto, raw_data", samples=EVERY_TENSOR, types=numeric)
def test_an_array_becomes_little_endian_bytes(make_tensor: MakeRawFromArray, array: Array) -> None:
    """Elements are fixed-width, little-endian and row-major, and packed low bits first."""
    call = make_tensor(**header_of(array.tensor), values=array).may_refuse(question_about(array))
    call.must_store(array.tensor, NAME, "raw")


@rule(stated_in="onnx.proto, raw_data", types=only("FLOAT", "DOUBLE", "FLOAT16"))
def test_whole_numbers_end_up_little_endian(
    make_tensor: MakeRawFromArray, type: ElementType
) -> None:
    """Elements are little-endian, whichever way an array of another type is taken.

    With raw=True the array is "the serialized content", so integers of the same width may be taken
    for bit patterns, as they are for types that NumPy lacks. They may also be converted or refused.
    """
    whole_numbers = from_values(TYPES[f"INT{type.bits}"], [1, 2, 3])
    outcomes = {
        "relabels the bits": Tensor(type, whole_numbers.shape, whole_numbers.bits),
        "converts the values": from_values(type, [1, 2, 3]),
    }
    stored = {label: TensorProtoOf(each, name=NAME, form="raw") for label, each in outcomes.items()}
    call = make_tensor(**header_of(outcomes["relabels the bits"]), values=Array(whole_numbers))
    call.named("whole-numbers").may_refuse("a raw array of another type")
    call.must_return(Serialised("TensorProto", OneOf("what becomes of its elements", stored)))


def misfits(type: ElementType) -> dict[str, Header]:
    """Headers that do not suit `six_elements`."""
    right = header_of(six_elements(type))
    return {
        "too-few": right | {"dims": (12,)},
        "too-many": right | {"dims": (1,)},
        "undefined-type": right | {"data_type": 0},
    }


@rule(inferred_from="onnx.proto, dims and data_type")
def test_a_list_must_suit_the_header(make_tensor: MakeTypedFromList, type: ElementType) -> None:
    """No valid message has an undefined type, or other than as many elements as its shape."""
    values = Array(widen(six_elements(type)), "list")
    for name, header in misfits(type).items():
        make_tensor(**header, values=values).named(name).must_refuse()


@rule(inferred_from="onnx.proto, dims and data_type")
def test_an_array_must_suit_the_header(make_tensor: MakeTypedFromArray, type: ElementType) -> None:
    """No valid message has an undefined type, or other than as many elements as its shape."""
    for name, header in misfits(type).items():
        make_tensor(**header, values=Array(six_elements(type))).named(name).must_refuse()


@rule(inferred_from="onnx.proto, dims and data_type", types=numeric)
def test_a_raw_array_must_suit_the_header(make_tensor: MakeRawFromArray, type: ElementType) -> None:
    """No valid message has an undefined type, or other than as many elements as its shape."""
    for name, header in misfits(type).items():
        make_tensor(**header, values=Array(six_elements(type))).named(name).must_refuse()


@rule(inferred_from="onnx.proto, dims and data_type", types=numeric)
def test_bytes_must_suit_the_header(make_tensor: MakeRawFromBytes, type: ElementType) -> None:
    """No valid message has an undefined type, or other than as many bytes as its shape needs."""
    tensor = six_elements(type)
    raw = to_raw(tensor)
    for name, header in misfits(type).items():
        make_tensor(**header, values=raw).named(name).must_refuse()
    make_tensor(**header_of(tensor), values=raw[:-1]).named("one-byte-short").must_refuse()


@rule(stated_in="onnx.proto, raw_data", types=only("STRING"))
def test_strings_have_no_raw_data(make_tensor: MakeRawStrings, type: ElementType) -> None:
    """When this field is present, the data_type must not be STRING."""
    tensor = six_elements(type)
    for pointer_size in (4, 8):  # as many bytes as an array of objects takes
        values = b"x" * (tensor.size * pointer_size)
        call = make_tensor(**header_of(tensor), values=values)
        call.named(f"raw-strings-{pointer_size}").must_refuse()


@rule(inferred_from="the docs of from_array and to_array", samples=EVERY_TENSOR)
def test_what_is_written_reads_back(round_trip: RoundTrip, array: Array) -> None:
    """An array that is stored and read again has the same type, shape and bits."""
    round_trip(array=array).may_refuse(question_about(array)).must_hold(array.tensor)
