"""Single tensors, casts and containers. Reproductions quote these functions."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


def from_array(array: np.ndarray, name: str) -> bytes:
    return numpy_helper.from_array(array, name).SerializeToString()


def from_zeros(dtype: str) -> bytes:
    return numpy_helper.from_array(np.zeros(2, dtype)).SerializeToString()


def make_tensor(
    name: str, data_type: int, dims: list[int], values: list[float] | np.ndarray
) -> bytes:
    return helper.make_tensor(name, data_type, dims, values).SerializeToString()


def make_raw_tensor(
    name: str, data_type: int, dims: list[int], values: bytes | np.ndarray
) -> bytes:
    return helper.make_tensor(name, data_type, dims, values, raw=True).SerializeToString()


def to_array(message: bytes) -> np.ndarray:
    return numpy_helper.to_array(onnx.TensorProto.FromString(message))


def to_array_twice(message: bytes) -> dict[str, object]:
    tensor = onnx.TensorProto.FromString(message)
    numpy_helper.to_array(tensor)
    return {"message": tensor.SerializeToString(), "second": numpy_helper.to_array(tensor)}


def round_trip(array: np.ndarray) -> np.ndarray:
    return numpy_helper.to_array(numpy_helper.from_array(array))


def type_map(data_type: int) -> dict[str, object]:
    dtype = helper.tensor_dtype_to_np_dtype(data_type)
    return {
        "dtype": dtype.name,
        "data_type": helper.np_dtype_to_tensor_dtype(dtype),
        "field": helper.tensor_dtype_to_field(data_type),
        "storage": helper.tensor_dtype_to_storage_tensor_dtype(data_type),
    }


def saturate_cast(array: np.ndarray, data_type: int) -> np.ndarray:
    return numpy_helper.saturate_cast(array, helper.tensor_dtype_to_np_dtype(data_type))


def to_float8e8m0(array: np.ndarray, **options: Any) -> np.ndarray:
    return numpy_helper.to_float8e8m0(array, **options)


def make_sparse_tensor(values: np.ndarray, indices: np.ndarray, dims: list[int]) -> bytes:
    parts = numpy_helper.from_array(values), numpy_helper.from_array(indices)
    return helper.make_sparse_tensor(*parts, dims).SerializeToString()


def with_dicts(value: Any) -> Any:
    """A value from a request, with a dict for each map."""
    if isinstance(value, dict):
        return {key: with_dicts(value["values"][i]) for i, key in enumerate(value["keys"])}
    if isinstance(value, list):
        return [with_dicts(item) for item in value]
    return value


def without_dicts(value: object) -> object:
    if isinstance(value, dict):
        return {"keys": list(value), "values": without_dicts(list(value.values()))}
    if isinstance(value, list):
        return [without_dicts(item) for item in value]
    return value


def from_list(value: object) -> bytes:
    return numpy_helper.from_list(with_dicts(value)).SerializeToString()


def from_dict(value: object) -> bytes:
    return numpy_helper.from_dict(with_dicts(value)).SerializeToString()


def from_optional(value: object, elem_type: int | None = None) -> bytes:
    return numpy_helper.from_optional(with_dicts(value), dtype=elem_type).SerializeToString()


def to_list(message: bytes) -> object:
    return without_dicts(numpy_helper.to_list(onnx.SequenceProto.FromString(message)))


def to_dict(message: bytes) -> object:
    return without_dicts(numpy_helper.to_dict(onnx.MapProto.FromString(message)))


def to_optional(message: bytes) -> object:
    return without_dicts(numpy_helper.to_optional(onnx.OptionalProto.FromString(message)))
