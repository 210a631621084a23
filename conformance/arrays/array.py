"""An array as the suite describes it. A worker builds the real one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..spec.tensor import Tensor
from .layouts import Layout


@dataclass(frozen=True)
class Array:
    tensor: Tensor
    layout: Layout = "c"

    def to_json(self) -> dict[str, object]:
        """As docs/protocol.md has it."""
        tensor = self.tensor
        return {
            "type": tensor.type.name,
            "shape": tensor.shape,
            "bits": tensor.bits,
            "layout": self.layout,
        }


def laid_out(tensor: Tensor, layout: Layout) -> Array:
    """An array whose elements suit its layout: a broadcast one repeats along its first axis."""
    if layout == "broadcast" and tensor.shape and tensor.size:
        first = tensor.words.reshape(tensor.shape[0], -1)[0]
        tensor = tensor.with_words(np.tile(first, tensor.shape[0]))
    return Array(tensor, layout)
