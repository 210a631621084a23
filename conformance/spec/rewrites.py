"""Small graphs that invite an optimiser to fold or to fuse, and so to write new tensors.

Their values are such small whole numbers that every step is exact, in any type and in any order.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .messages import Attribute, attribute_in, graph, node, tensor_message, value_info
from .operators import Value, tensor_of
from .schema import Message
from .tensor import Tensor
from .types import BOOL, FLOAT, INT64, STRING, TYPES, ElementType
from .values import one

INPUT = "x"
IMAGE, MATRIX, NUMBER = (1, 2, 4, 4), (2, 4), (1,)  # its shapes
FACTORS = (2, -1, -2)


def input_of(type: ElementType, shape: tuple[int, ...]) -> Tensor:
    """1, 2, 3, 1 and so on. Reproductions make the same."""
    return repeating(type, shape, [1, 2, 3])


def repeating(type: ElementType, shape: Sequence[int], values: ArrayLike) -> Tensor:
    array = np.resize(np.array(values, float), math.prod(shape)).reshape(shape)
    if type is STRING:
        texts = [b"%d" % each for each in array.ravel()]
        return Tensor.of(type, shape, texts)
    return tensor_of(Value(type, array * (1 + 2j) if type.lanes == 2 else array))


def exact_in(type: ElementType) -> list[int]:
    """Some positive values of the type. There is an odd number, so that rows of them differ."""
    if type is BOOL or type.bits == 2:
        return [1, 0, 0]
    return [1, 2, 4] if type.bits == 4 or (type.format and type.bits == 8) else [*range(1, 12)]


@dataclass
class Fragment:
    """The nodes and the weights of one rewrite, as they are put together."""

    prefix: str
    type: ElementType
    elements: int  # that its largest tensor should have
    nodes: list[Message] = field(default_factory=list)
    initializers: list[Message] = field(default_factory=list)
    input: Tensor | None = None

    def fed(self, shape: tuple[int, ...], type: ElementType | None = None) -> str:
        self.input = input_of(type or self.type, shape)
        return INPUT

    def weight(
        self, shape: Sequence[int], values: ArrayLike, type: ElementType | None = None
    ) -> str:
        name = f"{self.prefix}_weight{len(self.initializers)}"
        tensor = repeating(type or self.type, shape, values)
        self.initializers.append(tensor_message(tensor, name=name))
        return name

    def matrix(self, type: ElementType | None = None, times: float = 1) -> str:
        """Of values that the fragment's own type has exactly, whatever it is stored as."""
        return self.weight([2, self.elements // 2], np.array(exact_in(self.type)) * times, type)

    def integers(self, *values: int) -> str:
        return self.weight([len(values)], values, INT64)

    def apply(self, op_type: str, *inputs: str, **attributes: Attribute) -> str:
        output = f"{self.prefix}_value{len(self.nodes)}"
        self.nodes.append(node(op_type, inputs, [output], **attributes))
        return output

    def branch(self, name: str, build: Callable[[Fragment], str], shape: Sequence[int]) -> Message:
        inner = Fragment(f"{self.prefix}_{name}", self.type, self.elements)
        outputs = [value_info(build(inner), self.type, shape)]
        return graph(name=name, nodes=inner.nodes, initializers=inner.initializers, outputs=outputs)


def _arithmetic(f: Fragment) -> str:
    return f.apply("Add", f.apply("Mul", f.matrix(), f.weight([], 3)), f.weight([2, 1], [5, 7]))


def _cast_to(f: Fragment) -> str:
    source = TYPES["INT32"] if f.type is FLOAT else FLOAT
    return f.apply("Cast", f.matrix(source), to=f.type.code)


def _cast_from(f: Fragment) -> str:
    return f.apply("Cast", f.matrix(), to=(TYPES["INT32"] if f.type is FLOAT else FLOAT).code)


def _transpose(f: Fragment) -> str:
    return f.apply("Transpose", f.matrix(), perm=[1, 0])


def _reshape(f: Fragment) -> str:
    return f.apply("Unsqueeze", f.apply("Reshape", f.matrix(), f.integers(-1, 2)), f.integers(1))


def _fill(f: Fragment) -> str:
    value = tensor_message(repeating(f.type, [1], max(exact_in(f.type))))
    return f.apply("ConstantOfShape", f.integers(2, f.elements // 2), value=value)


def _shape(f: Fragment) -> str:
    x = f.fed(IMAGE, FLOAT)
    side = f.apply("Gather", f.apply("Shape", x), f.weight([], 2))
    target = f.apply("Concat", f.apply("Unsqueeze", side, f.integers(0)), f.integers(-1, 2), axis=0)
    return f.apply("Reshape", x, target)


def _choose(f: Fragment, then: Callable[[Fragment], str], shape: Sequence[int]) -> str:
    def otherwise(inner: Fragment) -> str:
        return inner.apply("Identity", inner.weight(shape, 1))

    branches = {"then_branch": then, "else_branch": otherwise}
    graphs = {name: f.branch(name, build, shape) for name, build in branches.items()}
    return f.apply("If", f.weight([], 1, BOOL), **graphs)


def _constant_if(f: Fragment) -> str:
    return _choose(f, _transpose, [f.elements // 2, 2])


def _if_reading(f: Fragment) -> str:
    """The branch cannot be folded, so its weights must move into the main graph."""
    x = f.fed(NUMBER)

    def then(inner: Fragment) -> str:
        return inner.apply("Add", inner.apply("Squeeze", x, inner.integers(0)), inner.matrix())

    return _choose(f, then, [2, f.elements // 2])


def _conv(f: Fragment, x: str, has_bias: bool = True) -> tuple[str, int]:
    channels = f.elements // 8
    operands = [f.weight([channels, 2, 2, 2], [1, -2, 2, 1, -1])]
    operands += [f.weight([channels], [1, 2, 3])] * has_bias
    return f.apply("Conv", x, *operands, kernel_shape=[2, 2]), channels


def _conv_batch_normalization(f: Fragment) -> str:
    result, channels = _conv(f, f.fed(IMAGE))
    # The variance and epsilon come to 4, whose root is exact.
    scale, bias, mean, variance = np.multiply(FACTORS, 2), [3, 5], [2, 1, 4, 3], 3
    operands = [f.weight([channels], values) for values in (scale, bias, mean, variance)]
    output = f.apply("BatchNormalization", result, *operands)
    f.nodes[-1]["attribute"].append(attribute_in("f", "epsilon", one(FLOAT)))
    return output


def _conv_mul(f: Fragment) -> str:
    result, channels = _conv(f, f.fed(IMAGE))
    return f.apply("Mul", result, f.weight([1, channels, 1, 1], FACTORS))


def _conv_add(f: Fragment) -> str:
    result, channels = _conv(f, f.fed(IMAGE), has_bias=False)
    return f.apply("Add", result, f.weight([1, channels, 1, 1], [3, 5]))


def _pad_conv(f: Fragment) -> str:
    return _conv(f, f.apply("Pad", f.fed(IMAGE), f.integers(0, 0, 1, 1, 0, 0, 1, 1)))[0]


def _matmul_add(f: Fragment) -> str:
    columns = f.elements // 4
    product = f.apply("MatMul", f.fed(MATRIX), f.weight([4, columns], [1, 2, 3, 5, 4]))
    return f.apply("Add", product, f.weight([columns], [7, 6, 9]))


def _quantised(f: Fragment, values: str) -> str:
    scale, zero = (
        f.weight([], 0.5, FLOAT),
        f.weight([], int(f.type.bits >= 8 and not f.type.format)),
    )
    return f.apply("DequantizeLinear", f.apply("QuantizeLinear", values, scale, zero), scale, zero)


def _quantise(f: Fragment) -> str:
    return _quantised(f, f.matrix(FLOAT, times=0.5))


def _quantise_twice(f: Fragment) -> str:
    return _quantised(f, _quantised(f, f.fed(MATRIX, FLOAT)))


def _is_real(type: ElementType) -> bool:
    return type.lanes == 1 and type is not STRING


def _has_arithmetic(type: ElementType) -> bool:
    return _is_real(type) and type is not BOOL and type.bits >= (16 if type.format else 8)


def _has_products(type: ElementType) -> bool:
    return _has_arithmetic(type) and bool(type.format or type.bits >= 32)


def _has_convolutions(type: ElementType) -> bool:
    return _has_arithmetic(type) and bool(type.format)


def _is_quantised(type: ElementType) -> bool:
    if type.format:
        return type.bits <= 8 and type.format.style != "scale"
    return type.kind in ("int", "uint") and type.bits <= 16


class Rewrite(NamedTuple):
    build: Callable[[Fragment], str]  # returns the name of its result
    takes: Callable[[ElementType], bool]  # among the types that operators take at all
    has_sizes: bool = True


# The keys are part of case ids.
REWRITES = {
    "arithmetic": Rewrite(_arithmetic, _has_arithmetic),
    "cast-to": Rewrite(_cast_to, _is_real),
    "cast-from": Rewrite(_cast_from, _is_real),
    "transpose": Rewrite(_transpose, lambda type: True),
    "reshape": Rewrite(_reshape, lambda type: True),
    "fill": Rewrite(_fill, _is_real),
    "shape": Rewrite(_shape, lambda type: type is INT64, has_sizes=False),
    "if": Rewrite(_constant_if, lambda type: True),
    "if-reading": Rewrite(_if_reading, _has_products),
    "conv-batch-normalization": Rewrite(_conv_batch_normalization, _has_convolutions),
    "conv-mul": Rewrite(_conv_mul, _has_convolutions),
    "conv-add": Rewrite(_conv_add, _has_convolutions),
    "pad-conv": Rewrite(_pad_conv, _has_convolutions),
    "matmul-add": Rewrite(_matmul_add, _has_products),
    "quantise": Rewrite(_quantise, _is_quantised),
    "quantise-twice": Rewrite(
        _quantise_twice, lambda t: t.name in ("INT8", "UINT8"), has_sizes=False
    ),
}
