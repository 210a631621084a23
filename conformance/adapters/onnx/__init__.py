"""The adapter for onnx: which function serves each operation, and what each release lacks."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import onnx

from ...spec.types import TYPES
from ..built_in import supported_release
from . import models, tensors, transforms

RELEASE = supported_release("onnx", onnx.__version__)


class _Offer(NamedTuple):
    function: Callable[..., object]
    since: tuple[int, int] = (1, 0)  # the first release that has the feature
    narrow_since: tuple[int, int] = (1, 0)  # the first that has it for the narrow types


_TAGGED = (1, 17)  # arrays can hold narrow types, as tagged integers
_ML_DTYPES = (1, 19)  # each narrow type has a dtype of its own
_evaluate = models.evaluate if RELEASE >= _TAGGED else models.evaluate_widened

_OFFERS = {
    "from_array": _Offer(tensors.from_array, narrow_since=_TAGGED),
    "from_array.malformed": _Offer(tensors.from_zeros),
    "make_tensor.typed": _Offer(tensors.make_tensor),
    "make_tensor.typed.array": _Offer(tensors.make_tensor, since=(1, 19)),
    "make_tensor.raw_bytes": _Offer(tensors.make_raw_tensor),
    "make_tensor.raw_strings": _Offer(tensors.make_raw_tensor),
    "make_tensor.raw_array": _Offer(tensors.make_raw_tensor, since=(1, 19)),
    "round_trip": _Offer(tensors.round_trip, narrow_since=_TAGGED),
    "to_array.raw": _Offer(tensors.to_array),
    "to_array.typed": _Offer(tensors.to_array),
    "to_array.twice": _Offer(tensors.to_array_twice),
    "type_map": _Offer(tensors.type_map, since=(1, 13), narrow_since=_ML_DTYPES),
    "cast.make_tensor": _Offer(tensors.make_tensor),
    "cast.saturate": _Offer(tensors.saturate_cast, since=(1, 19)),
    "cast.e8m0": _Offer(tensors.to_float8e8m0, since=(1, 19)),
    "external.save": _Offer(models.save_external),
    "external.offsets": _Offer(models.save_at_offsets),
    "external.large": _Offer(models.read_large),
    "external.load": _Offer(models.load_external),
    "external.lazy": _Offer(models.read_lazily),
    "model_container.save": _Offer(models.save_container, since=(1, 16), narrow_since=_TAGGED),
    "model_container.load": _Offer(models.load_container, since=(1, 16), narrow_since=_ML_DTYPES),
    "sparse.write": _Offer(tensors.make_sparse_tensor, narrow_since=_TAGGED),
    "sparse.read": _Offer(models.evaluate_sparse, since=(1, 13)),
    "sequence.write": _Offer(tensors.from_list, narrow_since=_TAGGED),
    "sequence.read": _Offer(tensors.to_list),
    "sequence.sparse": _Offer(tensors.to_list),
    "map.write": _Offer(tensors.from_dict, narrow_since=_TAGGED),
    "map.read": _Offer(tensors.to_dict),
    "optional.write": _Offer(tensors.from_optional, narrow_since=_TAGGED),
    "optional.read": _Offer(tensors.to_optional),
    "model.write": _Offer(models.write_model, narrow_since=_TAGGED),
    "model.read": _Offer(models.read_model),
    "text.textproto.write": _Offer(models.write_textproto, since=(1, 15)),
    "text.textproto.read": _Offer(models.read_textproto, since=(1, 15)),
    "text.json.write": _Offer(models.write_json, since=(1, 15)),
    "text.json.read": _Offer(models.read_json, since=(1, 15)),
    "text.onnx.write": _Offer(models.print_model, since=(1, 13)),
    "text.onnx.read": _Offer(models.parse_model, narrow_since=(1, 17)),
    "text.onnx.round_trip": _Offer(models.print_and_parse, since=(1, 13)),
    "checker": _Offer(models.check_tensor),
    "checker.sparse": _Offer(models.check_sparse_tensor),
    "checker.external": _Offer(models.check_model),
    "shape_inference": _Offer(models.infer_shapes),
    "version_converter": _Offer(models.convert_version),
    "version_converter.operand": _Offer(models.converted_attribute),
    "reference.constant": _Offer(_evaluate, since=(1, 13)),
    "reference.bitcast": _Offer(models.evaluate, since=(1, 21)),
    "reference.pack": _Offer(models.evaluate, since=(1, 24)),
    "reference.dequantize": _Offer(models.evaluate, since=(1, 24)),
    "reference.model": _Offer(transforms.evaluate_by_name, since=(1, 13), narrow_since=_TAGGED),
    "transform.load_save": _Offer(transforms.load_and_save),
    "transform.external": _Offer(transforms.move_data),
    "transform.version_converter": _Offer(transforms.convert),
    "transform.shape_inference": _Offer(transforms.infer),
    "transform.inline": _Offer(transforms.inline, since=(1, 15)),
    "transform.compose": _Offer(transforms.merge),
    "transform.extract": _Offer(transforms.extract),
    "transform.textproto": _Offer(transforms.through_textproto, since=(1, 15)),
    "transform.json": _Offer(transforms.through_json, since=(1, 15)),
    "transform.onnx_text": _Offer(transforms.through_onnx_text, since=(1, 13)),
}

_types = [name for name, code in onnx.TensorProto.DataType.items() if code]
_narrow = [name for name in _types if name in TYPES and not TYPES[name].in_numpy]


def _dtypes() -> dict[str, object]:
    """Before ml_dtypes, the narrow types were tagged integers; before those, float32."""
    if RELEASE >= _ML_DTYPES:
        return {}
    if RELEASE >= _TAGGED:
        tagged = importlib.import_module("onnx._custom_element_types")
        return {name: getattr(tagged, name.lower()) for name in _narrow}
    return dict.fromkeys(_narrow, "float32")


def _lacks(operation: str) -> list[str]:
    offer = _OFFERS[operation]
    if offer.since > RELEASE:
        return _types
    lacking = list(_narrow) if offer.narrow_since > RELEASE else []
    if operation == "text.onnx.read" and RELEASE < (1, 17):  # the parser had no case for them
        lacking += ["FLOAT16", "COMPLEX64", "COMPLEX128"]
    if operation == "make_tensor.typed" and RELEASE < (1, 15):  # it took strings only as bytes
        lacking += ["STRING"]
    return lacking


adapter = SimpleNamespace(
    name="onnx",
    version=onnx.__version__,
    types=_types,
    operations={operation: offer.function for operation, offer in _OFFERS.items()},
    lacks={operation: _lacks(operation) for operation in _OFFERS},
    dtypes=_dtypes(),
    warm_up=lambda: onnx.defs.has("Constant"),  # which registers every operator
)
