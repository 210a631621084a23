"""The fields of onnx.proto and onnx-data.proto that carry tensors, and the models around them.

A message is a dict by field name. Packed fields are uint64 arrays, with floats as their bits.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Message = dict[str, Any]


@dataclass(frozen=True)
class Field:
    name: str
    number: int
    kind: str  # a protobuf scalar type, or the name of a message
    repeated: bool
    packed: bool


def _fields(declared: str) -> dict[str, Field]:
    """Read `number kind name` triples. `kind*` repeats, and `kind[]` repeats packed."""
    rows = (row.split() for row in declared.split(","))
    return {
        name: Field(name, int(number), kind.rstrip("*[]"), kind[-1] in "*]", kind[-1] == "]")
        for number, kind, name in rows
    }


SCHEMA = {
    "TensorProto": _fields(
        """1 int64* dims, 2 int32 data_type, 4 float[] float_data, 5 int32[] int32_data,
        6 bytes* string_data, 7 int64[] int64_data, 8 string name, 9 bytes raw_data,
        10 double[] double_data, 11 uint64[] uint64_data, 13 StringStringEntryProto* external_data,
        14 enum data_location"""
    ),
    "StringStringEntryProto": _fields("1 string key, 2 string value"),
    "SparseTensorProto": _fields("1 TensorProto values, 2 TensorProto indices, 3 int64* dims"),
    "SequenceProto": _fields(
        """1 string name, 2 int32 elem_type, 3 TensorProto* tensor_values,
        4 SparseTensorProto* sparse_tensor_values, 5 SequenceProto* sequence_values,
        6 MapProto* map_values"""
    ),
    "MapProto": _fields(
        """1 string name, 2 int32 key_type, 3 int64* keys, 4 bytes* string_keys,
        5 SequenceProto values"""
    ),
    "OptionalProto": _fields(
        """1 string name, 2 int32 elem_type, 3 TensorProto tensor_value,
        4 SparseTensorProto sparse_tensor_value, 5 SequenceProto sequence_value,
        6 MapProto map_value, 7 OptionalProto optional_value"""
    ),
    "ModelProto": _fields(
        "1 int64 ir_version, 7 GraphProto graph, 8 OperatorSetIdProto* opset_import"
    ),
    "OperatorSetIdProto": _fields("1 string domain, 2 int64 version"),
    "GraphProto": _fields(
        """1 NodeProto* node, 2 string name, 5 TensorProto* initializer, 11 ValueInfoProto* input,
        12 ValueInfoProto* output, 15 SparseTensorProto* sparse_initializer"""
    ),
    "NodeProto": _fields(
        "1 string* input, 2 string* output, 4 string op_type, 5 AttributeProto* attribute,"
        "7 string domain"
    ),
    "AttributeProto": _fields(
        """1 string name, 3 int64 i, 4 bytes s, 5 TensorProto t, 6 GraphProto g, 7 float[] floats,
        8 int64* ints, 20 enum type, 22 SparseTensorProto sparse_tensor"""
    ),
    "ValueInfoProto": _fields("1 string name, 2 TypeProto type"),
    "TypeProto": _fields(
        "1 TypeProto.Tensor tensor_type, 8 TypeProto.SparseTensor sparse_tensor_type"
    ),
    "TypeProto.SparseTensor": _fields("1 int32 elem_type, 2 TensorShapeProto shape"),
    "TypeProto.Tensor": _fields("1 int32 elem_type, 2 TensorShapeProto shape"),
    "TensorShapeProto": _fields("1 TensorShapeProto.Dimension* dim"),
    "TensorShapeProto.Dimension": _fields("1 int64 dim_value"),
}
# The values of the two enum fields above, by name.
ENUMS = {
    "DEFAULT": 0,
    "EXTERNAL": 1,
    "INT": 2,
    "STRING": 3,
    "TENSOR": 4,
    "GRAPH": 5,
    "INTS": 7,
    "SPARSE_TENSOR": 11,
}
PAYLOAD_FIELDS = tuple(
    name for name in SCHEMA["TensorProto"] if name.endswith("_data") and name != "external_data"
)
