"""onnx-ir's tensors, and their files and text. Reproductions quote these functions."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
import onnx  # whose messages onnx-ir takes and returns
import onnx_ir as ir

from ..files import files_in, folder_with, folder_with_large_file


def tensor_of(array: np.ndarray, name: str) -> ir.TensorProtocol:
    if array.dtype.kind not in "OU":
        return ir.tensor(array, name=name)
    # Strings have a class of their own, which holds bytes.
    encoded = [text.encode() if isinstance(text, str) else text for text in array.flat]
    return ir.StringTensor(encoded, shape=ir.Shape(array.shape), name=name)


def parsed(message: bytes, folder: str = "") -> ir.TensorProtocol:
    return ir.serde.deserialize_tensor(onnx.TensorProto.FromString(message), folder)


def from_array(array: np.ndarray, name: str) -> bytes:
    return ir.to_proto(tensor_of(array, name)).SerializeToString()


def from_zeros(dtype: str) -> bytes:
    return from_array(np.zeros(2, dtype), "")


def from_packed(name: str, data_type: int, dims: list[int], values: bytes) -> bytes:
    octets = np.frombuffer(values, np.uint8)
    tensor = ir.PackedTensor(octets, ir.DataType(data_type), shape=dims, name=name)
    return ir.serde.serialize_tensor(tensor).SerializeToString()


def to_array(message: bytes) -> np.ndarray:
    return parsed(message).numpy()


def to_array_twice(message: bytes) -> dict[str, object]:
    proto = onnx.TensorProto.FromString(message)
    tensor = ir.from_proto(proto)
    tensor.numpy()
    return {"message": proto.SerializeToString(), "second": tensor.numpy()}


def to_bytes(message: bytes) -> bytes:
    return parsed(message).tobytes()


def round_trip(array: np.ndarray) -> np.ndarray:
    return to_array(from_array(array, ""))


def save_beside(model: ir.Model, folder: str, one_file: bool, **options: Any) -> None:
    ir.save(
        model,
        os.path.join(folder, "model.onnx"),
        external_data="model.data",
        size_threshold_bytes=0,
        max_shard_size_bytes=None if one_file else 1,
        **options,
    )


def save_external(model: bytes, one_file: bool, times: int) -> dict[str, bytes]:
    with folder_with({"model.onnx": model}) as folder:
        for _ in range(times):
            loaded = ir.load(os.path.join(folder, "model.onnx"))
            save_beside(loaded, folder, one_file, convert_attributes=True)
        return files_in(folder)


def in_memory(files: dict[str, bytes]) -> ir.Model:
    with folder_with(files) as folder:
        return ir.external_data.load_to_model(ir.load(os.path.join(folder, "model.onnx")))


def load_external(files: dict[str, bytes]) -> bytes:
    return ir.to_proto(in_memory(files)).SerializeToString()


def read_lazily(message: bytes, files: dict[str, bytes]) -> dict[str, object]:
    with folder_with(files) as folder:
        tensor = parsed(message, folder)
        # Copies, since the arrays map a file that is about to go.
        first, second = (tensor.numpy().copy() for _ in range(2))
        tensor.release()  # type: ignore[attr-defined]
    return {"first": first, "second": second, "message": ir.to_proto(tensor).SerializeToString()}


def model_of(nodes: list[ir.Node], arrays: dict[str, np.ndarray]) -> ir.Model:
    values = [ir.Value(name=name, const_value=tensor_of(a, name)) for name, a in arrays.items()]
    return ir.Model(ir.Graph([], [], nodes=nodes, initializers=values), ir_version=onnx.IR_VERSION)


def read_large(
    model: bytes, size: int, chunks: list[tuple[int, bytes]], indices: list[int]
) -> np.ndarray:
    with folder_with_large_file(model, size, chunks) as folder:
        message = onnx.ModelProto.FromString(model).graph.initializer[0]
        tensor = ir.serde.deserialize_tensor(message, folder)
        picked = tensor.numpy()[indices]
        tensor.release()  # type: ignore[attr-defined]
    return picked


def save_arrays(arrays: list[np.ndarray], data_type: int, one_file: bool) -> dict[str, bytes]:
    with folder_with({}) as folder:
        save_beside(model_of([], {f"w{i}": a for i, a in enumerate(arrays)}), folder, one_file)
        return files_in(folder)


def initializers_of(graph: ir.Graph) -> list[np.ndarray]:
    tensors = [value.const_value for value in graph.initializers.values()]
    return [tensor.numpy() for tensor in tensors if tensor is not None]


def load_arrays(files: dict[str, bytes]) -> list[np.ndarray]:
    return initializers_of(in_memory(files).graph)


def saved_as(model: ir.Model, format: str) -> bytes:
    with folder_with({}) as folder:
        ir.save(model, os.path.join(folder, "model"), format)
        return files_in(folder)["model"]


def loaded_from(data: bytes, format: str) -> ir.Model:
    with folder_with({"model": data}) as folder:
        return ir.load(os.path.join(folder, "model"), format)


def write_model(array: np.ndarray) -> bytes:
    constant = ir.node("Constant", [], {"value": tensor_of(array, "")})
    return saved_as(model_of([constant], {"w": array}), "protobuf")


def read_model(model: bytes) -> list[np.ndarray]:
    graph = loaded_from(model, "protobuf").graph
    return [*initializers_of(graph), graph[0].attributes["value"].as_tensor().numpy()]


def write_textproto(model: bytes) -> bytes:
    return saved_as(loaded_from(model, "protobuf"), "textproto")


def write_json(model: bytes) -> bytes:
    return saved_as(loaded_from(model, "protobuf"), "json")


def read_textproto(text: bytes) -> bytes:
    return saved_as(loaded_from(text, "textproto"), "protobuf")


def read_json(text: bytes) -> bytes:
    return saved_as(loaded_from(text, "json"), "protobuf")


def print_model(model: bytes) -> bytes:
    return ir.to_onnx_text(loaded_from(model, "protobuf")).encode()


def parse_model(text: bytes) -> bytes:
    return saved_as(ir.from_onnx_text(text.decode()), "protobuf")


def print_and_parse(model: bytes) -> bytes:
    return parse_model(print_model(model))
