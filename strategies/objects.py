"""Strategies for NumPy arrays and TensorProtos."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..arrays.array import laid_out
from ..arrays.bits import array_from_bits, dtype_of
from ..arrays.layouts import LAYOUTS, Layout, layouts_of
from ..common.grouping import unique
from ..spec.messages import Form, tensor_bytes
from ..spec.messages import forms as forms_of
from ..spec.tensor import Tensor
from ..spec.types import TYPES, ElementType
from .bits import Shapes, Types, chosen_types, labelled

if TYPE_CHECKING:
    import onnx

Name = TypeVar("Name", bound=str)
Names = str | Iterable[str] | None


def suitable(
    types: Types, option: str, names: Names, names_of: Callable[[ElementType], Iterable[Name]]
) -> dict[ElementType, list[Name]]:
    """Those of `names` that each type allows. A type that allows none is left out."""
    valid = unique(name for type in TYPES.values() for name in names_of(type))
    if names is None:
        names = valid
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in valid:
            raise InvalidArgument(f"{option}: {name!r} is unknown; choose from {', '.join(valid)}")
    allowed = {
        type: [name for name in names_of(type) if name in wanted] for type in chosen_types(types)
    }
    if not any(allowed.values()):
        raise InvalidArgument(f"{option}={wanted} suits none of {list(allowed)}; widen either")
    return {type: chosen for type, chosen in allowed.items() if chosen}


def arrays(
    *, types: Types = None, shape: Shapes = None, layouts: Names = None
) -> st.SearchStrategy[np.ndarray]:
    """NumPy arrays, in every memory layout that suits their type or in those named.

    >>> find(arrays(types="INT16", layouts="swapped"), lambda array: True).dtype.isnative
    False
    """

    def build(drawn: Tensor, layout: Layout) -> np.ndarray:
        tensor = laid_out(drawn, layout).tensor
        array = array_from_bits(tensor.type, tensor.shape, tensor.bits, dtype_of(tensor.type))
        return cast(np.ndarray, LAYOUTS[layout](array))

    return labelled(suitable(types, "layouts", layouts, layouts_of), shape, build)


def tensor_protos(
    *, types: Types = None, shape: Shapes = None, forms: Names = None
) -> st.SearchStrategy[onnx.TensorProto]:
    """TensorProtos written by the reference codec, in the forms "raw" and "typed".

    >>> find(tensor_protos(types="INT16", forms="raw"), lambda message: True).raw_data.hex()
    '0100'
    """
    import onnx  # only this strategy needs it, and it is slow to import under emulation

    def build(tensor: Tensor, form: Form) -> onnx.TensorProto:
        return onnx.TensorProto.FromString(tensor_bytes(tensor, form))

    return labelled(suitable(types, "forms", forms, forms_of), shape, build)
