"""Strategies for types, shapes and tensors as bit patterns.

Hypothesis spends its time per draw, so a tensor is one block of bytes: its type, its shape and
its content. Zeros give the simplest of each, which is what shrinking moves toward.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..spec.tensor import Tensor, Words
from ..spec.types import STRING, TYPES, ElementType, element_type
from ..spec.values import specials

T = TypeVar("T")
Label = TypeVar("Label")
Types = str | ElementType | Iterable[str | ElementType] | None
Shapes = Sequence[int] | st.SearchStrategy[tuple[int, ...]] | None

# Longer than the literals that Hypothesis borrows from loaded modules, so a seed is reproducible.
BLOCK = 64
_HEAD = 16  # bytes of a block for the type, the shape and a label
_CONTENT = 32  # for the patterns; the rest say which elements are special
MAX_DIMS = 32
MAX_ELEMENTS = 2**27
_CHARACTERS = 'ab 0"\\\n\0\xe9\u0301\u65e5\u202e\ufffd\U0001f600\U0010ffffz'


def element_types(types: Types = None) -> st.SearchStrategy[ElementType]:
    """Rows of the type table: all of them, or those named.

    >>> element_types(["FLOAT16", "INT4"])
    sampled_from([FLOAT16, INT4])
    """
    return st.sampled_from(chosen_types(types))


def chosen_types(types: Types) -> list[ElementType]:
    if types is None:
        return list(TYPES.values())
    names = [types] if isinstance(types, str | ElementType) else types
    try:
        chosen = [element_type(name) for name in names]
    except (ValueError, TypeError) as error:
        raise InvalidArgument(f"types: {error}") from None
    if not chosen:
        raise InvalidArgument("types is empty; leave it out to get every type")
    return chosen


def shapes(
    *, min_dims: int = 0, max_dims: int = 4, min_side: int = 0, max_side: int = 5
) -> st.SearchStrategy[tuple[int, ...]]:
    """Shapes, with scalars and empty ones included. About one side in 16 is 0, where allowed.

    >>> find(shapes(), lambda shape: len(shape) == 2)
    (1, 1)
    """
    for name, low, high in (("dims", min_dims, max_dims), ("side", min_side, max_side)):
        if not (isinstance(low, int) and isinstance(high, int) and 0 <= low <= high):
            raise InvalidArgument(
                f"need whole numbers with 0 <= min_{name} <= max_{name}, got {low} and {high}"
            )
    if max_dims > MAX_DIMS or max_side**max_dims > MAX_ELEMENTS:
        raise InvalidArgument(
            f"the limit is {MAX_DIMS} dimensions and {MAX_ELEMENTS} elements; "
            "lower max_dims or max_side"
        )
    size = max(BLOCK, 1 + 3 * max_dims)
    return _block(size).map(partial(_shape, min_dims, max_dims, min_side, max_side))


def _block(size: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=size, max_size=size)


def _pick(options: Sequence[T], drawn: bytes) -> T:
    """The option that lies as far along the list as the bytes do along their range."""
    return options[int.from_bytes(drawn) * len(options) // (1 << (8 * len(drawn)))]


def _shape(
    min_dims: int, max_dims: int, min_side: int, max_side: int, block: bytes
) -> tuple[int, ...]:
    """The first byte gives the rank. Three more give each side: whether it is 0, and its length."""
    rank = _pick(range(min_dims, max_dims + 1), block[:1])
    shortest = 1 if min_side == 0 and max_side > 0 else min_side
    sides = []
    for start in range(1, 1 + 3 * rank, 3):
        if min_side == 0 and block[start] >= 240:
            sides.append(0)
        else:
            sides.append(_pick(range(shortest, max_side + 1), block[start + 1 : start + 3]))
    return tuple(sides)


def tensors(*, types: Types = None, shape: Shapes = None) -> st.SearchStrategy[Tensor]:
    """Tensors of random bits, about a quarter of them the type's special values.

    `shape` is a tuple or a strategy; by default, that of `shapes()`.

    >>> find(tensors(types="FLOAT16", shape=(2,)), lambda tensor: True)
    Tensor.of('FLOAT16', (2,), [0x1, 0x2])
    """
    return labelled({type: [""] for type in chosen_types(types)}, shape, lambda tensor, _: tensor)


def labelled(
    labels: Mapping[ElementType, Sequence[Label]],
    shape: Shapes,
    build: Callable[[Tensor, Label], T],
) -> st.SearchStrategy[T]:
    """What `build` makes of a tensor of one of these types, and one of that type's labels."""
    make = partial(from_block, labels, build)
    blocks = _block(BLOCK)
    if isinstance(shape, st.SearchStrategy):
        return st.builds(make, shape=shape.map(_checked), block=blocks)
    return blocks.map(make if shape is None else partial(make, shape=_checked(shape)))


def from_block(
    labels: Mapping[ElementType, Sequence[Label]],
    build: Callable[[Tensor, Label], T],
    block: bytes,
    shape: tuple[int, ...] | None = None,
) -> T:
    """The value of `labelled` for one block of drawn bytes."""
    type = _pick(list(labels), block[:1])
    if shape is None:
        shape = _shape(min_dims=0, max_dims=4, min_side=0, max_side=5, block=block[1:14])
    return build(_tensor(type, shape, block[_HEAD:]), _pick(labels[type], block[14:_HEAD]))


def _checked(shape: Sequence[int]) -> tuple[int, ...]:
    if not isinstance(shape, tuple | list) or not all(isinstance(n, int) and n >= 0 for n in shape):
        raise InvalidArgument(
            f"shape={shape!r} should be like (2, 3), or a strategy such as shapes()"
        )
    if len(shape) > MAX_DIMS or math.prod(shape) > MAX_ELEMENTS:
        raise InvalidArgument(
            f"shape={shape} is past {MAX_DIMS} dimensions or {MAX_ELEMENTS} elements"
        )
    return tuple(shape)


def _stretch(block: bytes, size: int) -> bytes:
    """The drawn bytes, so that they shrink, and then as many more as their hash gives."""
    missing = size - len(block)
    if missing <= 0:
        return block[:size]
    if not any(block):
        return bytes(size)
    return block + hashlib.shake_128(block).digest(missing)


@cache
def _specials(type: ElementType) -> Words:
    """A special value for each choice byte."""
    pool = [pattern for group in specials(type).values() for pattern in group]
    return np.resize(np.array(pool, f"u{type.width}"), 256)


def _tensor(type: ElementType, shape: tuple[int, ...], block: bytes) -> Tensor:
    count = math.prod(shape) * type.lanes
    choices = _stretch(block[_CONTENT:], count)
    if type is STRING:
        letters = _stretch(block[:_CONTENT], 8 * count)
        strings = []
        for index, choice in enumerate(choices):
            length = choice // 32  # 0 to 7
            drawn = letters[8 * index : 8 * index + length]
            text = "".join(_CHARACTERS[letter // 16] for letter in drawn)
            strings.append(text.rstrip("\0").encode())  # onnx.proto rules out a trailing NUL
        return Tensor(type, shape, tuple(strings))
    words = np.frombuffer(_stretch(block[:_CONTENT], count * type.width), f">u{type.width}")
    # So that the simplest content is 1, 2, 3: zeros would hide every fault of order.
    words = words ^ np.arange(1, count + 1).astype(words.dtype)
    chosen = np.frombuffer(choices, np.uint8)
    mixed = np.where(chosen < 192, words & words.dtype.type(type.mask), _specials(type)[chosen])
    return Tensor.from_words(type, shape, mixed)
