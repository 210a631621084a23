"""The adapter for ONNX Runtime's CPU provider: its functions, and what each release lacks."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace

import onnxruntime  # type: ignore[import-untyped]

from ...spec.types import TYPES
from ..built_in import supported_release
from . import inputs, models
from .values import tagged

RELEASE = supported_release("onnxruntime", onnxruntime.__version__)

_OPERATIONS: dict[str, Callable[..., object]] = {
    "runtime.initializer": models.run,
    "runtime.constant": models.run,
    "runtime.external.initializer": models.run,
    "runtime.external.constant": models.run,
    "runtime.sparse.initializer": models.run,
    "runtime.sparse.constant": models.run,
    "runtime.sparse.indices": models.run,
    "runtime.shape": models.run,
    "runtime.saved.constant": models.save,
    "runtime.saved.folded": models.save,
    "runtime.saved.sparse": models.save,
    "runtime.saved.fused": models.save,
    "runtime.saved.rewritten": models.optimise_and_save,
    "runtime.rewritten": models.run_on_inputs,
    "runtime.model": models.run_by_name,
    "runtime.memory.arrays": models.run_with_array,
    "runtime.memory.files": models.run_with_files_in_memory,
    "runtime.ort_format": models.run_as_ort_file,
    "runtime.input.feed": inputs.feed,
    "runtime.input.ortvalue": inputs.feed_value,
    "runtime.input.dlpack": inputs.feed_dlpack,
    "runtime.input.update_inplace": inputs.update_in_place,
    "runtime.input.binding": inputs.bind,
    "external.large": models.run_large,
    "transform.runtime": models.load_and_save,
}

# The first release with each narrow type. One that is not here is unsupported.
_NARROW_SINCE = {
    "BFLOAT16": (1, 21),
    "FLOAT8E4M3FN": (1, 21),
    "FLOAT8E4M3FNUZ": (1, 21),
    "FLOAT8E5M2": (1, 21),
    "FLOAT8E5M2FNUZ": (1, 21),
    "UINT4": (1, 21),
    "INT4": (1, 21),
    "FLOAT4E2M1": (1, 24),
    "UINT2": (1, 24),
    "INT2": (1, 24),
    "FLOAT8E8M0": (1, 27),
}
_NO_TRANSPOSE = ["FLOAT4E2M1", "FLOAT8E8M0"]  # the CPU provider has no kernel for them
# "Unsupported tensor data type"
_NOT_IN_ORT_FILES = ["UINT4", "INT4", "FLOAT4E2M1", "FLOAT8E8M0", "UINT2", "INT2"]
_NOT_SPARSE = ["STRING"]  # "Unsupported sparse tensor data type"

_narrow = [name for name, since in _NARROW_SINCE.items() if since <= RELEASE]
_real = [name for name, type in TYPES.items() if type.in_numpy and type.lanes == 1]
_has_dlpack = hasattr(onnxruntime.OrtValue, "from_dlpack")
_has_files_in_memory = hasattr(
    onnxruntime.SessionOptions, "add_external_initializers_from_files_in_memory"
)

adapter = SimpleNamespace(
    name="onnxruntime",
    version=onnxruntime.__version__,
    types=_real + _narrow,
    operations=_OPERATIONS,
    lacks={
        "runtime.sparse.initializer": _NOT_SPARSE + _NO_TRANSPOSE,
        "runtime.sparse.constant": _NOT_SPARSE + _NO_TRANSPOSE,
        "runtime.saved.folded": _NO_TRANSPOSE,
        "runtime.saved.sparse": _NOT_SPARSE,
        "runtime.memory.arrays": _narrow,
        "runtime.memory.files": [] if _has_files_in_memory else _real + _narrow,
        "runtime.ort_format": _NOT_IN_ORT_FILES,
        "runtime.input.feed": _narrow,
        "runtime.input.ortvalue": [*_narrow, "STRING"],
        "runtime.input.dlpack": [*_narrow, "STRING"] if _has_dlpack else _real + _narrow,
        "runtime.input.update_inplace": _narrow,
    },
    dtypes={name: tagged(name.lower()) for name in _narrow},
)
