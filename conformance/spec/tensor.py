"""A tensor as a type, a shape and bit patterns. Values would hide -0, NaN payloads and order."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .types import STRING, ElementType, element_type

Words = np.ndarray  # bit patterns as unsigned integers, or the `bytes` of strings


@dataclass(frozen=True, repr=False)
class Tensor:
    """Row-major bit patterns. A complex element is two patterns, the real part first."""

    type: ElementType
    shape: tuple[int, ...]
    # Each pattern most significant byte first, as hex reads, and never packed: nothing that handles
    # these can pass by copying them to raw_data. For STRING, each element's UTF-8.
    bits: bytes | tuple[bytes, ...]

    @classmethod
    def of(
        cls, type: ElementType | str, shape: Sequence[int], patterns: Iterable[int | bytes]
    ) -> Tensor:
        """Build a tensor, such as `Tensor.of("FLOAT", [1], [0x3F800000])`."""
        type, given = element_type(type), list(patterns)
        if min(shape, default=0) < 0 or len(given) != math.prod(shape) * type.lanes:
            raise ValueError(f"{len(given)} patterns do not make a {type} of shape {list(shape)}")
        for pattern in given:
            if type is STRING:
                fits = isinstance(pattern, bytes)
            else:
                fits = isinstance(pattern, int) and 0 <= pattern <= type.mask
            if not fits:
                raise ValueError(f"{pattern!r} is not a bit pattern of {type}")
        return cls.from_words(type, shape, np.array(given, object))

    @classmethod
    def from_words(cls, type: ElementType, shape: Sequence[int], words: Words) -> Tensor:
        if type is STRING:
            return cls(type, tuple(shape), tuple(words.flat))
        return cls(type, tuple(shape), words.astype(f">u{type.width}", copy=False).tobytes())

    @property
    def words(self) -> Words:
        """The patterns as a flat array of unsigned integers, or of `bytes` objects."""
        if isinstance(self.bits, tuple):
            return np.array(self.bits, object)
        return np.frombuffer(self.bits, f">u{self.type.width}")

    @property
    def patterns(self) -> list[int | bytes]:
        return list(self.words.tolist())

    @property
    def strings(self) -> tuple[bytes, ...]:
        """The elements of a STRING tensor."""
        assert isinstance(self.bits, tuple)
        return self.bits

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def with_words(self, words: Words) -> Tensor:
        return Tensor.from_words(self.type, self.shape, words)

    def window(self, start: int, count: int) -> Tensor:
        """Up to `count` elements from `start` on, as a flat tensor."""
        lanes = self.type.lanes
        words = self.words[start * lanes : (start + count) * lanes]
        return Tensor.from_words(self.type, (len(words) // lanes,), words)

    def transposed(self) -> Tensor:
        """With the axes in reverse order."""
        order = np.arange(self.size).reshape(self.shape).T
        elements = self.words.reshape(-1, self.type.lanes)
        return Tensor.from_words(self.type, order.shape, elements[order.ravel()])

    def __repr__(self) -> str:
        shown = (hex(p) if isinstance(p, int) else repr(p) for p in self.patterns)
        return f"Tensor.of({self.type.name!r}, {self.shape}, [{', '.join(shown)}])"
