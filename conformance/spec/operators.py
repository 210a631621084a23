"""Some operators of ONNX, as docs/Operators.md defines them, on values of any type."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .rounding import round_to
from .tensor import Tensor
from .types import FLOAT, INT64, STRING, TYPES_BY_CODE, UINT8, ElementType
from .values import from_values, numbers

MOST_ELEMENTS = 2**20  # a swapped shape would ask for far more


class Value(NamedTuple):
    type: ElementType
    array: np.ndarray  # float64, complex128, or the bytes of strings


def value_of(tensor: Tensor) -> Value:
    type = tensor.type
    array = tensor.words if type is STRING else numbers(type, tensor.words).astype(float)
    return Value(type, (array.view(complex) if type.lanes == 2 else array).reshape(tensor.shape))


def tensor_of(value: Value) -> Tensor:
    """With every zero positive, since the order of a sum decides its sign."""
    type, array = value
    if type is STRING:
        return Tensor.from_words(type, array.shape, array)
    with np.errstate(all="ignore"):
        if type.in_numpy:
            return from_values(type, array + 0)
        flat = array.ravel() + 0
        words = round_to(type, flat) if type.format else flat.astype(np.int64) & type.mask
    return Tensor.from_words(type, array.shape, words)


def _common_type(*operands: Value | None) -> ElementType:
    first, *others = [each.type for each in operands if each]
    if any(type is not first for type in others):
        raise TypeError(f"its operands are of the types {first} and {others}")
    return first


def _integers(value: Value) -> list[int]:
    return [int(each) for each in value.array.ravel()]


def _bounded(shape: Sequence[int]) -> Sequence[int]:
    if math.prod(shape) > MOST_ELEMENTS:
        raise ValueError(f"it has a result of the shape {list(shape)}")
    return shape


def _elementwise(function: np.ufunc) -> Callable[[Value, Value], Value]:
    return lambda a, b: Value(_common_type(a, b), np.asarray(function(a.array, b.array)))


def _cast(input: Value, to: int, **rounding: object) -> Value:
    """The values of our models need no rounding."""
    return value_of(tensor_of(Value(TYPES_BY_CODE[to], input.array)))


def _reshape(data: Value, shape: Value, allowzero: int = 0) -> Value:
    sides = _integers(shape)
    if not allowzero:
        sides = [side or data.array.shape[axis] for axis, side in enumerate(sides)]
    return data._replace(array=data.array.reshape(sides))


def _squeeze(data: Value, axes: Value | None = None) -> Value:
    return data._replace(array=data.array.squeeze(tuple(_integers(axes)) if axes else None))


def _unsqueeze(data: Value, axes: Value) -> Value:
    return data._replace(array=np.expand_dims(data.array, _integers(axes)))


def _shape(data: Value, start: int = 0, end: int | None = None) -> Value:
    return Value(INT64, np.array(data.array.shape[start:end], float))


def _gather(data: Value, indices: Value, axis: int = 0) -> Value:
    return data._replace(array=np.asarray(data.array.take(indices.array.astype(int), axis)))


def _concat(*inputs: Value, axis: int) -> Value:
    return Value(_common_type(*inputs), np.concatenate([each.array for each in inputs], axis))


def _constant_of_shape(shape: Value, value: Value | None = None) -> Value:
    type, fill = value or Value(FLOAT, np.zeros(1))
    return Value(type, np.full(_bounded(_integers(shape)), fill.item()))


def _expand(input: Value, shape: Value) -> Value:
    sides = _bounded(np.broadcast_shapes(input.array.shape, _integers(shape)))
    return input._replace(array=np.broadcast_to(input.array, sides))


def _padded(array: np.ndarray, pads: Sequence[int], fill: float = 0) -> np.ndarray:
    widths = np.reshape(pads, (2, array.ndim))
    _bounded([side + sum(both) for side, both in zip(array.shape, widths.T.tolist(), strict=True)])
    return np.pad(array, widths.T, constant_values=fill)


def _pad(data: Value, pads: Value, fill: Value | None = None, mode: bytes = b"constant") -> Value:
    if mode != b"constant":
        raise NotImplementedError(f"Pad in the mode {mode.decode()}")
    return data._replace(
        array=_padded(data.array, _integers(pads), fill.array.item() if fill else 0)
    )


def _conv(x: Value, w: Value, b: Value | None = None, **attributes: object) -> Value:
    """In two dimensions. A tool may spell out the attributes that have their defaults."""
    pads = attributes.pop("pads", [0] * 4)
    assert isinstance(pads, list)
    defaults = {"auto_pad": b"NOTSET", "group": 1, "strides": [1, 1], "dilations": [1, 1]}
    defaults["kernel_shape"] = list(w.array.shape[2:])
    if any(defaults.get(name) != value for name, value in attributes.items()):
        raise NotImplementedError(f"Conv with {attributes}")
    padded = _padded(x.array, [0, 0, *pads[:2], 0, 0, *pads[2:]])
    windows = sliding_window_view(padded, w.array.shape[2:], axis=(2, 3))
    sums = np.einsum("nchwij,mcij->nmhw", windows, w.array)
    return Value(_common_type(x, w, b), sums + (b.array.reshape(-1, 1, 1) if b else 0))


def _batch_normalization(
    x: Value, *per_channel: Value, epsilon: float = 1e-5, **training: object
) -> Value:
    scale, bias, mean, variance = (each.array.reshape(-1, 1, 1) for each in per_channel)
    return x._replace(array=(x.array - mean) / np.sqrt(variance + epsilon) * scale + bias)


def _gemm(a: Value, b: Value, c: Value | None = None, **attributes: float) -> Value:
    first = a.array.T if attributes.get("transA") else a.array
    second = b.array.T if attributes.get("transB") else b.array
    added = attributes.get("beta", 1) * c.array if c else 0
    return Value(_common_type(a, b, c), attributes.get("alpha", 1) * (first @ second) + added)


def _quantize(x: Value, scale: Value, zero: Value | None = None, **attributes: int) -> Value:
    """With one scale. The values of our models need no saturation."""
    type = zero.type if zero else TYPES_BY_CODE.get(attributes.get("output_dtype", 0), UINT8)
    scaled = x.array / scale.array.item()
    return Value(type, (scaled if type.format else scaled.round()) + (zero.array if zero else 0))


def _dequantize(x: Value, scale: Value, zero: Value | None = None, **attributes: int) -> Value:
    _common_type(x, zero)
    return Value(scale.type, (x.array - (zero.array if zero else 0)) * scale.array.item())


OPERATORS: dict[str, Callable[..., Value]] = {
    "Add": _elementwise(np.add),
    "BatchNormalization": _batch_normalization,
    "Cast": _cast,
    "Concat": _concat,
    "ConstantOfShape": _constant_of_shape,
    "Conv": _conv,
    "DequantizeLinear": _dequantize,
    "Expand": _expand,
    "Gather": _gather,
    "Gemm": _gemm,
    "Identity": lambda input: input,
    "MatMul": _elementwise(np.matmul),
    "Mul": _elementwise(np.multiply),
    "Pad": _pad,
    "QuantizeLinear": _quantize,
    "Reshape": _reshape,
    "Shape": _shape,
    "Squeeze": _squeeze,
    "Sub": _elementwise(np.subtract),
    "Transpose": lambda data, perm=None: data._replace(array=data.array.transpose(perm)),
    "Unsqueeze": _unsqueeze,
}
