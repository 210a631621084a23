"""The adapter for ONNX Runtime's CPU provider. Reproductions quote these functions."""

from __future__ import annotations

import ctypes
import math
import os
import re
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from ..spec.types import TYPES
from .built_in import supported_release
from .files import files_in, folder_with

RELEASE = supported_release("onnxruntime", onnxruntime.__version__)


def narrow_bits(type_name: str) -> int:
    """The bits of a type that NumPy lacks, as its name gives them: 4 for "int4". Else 0."""
    digits = re.search(r"\d+", type_name)
    return int(digits[0]) if digits and not hasattr(np, type_name) else 0


def tagged(type_name: str) -> np.dtype:
    """Integers that name their type, since ONNX Runtime comes without ml_dtypes."""
    word = f"u{math.ceil(narrow_bits(type_name) / 8)}"
    return np.dtype((word, [(type_name, word)]))


def array_of(value: onnxruntime.OrtValue) -> np.ndarray:
    type_name = value.data_type().removeprefix("tensor(").removesuffix(")")
    bits = narrow_bits(type_name)
    if not bits:
        return np.array(value.numpy())
    size = math.prod(value.shape())
    memory = ctypes.string_at(value.data_ptr(), math.ceil(size * bits / 8)) if size else b""
    octets = np.frombuffer(memory, np.uint8)
    if bits < 8:
        shifts = np.arange(0, 8, bits, dtype=np.uint8)
        octets = ((octets[:, None] >> shifts) & (2**bits - 1)).ravel()[:size]
    return octets.view(tagged(type_name)).reshape(value.shape())


def session_of(
    files: dict[str, bytes], folder: str, optimise: bool, options: onnxruntime.SessionOptions
) -> onnxruntime.InferenceSession:
    levels = onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1  # a pool of threads takes longer to start than a case to run
    options.log_severity_level = 4
    # By path only where it has to be, since errors quote the path, which differs in each run.
    model = os.path.join(folder, "model.onnx") if len(files) > 1 else files["model.onnx"]
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)


def run(files: dict[str, bytes], optimise: bool) -> list[np.ndarray]:
    with folder_with(files) as folder:
        session = session_of(files, folder, optimise, onnxruntime.SessionOptions())
        arrays = [array_of(value) for value in session.run_with_ort_values(None, {})]
        del session  # which may map the files
        return arrays


def save(files: dict[str, bytes], optimise: bool, external: bool) -> dict[str, bytes]:
    with folder_with(files) as folder, folder_with({}) as saved:
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = os.path.join(saved, "model.onnx")
        if external:
            prefix = "session.optimized_model_external_initializers"
            options.add_session_config_entry(f"{prefix}_file_name", "model.data")
            options.add_session_config_entry(f"{prefix}_min_size_in_bytes", "0")
        session_of(files, folder, optimise, options)
        return files_in(saved)


_OPERATIONS: dict[str, Callable[..., object]] = {
    "runtime.initializer": run,
    "runtime.constant": run,
    "runtime.external.initializer": run,
    "runtime.external.constant": run,
    "runtime.sparse.initializer": run,
    "runtime.sparse.constant": run,
    "runtime.sparse.indices": run,
    "runtime.shape": run,
    "runtime.saved.constant": save,
    "runtime.saved.folded": save,
    "runtime.saved.sparse": save,
    "runtime.saved.fused": save,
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
_NOT_SPARSE = ["STRING"]  # "Unsupported sparse tensor data type"

_narrow = [name for name, since in _NARROW_SINCE.items() if since <= RELEASE]
_real = [name for name, type in TYPES.items() if type.in_numpy and type.lanes == 1]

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
    },
    dtypes={name: tagged(name.lower()) for name in _narrow},
)
