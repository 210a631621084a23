"""The ways in which an array goes into ONNX Runtime. Reproductions quote these functions."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from .models import session_of
from .values import array_of, packed, type_name_of, unpacked


@lru_cache
def shared_session(model: bytes) -> onnxruntime.InferenceSession:
    return session_of(model)


def run_value(model: bytes, value: onnxruntime.OrtValue) -> np.ndarray:
    [output] = shared_session(model).run_with_ort_values(["y"], {"x": value})
    return array_of(output)


def feed(model: bytes, array: np.ndarray) -> np.ndarray:
    return np.array(shared_session(model).run(["y"], {"x": array})[0])


def feed_value(model: bytes, array: np.ndarray) -> np.ndarray:
    return run_value(model, onnxruntime.OrtValue.ortvalue_from_numpy(array))


def feed_dlpack(model: bytes, array: np.ndarray) -> np.ndarray:
    return run_value(model, onnxruntime.OrtValue.from_dlpack(array))


def between_guards(content: bytes, guard: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The content in a new buffer, and the whole of that buffer."""
    whole = np.frombuffer(guard + content + guard, np.uint8).copy()
    return whole[len(guard) : -len(guard)], whole


def guards_of(whole: np.ndarray, guard: bytes) -> list[bytes]:
    return [whole[: len(guard)].tobytes(), whole[-len(guard) :].tobytes()]


def update_in_place(model: bytes, array: np.ndarray, guard: bytes) -> dict[str, object]:
    buffer, whole = between_guards(bytes(array.nbytes), guard)
    zeros = buffer.view(array.dtype.name).reshape(array.shape)
    value = onnxruntime.OrtValue.ortvalue_from_numpy(zeros)
    value.update_inplace(array)
    return {"output": run_value(model, value), "guards": guards_of(whole, guard)}


def bind(model: bytes, array: np.ndarray, data_type: int, guard: bytes) -> dict[str, object]:
    session = shared_session(model)
    binding = session.io_binding()
    size = array.nbytes
    if array.dtype.names:  # NumPy lacks the type, so it can only be bound by address
        source, _ = between_guards(packed(array), bytes(len(guard)))
        binding.bind_input("x", "cpu", 0, data_type, array.shape, source.ctypes.data)
        size = len(source)
    else:
        binding.bind_cpu_input("x", array)
    target, whole = between_guards(bytes(size), guard)
    binding.bind_output("y", "cpu", 0, data_type, array.shape, target.ctypes.data)
    session.run_with_iobinding(binding)
    output = unpacked(target.tobytes(), type_name_of(array), array.shape)
    return {"output": output, "guards": guards_of(whole, guard)}
