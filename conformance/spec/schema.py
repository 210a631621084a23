"""The messages of onnx.proto and onnx-data.proto, but for those that assign devices.

A message is a dict by field name. Packed fields are uint64 arrays, and floats are their bits.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Message = dict[str, Any]  # often parsed from an answer, and so of any content
UNKNOWN = "unknown fields"  # the key under which a parsed message has the tag and bytes of each


@dataclass(frozen=True, eq=False)
class Field:
    kind: str  # a protobuf scalar type, or the name of a message
    name: str
    number: int
    repeated: bool = False
    packed: bool = False


def _optional(kind: str, name: str, number: int) -> Field:
    return Field(kind, name, number)


def _repeated(kind: str, name: str, number: int) -> Field:
    return Field(kind, name, number, repeated=True)


def _packed(kind: str, name: str, number: int) -> Field:
    return Field(kind, name, number, repeated=True, packed=True)


# Each row reads as its line of the .proto file does.
_MESSAGES = {
    "TensorProto": [
        _repeated("int64", "dims", 1),
        _optional("int32", "data_type", 2),
        _optional("TensorProto.Segment", "segment", 3),
        _packed("float", "float_data", 4),
        _packed("int32", "int32_data", 5),
        _repeated("bytes", "string_data", 6),
        _packed("int64", "int64_data", 7),
        _optional("string", "name", 8),
        _optional("bytes", "raw_data", 9),
        _packed("double", "double_data", 10),
        _packed("uint64", "uint64_data", 11),
        _optional("string", "doc_string", 12),
        _repeated("StringStringEntryProto", "external_data", 13),
        _optional("enum", "data_location", 14),
        _repeated("StringStringEntryProto", "metadata_props", 16),
    ],
    "TensorProto.Segment": [
        _optional("int64", "begin", 1),
        _optional("int64", "end", 2),
    ],
    "StringStringEntryProto": [
        _optional("string", "key", 1),
        _optional("string", "value", 2),
    ],
    "SparseTensorProto": [
        _optional("TensorProto", "values", 1),
        _optional("TensorProto", "indices", 2),
        _repeated("int64", "dims", 3),
    ],
    "SequenceProto": [
        _optional("string", "name", 1),
        _optional("int32", "elem_type", 2),
        _repeated("TensorProto", "tensor_values", 3),
        _repeated("SparseTensorProto", "sparse_tensor_values", 4),
        _repeated("SequenceProto", "sequence_values", 5),
        _repeated("MapProto", "map_values", 6),
        _repeated("OptionalProto", "optional_values", 7),
    ],
    "MapProto": [
        _optional("string", "name", 1),
        _optional("int32", "key_type", 2),
        _repeated("int64", "keys", 3),
        _repeated("bytes", "string_keys", 4),
        _optional("SequenceProto", "values", 5),
    ],
    "OptionalProto": [
        _optional("string", "name", 1),
        _optional("int32", "elem_type", 2),
        _optional("TensorProto", "tensor_value", 3),
        _optional("SparseTensorProto", "sparse_tensor_value", 4),
        _optional("SequenceProto", "sequence_value", 5),
        _optional("MapProto", "map_value", 6),
        _optional("OptionalProto", "optional_value", 7),
    ],
    "ModelProto": [
        _optional("int64", "ir_version", 1),
        _optional("string", "producer_name", 2),
        _optional("string", "producer_version", 3),
        _optional("string", "domain", 4),
        _optional("int64", "model_version", 5),
        _optional("string", "doc_string", 6),
        _optional("GraphProto", "graph", 7),
        _repeated("OperatorSetIdProto", "opset_import", 8),
        _repeated("StringStringEntryProto", "metadata_props", 14),
        _repeated("TrainingInfoProto", "training_info", 20),
        _repeated("FunctionProto", "functions", 25),
    ],
    "TrainingInfoProto": [
        _optional("GraphProto", "initialization", 1),
        _optional("GraphProto", "algorithm", 2),
        _repeated("StringStringEntryProto", "initialization_binding", 3),
        _repeated("StringStringEntryProto", "update_binding", 4),
    ],
    "FunctionProto": [
        _optional("string", "name", 1),
        _repeated("string", "input", 4),
        _repeated("string", "output", 5),
        _repeated("string", "attribute", 6),
        _repeated("NodeProto", "node", 7),
        _optional("string", "doc_string", 8),
        _repeated("OperatorSetIdProto", "opset_import", 9),
        _optional("string", "domain", 10),
        _repeated("AttributeProto", "attribute_proto", 11),
        _repeated("ValueInfoProto", "value_info", 12),
        _optional("string", "overload", 13),
        _repeated("StringStringEntryProto", "metadata_props", 14),
    ],
    "OperatorSetIdProto": [
        _optional("string", "domain", 1),
        _optional("int64", "version", 2),
    ],
    "GraphProto": [
        _repeated("NodeProto", "node", 1),
        _optional("string", "name", 2),
        _repeated("TensorProto", "initializer", 5),
        _optional("string", "doc_string", 10),
        _repeated("ValueInfoProto", "input", 11),
        _repeated("ValueInfoProto", "output", 12),
        _repeated("ValueInfoProto", "value_info", 13),
        _repeated("TensorAnnotation", "quantization_annotation", 14),
        _repeated("SparseTensorProto", "sparse_initializer", 15),
        _repeated("StringStringEntryProto", "metadata_props", 16),
    ],
    "TensorAnnotation": [
        _optional("string", "tensor_name", 1),
        _repeated("StringStringEntryProto", "quant_parameter_tensor_names", 2),
    ],
    "NodeProto": [
        _repeated("string", "input", 1),
        _repeated("string", "output", 2),
        _optional("string", "name", 3),
        _optional("string", "op_type", 4),
        _repeated("AttributeProto", "attribute", 5),
        _optional("string", "doc_string", 6),
        _optional("string", "domain", 7),
        _optional("string", "overload", 8),
        _repeated("StringStringEntryProto", "metadata_props", 9),
    ],
    "AttributeProto": [
        _optional("string", "name", 1),
        _optional("float", "f", 2),
        _optional("int64", "i", 3),
        _optional("bytes", "s", 4),
        _optional("TensorProto", "t", 5),
        _optional("GraphProto", "g", 6),
        _packed("float", "floats", 7),
        _repeated("int64", "ints", 8),
        _repeated("bytes", "strings", 9),
        _repeated("TensorProto", "tensors", 10),
        _repeated("GraphProto", "graphs", 11),
        _optional("string", "doc_string", 13),
        _optional("TypeProto", "tp", 14),
        _repeated("TypeProto", "type_protos", 15),
        _optional("enum", "type", 20),
        _optional("string", "ref_attr_name", 21),
        _optional("SparseTensorProto", "sparse_tensor", 22),
        _repeated("SparseTensorProto", "sparse_tensors", 23),
    ],
    "ValueInfoProto": [
        _optional("string", "name", 1),
        _optional("TypeProto", "type", 2),
        _optional("string", "doc_string", 3),
        _repeated("StringStringEntryProto", "metadata_props", 4),
    ],
    "TypeProto": [
        _optional("TypeProto.Tensor", "tensor_type", 1),
        _optional("TypeProto.Sequence", "sequence_type", 4),
        _optional("TypeProto.Map", "map_type", 5),
        _optional("string", "denotation", 6),
        _optional("TypeProto.Opaque", "opaque_type", 7),
        _optional("TypeProto.SparseTensor", "sparse_tensor_type", 8),
        _optional("TypeProto.Optional", "optional_type", 9),
    ],
    "TypeProto.Sequence": [_optional("TypeProto", "elem_type", 1)],
    "TypeProto.Optional": [_optional("TypeProto", "elem_type", 1)],
    "TypeProto.Map": [
        _optional("int32", "key_type", 1),
        _optional("TypeProto", "value_type", 2),
    ],
    "TypeProto.Opaque": [
        _optional("string", "domain", 1),
        _optional("string", "name", 2),
    ],
    "TypeProto.Tensor": [
        _optional("int32", "elem_type", 1),
        _optional("TensorShapeProto", "shape", 2),
    ],
    "TypeProto.SparseTensor": [
        _optional("int32", "elem_type", 1),
        _optional("TensorShapeProto", "shape", 2),
    ],
    "TensorShapeProto": [_repeated("TensorShapeProto.Dimension", "dim", 1)],
    "TensorShapeProto.Dimension": [
        _optional("int64", "dim_value", 1),
        _optional("string", "dim_param", 2),
        _optional("string", "denotation", 3),
    ],
}
SCHEMA = {kind: {field.name: field for field in fields} for kind, fields in _MESSAGES.items()}

# The values of TensorProto.data_location and of AttributeProto.type, by name.
ENUMS = {
    "DEFAULT": 0,
    "EXTERNAL": 1,
    "FLOAT": 1,
    "INT": 2,
    "STRING": 3,
    "TENSOR": 4,
    "GRAPH": 5,
    "FLOATS": 6,
    "INTS": 7,
    "STRINGS": 8,
    "TENSORS": 9,
    "GRAPHS": 10,
    "SPARSE_TENSOR": 11,
    "SPARSE_TENSORS": 12,
}
PAYLOAD_FIELDS = (
    "float_data",
    "int32_data",
    "string_data",
    "int64_data",
    "raw_data",
    "double_data",
    "uint64_data",
)
