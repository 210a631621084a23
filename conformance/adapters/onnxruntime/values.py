"""Between arrays and ONNX Runtime's memory. Reproductions quote these functions."""

from __future__ import annotations

import ctypes
import math
import re

import numpy as np
import onnxruntime  # type: ignore[import-untyped]


def narrow_bits(type_name: str) -> int:
    """The bits of a type that NumPy lacks, as its name gives them: 4 for "int4". Else 0."""
    digits = re.search(r"\d+", type_name)
    return int(digits[0]) if digits and not hasattr(np, type_name) else 0


def tagged(type_name: str) -> np.dtype:
    """Integers that name their type, since ONNX Runtime comes without ml_dtypes."""
    word = f"u{math.ceil(narrow_bits(type_name) / 8)}"
    return np.dtype((word, [(type_name, word)]))


def type_name_of(array: np.ndarray) -> str:
    return array.dtype.names[0] if array.dtype.names else array.dtype.name


def packed(array: np.ndarray) -> bytes:
    """A narrow array as the runtime has it in memory: low bits first, and else in host order."""
    bits = narrow_bits(type_name_of(array))
    if bits >= 8:
        return array.view(array.dtype[0]).astype(f"=u{array.itemsize}").tobytes()
    codes = np.unpackbits(array.reshape(-1, 1).view(np.uint8), 1, bits, bitorder="little")
    return np.packbits(codes, bitorder="little").tobytes()


def unpacked(memory: bytes, type_name: str, shape: tuple[int, ...]) -> np.ndarray:
    bits = narrow_bits(type_name)
    octets = np.frombuffer(memory, np.uint8)
    if 0 < bits < 8:
        shifts = np.arange(0, 8, bits, dtype=np.uint8)
        octets = ((octets[:, None] >> shifts) & (2**bits - 1)).ravel()[: math.prod(shape)]
    return octets.view(tagged(type_name) if bits else type_name).reshape(shape)


def array_of(value: onnxruntime.OrtValue) -> np.ndarray:
    type_name = value.data_type().removeprefix("tensor(").removesuffix(")")
    bits = narrow_bits(type_name)
    if not bits:
        return np.array(value.numpy())
    size = math.prod(value.shape())
    memory = ctypes.string_at(value.data_ptr(), math.ceil(size * bits / 8)) if size else b""
    return unpacked(memory, type_name, value.shape())


def value_of(array: np.ndarray) -> onnxruntime.OrtValue:
    if type_name_of(array) == "bfloat16":
        return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(array.view("u2"), 16)
    return onnxruntime.OrtValue.ortvalue_from_numpy(array)
