"""The reference codec for a tensor's payload: raw_data and the typed fields of onnx.proto."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .tensor import Tensor, Words
from .types import STRING, ElementType
from .values import numbers


def divide_up(number: int, by: int) -> int:
    return (number + by - 1) // by


def raw_size(type: ElementType, shape: Sequence[int]) -> int:
    return divide_up(math.prod(shape) * type.lanes * type.bits, 8)


def entry_count(type: ElementType, shape: Sequence[int]) -> int:
    return divide_up(math.prod(shape) * type.lanes, type.per_entry)


def regroup(words: Words, bits: int, new_bits: int, count: int) -> Words:
    """Cut a stream of codes, least significant bit first, into `count` codes of another width.

    Both widths are 8 or less. Bits past the end of the stream are zero.
    """
    period = math.lcm(bits, new_bits)
    step, new_step = period // bits, period // new_bits
    result = np.zeros(count, np.uint8)
    for position in range(step):
        for new_position in range(new_step):
            shift = position * bits - new_position * new_bits
            if -bits < shift < new_bits:
                target = result[new_position::new_step]
                source = words[position::step][: len(target)]
                moved = (source << shift) if shift >= 0 else (source >> -shift)
                target[: len(source)] |= moved
    result &= (1 << new_bits) - 1
    return result


def to_raw(tensor: Tensor) -> bytes:
    """raw_data: fixed-width little-endian, with types under 8 bits packed low bits first."""
    type = tensor.type
    if type is STRING:
        raise ValueError("STRING has no raw_data")
    if type.packed:
        return regroup(tensor.words, type.bits, 8, raw_size(type, tensor.shape)).tobytes()
    return tensor.words.astype(f"<u{type.width}").tobytes()


def from_raw(type: ElementType, shape: Sequence[int], raw: bytes | memoryview) -> Tensor:
    if len(raw) != raw_size(type, shape):
        raise ValueError(f"{len(raw)} bytes do not make a {type} of shape {list(shape)}")
    words = np.frombuffer(raw, f"<u{type.width}")
    if type.packed:
        words = regroup(words, 8, type.bits, math.prod(shape))
    return Tensor.from_words(type, shape, words)


def to_entries(tensor: Tensor) -> Words:
    """The typed field as uint64: floats as their bits, negative integers in two's complement."""
    type = tensor.type
    if type is STRING:
        return tensor.words
    if type.per_entry > 1:
        return np.frombuffer(to_raw(tensor), np.uint8).astype(np.uint64)
    if type.kind == "int":
        return numbers(type, tensor.words).view(np.uint64)
    return tensor.words.astype(np.uint64)


def from_entries(type: ElementType, shape: Sequence[int], entries: Words) -> Tensor:
    """Read a typed field. Bits of an entry that the type has no room for are dropped."""
    if len(entries) != entry_count(type, shape):
        raise ValueError(f"{len(entries)} entries do not make a {type} of shape {list(shape)}")
    if type.per_entry > 1:
        return from_raw(type, shape, entries.astype(np.uint8).tobytes())
    words = entries if type is STRING else (entries & np.uint64(type.mask))
    return Tensor.from_words(type, shape, words)
