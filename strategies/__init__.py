"""Hypothesis strategies for ONNX tensors. See docs/strategies.md."""

from ..spec.tensor import Tensor
from ..spec.types import ElementType
from .bits import element_types, shapes, tensors
from .objects import arrays, tensor_protos
from .whole_models import Model, models

__all__ = [
    "ElementType",
    "Model",
    "Tensor",
    "arrays",
    "element_types",
    "models",
    "shapes",
    "tensor_protos",
    "tensors",
]
