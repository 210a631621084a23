"""Models, their files, and the tools that read them. Reproductions quote these functions."""

from __future__ import annotations

import io
import os

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..files import files_in, folder_with, folder_with_large_file


def save_external(model: bytes, one_file: bool, times: int) -> dict[str, bytes]:
    with folder_with({"model.onnx": model}) as folder:
        path = os.path.join(folder, "model.onnx")
        for _ in range(times):
            onnx.save(
                onnx.load(path),
                path,
                save_as_external_data=True,
                all_tensors_to_one_file=one_file,
                location="onnx-conformance.data",
                size_threshold=0,
                convert_attribute=True,
            )
        return files_in(folder)


def save_at_offsets(model: bytes, offsets: list[int]) -> dict[str, bytes]:
    from onnx.external_data_helper import set_external_data

    loaded = onnx.ModelProto.FromString(model)
    for tensor, offset in zip(loaded.graph.initializer, offsets, strict=True):
        set_external_data(tensor, "onnx-conformance.data", offset, len(tensor.raw_data))
    with folder_with({}) as folder:
        onnx.save(loaded, os.path.join(folder, "model.onnx"))
        return files_in(folder)


def read_large(
    model: bytes, size: int, chunks: list[tuple[int, bytes]], indices: list[int]
) -> np.ndarray:
    with folder_with_large_file(model, size, chunks) as folder:
        tensor = onnx.ModelProto.FromString(model).graph.initializer[0]
        return numpy_helper.to_array(tensor, folder)[indices]


def load_external(files: dict[str, bytes]) -> bytes:
    with folder_with(files) as folder:
        return onnx.load(os.path.join(folder, "model.onnx")).SerializeToString()


def read_lazily(message: bytes, files: dict[str, bytes]) -> dict[str, object]:
    tensor = onnx.TensorProto.FromString(message)
    with folder_with(files) as folder:
        first, second = (numpy_helper.to_array(tensor, folder) for _ in range(2))
    return {"first": first, "second": second, "message": tensor.SerializeToString()}


def save_container(arrays: list[np.ndarray], data_type: int, one_file: bool) -> dict[str, bytes]:
    from onnx.model_container import make_large_model, make_large_tensor_proto

    large = {f"#{index}": array for index, array in enumerate(arrays)}
    tensors = [
        make_large_tensor_proto(key, key[1:], data_type, a.shape) for key, a in large.items()
    ]
    container = make_large_model(helper.make_graph([], "g", [], [], tensors), large)
    with folder_with({}) as folder:
        container.save(os.path.join(folder, "model.onnx"), one_file)
        return files_in(folder)


def load_container(files: dict[str, bytes]) -> list[np.ndarray]:
    from onnx.model_container import ModelContainer

    container = ModelContainer()
    with folder_with(files) as folder:
        container.load(os.path.join(folder, "model.onnx"))
    return list(container.large_initializers.values())


def write_model(array: np.ndarray) -> bytes:
    constant = helper.make_node("Constant", [], ["c"], value=numpy_helper.from_array(array))
    graph = helper.make_graph([constant], "g", [], [], [numpy_helper.from_array(array, "w")])
    file = io.BytesIO()
    onnx.save(helper.make_model(graph), file)
    return file.getvalue()


def read_model(model: bytes) -> list[np.ndarray]:
    graph = onnx.load(io.BytesIO(model)).graph
    return [numpy_helper.to_array(t) for t in (graph.initializer[0], graph.node[0].attribute[0].t)]


def saved_as(model: bytes, format: str) -> bytes:
    file = io.BytesIO()
    onnx.save(onnx.ModelProto.FromString(model), file, format)
    return file.getvalue()


def write_textproto(model: bytes) -> bytes:
    return saved_as(model, "textproto")


def write_json(model: bytes) -> bytes:
    return saved_as(model, "json")


def read_textproto(text: bytes) -> bytes:
    return onnx.load(io.BytesIO(text), "textproto").SerializeToString()


def read_json(text: bytes) -> bytes:
    return onnx.load(io.BytesIO(text), "json").SerializeToString()


def print_model(model: bytes) -> bytes:
    from onnx import printer

    return printer.to_text(onnx.ModelProto.FromString(model)).encode()


def parse_model(text: bytes) -> bytes:
    from onnx import parser

    return parser.parse_model(text.decode()).SerializeToString()


def print_and_parse(model: bytes) -> bytes:
    return parse_model(print_model(model))


def check_tensor(message: bytes) -> None:
    onnx.checker.check_tensor(onnx.TensorProto.FromString(message))


def check_sparse_tensor(message: bytes) -> None:
    onnx.checker.check_sparse_tensor(onnx.SparseTensorProto.FromString(message))


def check_model(files: dict[str, bytes]) -> None:
    with folder_with(files) as folder:
        onnx.checker.check_model(os.path.join(folder, "model.onnx"))


def infer_shapes(model: bytes) -> bytes:
    from onnx import shape_inference

    inferred = shape_inference.infer_shapes(onnx.ModelProto.FromString(model), strict_mode=True)
    return inferred.SerializeToString()


def convert_version(model: bytes, opset: int) -> bytes:
    from onnx import version_converter

    return version_converter.convert_version(
        onnx.ModelProto.FromString(model), opset
    ).SerializeToString()


def converted_attribute(model: bytes, opset: int) -> list[str]:
    node = onnx.ModelProto.FromString(convert_version(model, opset)).graph.node[-1]
    return [repr(value) for held in node.attribute for value in (*held.ints, *held.floats)]


def evaluate(model: bytes) -> list[np.ndarray]:
    from onnx.reference import ReferenceEvaluator

    outputs = ReferenceEvaluator(onnx.ModelProto.FromString(model)).run(None, {})
    return list(outputs)  # type: ignore[arg-type]


def untagged(array: np.ndarray) -> np.ndarray:
    if not array.dtype.names:
        return array
    [tag] = array.dtype.names
    bits = array.view(array.dtype[0])
    if tag == "bfloat16":
        return np.asarray(bits.astype("u4") << np.uint32(16)).view("f4")
    if "int" in tag:
        return bits.astype("f4")
    decode = getattr(numpy_helper, f"float8{tag[:4]}_to_float32")
    values = decode(np.arange(256), fn="fn" in tag, uz="uz" in tag)
    return np.asarray(values[bits], "f4")


def evaluate_widened(model: bytes) -> list[np.ndarray]:
    # Before 1.17, the evaluator returns as tagged integers what to_array returns as float32.
    return [untagged(array) for array in evaluate(model)]


def evaluate_sparse(model: bytes) -> object:
    from onnx.reference.op_run import SparseTensor

    [output] = evaluate(model)
    if isinstance(output, SparseTensor):
        return [output.values, output.indices, list(output.shape)]
    return output
