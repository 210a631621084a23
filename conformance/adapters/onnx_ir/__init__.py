"""The adapter for onnx-ir: which function serves each operation, and what each release lacks."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace

import onnx_ir as ir

from ...spec.types import TYPES
from ..built_in import supported_release
from . import tensors, transforms

RELEASE = supported_release("onnx-ir", ir.__version__)

_OPERATIONS: dict[str, Callable[..., object]] = {
    "from_array": tensors.from_array,
    "from_array.malformed": tensors.from_zeros,
    "make_tensor.raw_bytes": tensors.from_packed,
    "round_trip": tensors.round_trip,
    "to_array.raw": tensors.to_array,
    "to_array.typed": tensors.to_array,
    "to_array.twice": tensors.to_array_twice,
    "to_bytes": tensors.to_bytes,
    "external.save": tensors.save_external,
    "external.load": tensors.load_external,
    "external.lazy": tensors.read_lazily,
    "model_container.save": tensors.save_arrays,
    "model_container.load": tensors.load_arrays,
    "model.write": tensors.write_model,
    "model.read": tensors.read_model,
    "text.textproto.write": tensors.write_textproto,
    "text.textproto.read": tensors.read_textproto,
    "text.json.write": tensors.write_json,
    "text.json.read": tensors.read_json,
    "text.onnx.write": tensors.print_model,
    "text.onnx.read": tensors.parse_model,
    "text.onnx.round_trip": tensors.print_and_parse,
    "external.large": tensors.read_large,
    "transform": transforms.in_and_out,
    "transform.load_save": transforms.load_and_save,
    "transform.external": transforms.move_data,
    "transform.shape_inference": transforms.infer,
    "transform.inline": transforms.inline,
}

_types = [type.name for type in ir.DataType if type]
# Only PackedTensor is made from bytes.
_lacks = {"make_tensor.raw_bytes": [name for name, type in TYPES.items() if not type.packed]}
if RELEASE < (1, 2):  # which moves only initializers in and out of files, and no attributes
    _lacks |= {"external.save": _types, "external.load": _types}

adapter = SimpleNamespace(
    name="onnx-ir", version=ir.__version__, types=_types, operations=_OPERATIONS, lacks=_lacks
)
