"""The codec against sources that share nothing with it: struct, ml_dtypes and protobuf's parser."""

import struct
import subprocess
import sys

import ml_dtypes
import numpy as np
import onnx
import pytest
from google.protobuf import json_format, text_format
from hypothesis import given
from hypothesis import strategies as st

from onnx_conformance import golden
from onnx_conformance.spec import storage, syntax, text, values, wire
from onnx_conformance.spec.messages import forms, tensor_message
from onnx_conformance.spec.schema import ENUMS, SCHEMA, UNKNOWN
from onnx_conformance.spec.tensor import Tensor
from onnx_conformance.spec.types import STRING, TYPES
from onnx_conformance.strategies import tensors

STRUCT = {
    **dict(zip(["INT8", "INT16", "INT32", "INT64"], "bhiq", strict=True)),
    **dict(zip(["UINT8", "UINT16", "UINT32", "UINT64"], "BHIQ", strict=True)),
    **{
        "BOOL": "?",
        "FLOAT16": "e",
        "FLOAT": "f",
        "DOUBLE": "d",
        "COMPLEX64": "f",
        "COMPLEX128": "d",
    },
}
NARROW = [type for type in TYPES.values() if not type.in_numpy]


def test_the_table_has_exactly_the_types_of_onnx_proto():
    declared = dict(onnx.TensorProto.DataType.items())
    assert {"UNDEFINED": 0} | {name: type.code for name, type in TYPES.items()} == declared


def test_the_schema_agrees_with_onnx_proto():
    for kind, fields in SCHEMA.items():
        descriptor = onnx.TensorProto.DESCRIPTOR.file.pool.FindMessageTypeByName(f"onnx.{kind}")
        for name, field in fields.items():
            real = descriptor.fields_by_name[name]
            assert (field.number, field.repeated) == (real.number, real.is_repeated), name
    real = dict(onnx.AttributeProto.AttributeType.items() + onnx.TensorProto.DataLocation.items())
    assert ENUMS.items() <= real.items()


def test_the_spec_imports_nothing_that_is_under_test():
    code = (
        "import sys, onnx_conformance.runner.suite as s; s.rules();"
        "print([*{'onnx', 'google.protobuf', 'ml_dtypes', 'hypothesis'} & sys.modules.keys()])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", STRUCT)
def test_golden_bytes_have_the_values_that_struct_reads(name):
    for vector in golden.load(name):
        tensor = vector.tensor.window(0, 2**16)
        unpacked = [
            value for (value,) in struct.iter_unpack(f"<{STRUCT[name]}", storage.to_raw(tensor))
        ]
        ours = values.numbers(tensor.type, tensor.words).tolist()
        assert [repr(+value) for value in unpacked] == list(map(repr, ours)), vector.id


@pytest.mark.parametrize("type", NARROW, ids=str)
def test_every_narrow_pattern_has_the_value_that_ml_dtypes_gives(type):
    words = np.arange(type.mask + 1).astype(f"u{type.width}")
    with np.errstate(invalid="ignore"):
        theirs = words.view(getattr(ml_dtypes, type.dtype)).astype(np.float32).tolist()
    assert [repr(float(value)) for value in values.numbers(type, words)] == list(map(repr, theirs))


@given(tensors(types=[type for type in TYPES.values() if type.packed]))
def test_packed_bytes_are_one_little_endian_integer(tensor):
    whole = sum(
        pattern << index * tensor.type.bits for index, pattern in enumerate(tensor.patterns)
    )
    assert storage.to_raw(tensor) == whole.to_bytes(
        -(-tensor.size * tensor.type.bits // 8), "little"
    )


def test_six_bit_packing_follows_the_formula_in_onnx_proto():
    x0, x1, x2, x3 = 0x2B, 0x16, 0x3D, 0x21
    expected = [x0 | (x1 & 0x3) << 6, x1 >> 2 | (x2 & 0xF) << 4, x2 >> 4 | x3 << 2]
    assert list(storage.to_raw(Tensor.of("FLOAT6E2M3", [4], [x0, x1, x2, x3]))) == expected


@pytest.mark.parametrize(
    ("name", "patterns", "entries"),
    [
        ("INT8", [0xFF, 0x80], [-1, -128]),
        ("UINT32", [2**32 - 1], [2**32 - 1]),
        ("FLOAT16", [0xBC00], [0xBC00]),
        ("INT4", [0xC, 0xC, 0x1], [204, 1]),
        ("UINT2", [1, 2, 3, 0, 2], [0b00111001, 2]),
        ("FLOAT6E3M2", [0x3F, 1], [0x3F, 1]),
        ("COMPLEX64", [0x3F800000, 0x40000000], [1.0, 2.0]),
    ],
)
def test_protobuf_reads_the_typed_entries_that_the_spec_describes(name, patterns, entries):
    tensor = Tensor.of(name, [len(patterns) // TYPES[name].lanes], patterns)
    parsed = onnx.TensorProto.FromString(wire.write("TensorProto", tensor_message(tensor, "typed")))
    assert list(getattr(parsed, tensor.type.field)) == entries


def decoded(message):
    [type] = [type for type in TYPES.values() if type.code == message["data_type"]]
    if "raw_data" in message:
        return storage.from_raw(type, message.get("dims", []), message["raw_data"])
    entries = np.asarray(message.get(type.field, []), object if type is STRING else np.uint64)
    return storage.from_entries(type, message.get("dims", []), entries)


def without_nans(tensor):
    if not tensor.type.format:
        return tensor
    return tensor.with_words(np.where(values.is_nan(tensor.type, tensor.words), 0, tensor.words))


@given(tensors())
def test_protobuf_writes_the_same_wire_bytes(tensor):
    for form in forms(tensor.type):
        ours = wire.write("TensorProto", tensor_message(tensor, form, "n\xe9"))
        parsed = onnx.TensorProto.FromString(ours)
        assert (tuple(parsed.dims), parsed.name) == (tensor.shape, "n\xe9")
        assert parsed.SerializeToString() == ours
        assert decoded(wire.read("TensorProto", ours)) == tensor


@given(tensors().map(without_nans))
def test_protobuf_agrees_on_json_and_textproto(tensor):
    for form in forms(tensor.type):
        message = tensor_message(tensor, form)
        proto = onnx.TensorProto.FromString(wire.write("TensorProto", message))
        assert (
            json_format.Parse(text.write_json("TensorProto", message), onnx.TensorProto()) == proto
        )
        assert (
            text_format.Parse(text.write_textproto("TensorProto", message), onnx.TensorProto())
            == proto
        )
        as_json, as_text = json_format.MessageToJson(proto), text_format.MessageToString(proto)
        assert decoded(text.read_json("TensorProto", as_json.encode())) == tensor
        assert decoded(text.read_textproto("TensorProto", as_text.encode())) == tensor


@given(tensors().map(without_nans))
def test_onnx_syntax_reads_back(tensor):
    constants = syntax.read_constants(syntax.write_model(tensor, syntax.spell_entries(tensor)))
    assert [decoded(message) for message in constants] == [tensor] * 2


def test_any_valid_spelling_of_a_message_reads_the_same():
    packed_dims, unpacked_entries, unknown_field = "0a020103", "2801 2a0102 28ffffffff0f", "f80101"
    message = wire.read(
        "TensorProto", bytes.fromhex(f"{unpacked_entries}{unknown_field}1006{packed_dims}")
    )
    assert decoded(message) == Tensor.of("INT32", [1, 3], [1, 2, 0xFFFFFFFF])


@pytest.mark.parametrize(
    "field",
    ["f306 0801 fb06 fc06 f406", "4801", "1201ff"],
    ids=["groups", "raw_data as a number", "data_type as bytes"],
)
def test_what_protobuf_takes_for_an_unknown_field_is_one(field):
    data = bytes.fromhex(f"0801 1002 4a0107 {field}")
    assert onnx.TensorProto.FromString(data).raw_data == b"\7"
    message = wire.read("TensorProto", data)
    assert (decoded(message), len(message[UNKNOWN])) == (Tensor.of("UINT8", [1], [7]), 1)


@given(st.binary(max_size=12))
def test_garbage_either_parses_or_is_a_value_error(data):
    try:
        message = wire.read("TensorProto", data)
    except ValueError:
        return
    assert message.keys() <= {*SCHEMA["TensorProto"], UNKNOWN}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("FLOAT", [2], [0]), "1 patterns do not make"),
        (("INT4", [1], [16]), "16 is not a bit pattern"),
        (("STRING", [1], ["a"]), "'a' is not a bit pattern"),
        (("FLOAT32", [1], [0]), "choose from FLOAT"),
    ],
)
def test_a_wrong_tensor_is_refused_by_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Tensor.of(*arguments)
