"""Loading, running and saving models in ONNX Runtime. Reproductions quote these functions."""

from __future__ import annotations

import os

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from ..files import files_in, folder_with, folder_with_large_file
from .values import array_of, value_of


def session_of(
    model: bytes | str, optimise: bool = False, options: onnxruntime.SessionOptions | None = None
) -> onnxruntime.InferenceSession:
    options = options or onnxruntime.SessionOptions()
    levels = onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1  # a pool of threads takes longer to start than a case to run
    options.log_severity_level = 4
    # That one lays weights out for this processor, which is not meant for a model that is kept.
    disabled = ["NchwcTransformer"] if options.optimized_model_filepath else []
    return onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], enable_fallback=0, disabled_optimizers=disabled
    )


def model_in(files: dict[str, bytes], folder: str) -> bytes | str:
    """By path only where it has to be, since errors quote the path, which differs in each run."""
    return os.path.join(folder, "model.onnx") if len(files) > 1 else files["model.onnx"]


def outputs_of(
    session: onnxruntime.InferenceSession, **inputs: onnxruntime.OrtValue
) -> dict[str, np.ndarray]:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, map(array_of, session.run_with_ort_values(names, inputs)), strict=True))


def run_by_name(files: dict[str, bytes], optimise: bool) -> dict[str, np.ndarray]:
    with folder_with(files) as folder:
        return outputs_of(session_of(model_in(files, folder), optimise))


def run(files: dict[str, bytes], optimise: bool) -> list[np.ndarray]:
    return list(run_by_name(files, optimise).values())


def run_on_inputs(
    files: dict[str, bytes], inputs: dict[str, np.ndarray], optimise: bool
) -> dict[str, np.ndarray]:
    session = session_of(files["model.onnx"], optimise)
    return outputs_of(session, **{name: value_of(array) for name, array in inputs.items()})


def run_large(
    model: bytes, size: int, chunks: list[tuple[int, bytes]], indices: list[int]
) -> np.ndarray:
    with folder_with_large_file(model, size, chunks) as folder:
        return outputs_of(session_of(os.path.join(folder, "model.onnx")))["picked"]


def run_with_array(model: bytes, array: np.ndarray) -> list[np.ndarray]:
    options = onnxruntime.SessionOptions()
    value = onnxruntime.OrtValue.ortvalue_from_numpy(array)
    options.add_external_initializers(["w"], [value])
    return list(outputs_of(session_of(model, options=options)).values())


def run_with_files_in_memory(files: dict[str, bytes]) -> list[np.ndarray]:
    names = [name for name in files if name != "model.onnx"]
    buffers = [np.frombuffer(files[name], np.uint8).copy() for name in names]
    options = onnxruntime.SessionOptions()
    options.add_external_initializers_from_files_in_memory(names, buffers, list(map(len, buffers)))
    return list(outputs_of(session_of(files["model.onnx"], options=options)).values())


def run_as_ort_file(model: bytes) -> dict[str, object]:
    with folder_with({}) as folder:
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = os.path.join(folder, "model.ort")
        session_of(model, options=options)
        file = files_in(folder)["model.ort"]
    return {"file": file, "outputs": list(outputs_of(session_of(file)).values())}


def save(files: dict[str, bytes], optimise: bool, external: bool) -> dict[str, bytes]:
    with folder_with(files) as folder, folder_with({}) as saved:
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = os.path.join(saved, "model.onnx")
        if external:
            prefix = "session.optimized_model_external_initializers"
            options.add_session_config_entry(f"{prefix}_file_name", "model.data")
            options.add_session_config_entry(f"{prefix}_min_size_in_bytes", "0")
        session_of(model_in(files, folder), optimise, options)
        return files_in(saved)


def load_and_save(files: dict[str, bytes], external: bool) -> dict[str, bytes]:
    return save(files, optimise=False, external=external)


def optimise_and_save(files: dict[str, bytes], external: bool) -> dict[str, bytes]:
    return save(files, optimise=True, external=external)
