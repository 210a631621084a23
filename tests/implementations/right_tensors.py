"""Tensors and casts for the `right` implementation. Of onnx it uses only the message classes."""

import math

import ml_dtypes
import numpy as np
from onnx import SparseTensorProto, TensorProto

NAMES = {name: code for name, code in TensorProto.DataType.items() if code}
_UNUSUAL = {
    "FLOAT": "float32",
    "DOUBLE": "float64",
    "STRING": "object",
    "FLOAT8E8M0": "float8_e8m0fnu",
    "FLOAT4E2M1": "float4_e2m1fn",
    "FLOAT6E2M3": "float6_e2m3fn",
    "FLOAT6E3M2": "float6_e3m2fn",
}
DTYPES = {
    code: np.dtype(_UNUSUAL.get(name, name.lower().replace("float8", "float8_")))
    for name, code in NAMES.items()
}
CODES = {dtype: code for code, dtype in DTYPES.items()}
FIELDS = {
    "float_data": ["float32", "complex64"],
    "double_data": ["float64", "complex128"],
    "int64_data": ["int64"],
    "uint64_data": ["uint32", "uint64"],
    "string_data": ["object"],
}
PAYLOADS = [*FIELDS, "int32_data", "raw_data"]


def field_of(dtype):
    return next((field for field, names in FIELDS.items() if dtype.name in names), "int32_data")


def bits_of(dtype):
    if dtype.itemsize > 1 or dtype.kind == "b":
        return 8 * dtype.itemsize
    return (ml_dtypes.iinfo if "int" in dtype.name else ml_dtypes.finfo)(dtype).bits


def word_of(dtype):
    return f"u{dtype.itemsize // (2 if dtype.kind == 'c' else 1)}"


def native(array):
    """Contiguous, and in the host's byte order."""
    if array.dtype.kind in "OU":
        return array.astype(object)
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    words = array.ravel().view(array.dtype.byteorder.replace("|", "=") + word_of(dtype))
    return words.astype(word_of(dtype)).view(dtype).reshape(array.shape)


def encode(array):
    array = native(array)
    bits, words = bits_of(array.dtype), array.ravel().view(word_of(array.dtype))
    if bits >= 8:
        return words.astype("<" + word_of(array.dtype)).tobytes()
    stream = np.unpackbits(words[:, None], axis=1, bitorder="little")[:, :bits]
    return np.packbits(stream, bitorder="little").tobytes()


def decode(raw, dtype, dims):
    bits, size = bits_of(dtype), math.prod(dims)
    if len(raw) != math.ceil(size * bits / 8):
        raise ValueError("the payload does not fit the shape")
    words = np.frombuffer(raw, "<" + word_of(dtype)).astype(word_of(dtype))
    if bits < 8:
        stream = np.unpackbits(words, bitorder="little")[: size * bits].reshape(-1, bits)
        words = np.packbits(stream, axis=1, bitorder="little")
    return words.ravel().view(dtype).reshape(dims)


def entry_dtype(dtype):
    """What the numbers of the typed field are, for a type that is not packed there."""
    if dtype.kind == "c":
        return np.dtype(f"f{dtype.itemsize // 2}")
    is_value = dtype.kind in "iu" or field_of(dtype) != "int32_data"
    return dtype if is_value else np.dtype(word_of(dtype))


def entries_of(array):
    array = native(array)
    if array.dtype.hasobject:
        return [text.encode() if isinstance(text, str) else text for text in array.flat]
    if bits_of(array.dtype) in (2, 4):
        return list(encode(array))
    return array.ravel().view(entry_dtype(array.dtype)).tolist()


def to_proto(array, name="", typed=False):
    array = native(array)
    tensor = TensorProto(name=name, data_type=CODES[array.dtype], dims=array.shape)
    if typed or array.dtype.hasobject:
        getattr(tensor, field_of(array.dtype)).extend(entries_of(array))
    else:
        tensor.raw_data = encode(array)
    return tensor


def external_bytes(tensor, files):
    where = {entry.key: entry.value for entry in tensor.external_data}
    data = files[where["location"]][int(where.get("offset", 0)) :]
    return data[: int(where.get("length", len(data)))]


def from_proto(tensor, files=None):
    if isinstance(tensor, SparseTensorProto):
        return from_sparse(tensor, files)
    dtype, dims = DTYPES[tensor.data_type], list(tensor.dims)
    used = [name for name in PAYLOADS if len(getattr(tensor, name))]
    if min(dims, default=0) < 0 or len(used) > 1:
        raise ValueError("a malformed tensor")
    if tensor.data_location == TensorProto.EXTERNAL:
        return decode(external_bytes(tensor, files), dtype, dims)
    if used == ["raw_data"] and not dtype.hasobject:
        return decode(tensor.raw_data, dtype, dims)
    entries = list(getattr(tensor, field_of(dtype)))
    if dtype.hasobject:
        return np.array([text.decode() for text in entries], object).reshape(dims)
    if bits_of(dtype) in (2, 4):
        return decode(bytes(entries), dtype, dims)
    return np.array(entries, entry_dtype(dtype)).view(dtype).reshape(dims)


def from_sparse(sparse, files=None):
    values, indices = from_proto(sparse.values, files), from_proto(sparse.indices, files)
    if indices.ndim == 2:
        indices = np.ravel_multi_index(tuple(indices.T), sparse.dims)
    dense = np.zeros(math.prod(sparse.dims), values.dtype)
    if values.dtype.hasobject:
        dense[:] = ""
    if len(indices) != len(values) or (np.diff(indices.astype(int)) <= 0).any():
        raise ValueError("the indices do not ascend")
    dense[indices] = values
    return dense.reshape(sparse.dims)


def saturate(array, dtype):
    if "int" not in dtype.name:
        info = ml_dtypes.finfo(dtype)
        return np.clip(array.astype("f8"), float(info.min), float(info.max)).astype(dtype)
    info = ml_dtypes.iinfo(dtype)
    clamped = [int(min(max(value, info.min), info.max)) for value in array.ravel().tolist()]
    return np.array(clamped, "u8" if info.min == 0 else "i8").astype(dtype).reshape(array.shape)


def to_scales(array, saturate=True, round_mode="up"):
    values = array.astype("f8")
    fraction, exponent = np.frexp(values)
    rounds_up = {"up": fraction > 0.5, "nearest": fraction >= 0.75, "down": False}[round_mode]
    codes = exponent - 1 + rounds_up + 127
    codes = np.where(values < 2.0**-127, 0 if saturate else 255, codes)
    codes = np.where(values > 2.0**127, 254 if saturate else 255, codes)
    return np.where(np.isnan(values), 255, codes).astype("u1").view(ml_dtypes.float8_e8m0fnu)


def cast(values, dtype):
    """A list or an array, as the tensor's own type."""
    if isinstance(values, np.ndarray) and native(values).dtype == dtype:
        return native(values)
    if dtype == ml_dtypes.float8_e8m0fnu:
        return to_scales(np.array(values))
    if "float" in dtype.name and dtype.itemsize == 1:
        return saturate(np.array(values, "f8"), dtype)
    return np.array(values, dtype)
