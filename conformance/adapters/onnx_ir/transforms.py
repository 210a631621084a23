"""onnx-ir's ways with whole models. Reproductions quote these functions."""

from __future__ import annotations

import os

import onnx
import onnx_ir as ir

from ..files import files_in, folder_with


def without_data(files: dict[str, bytes]) -> ir.Model:
    return ir.from_proto(onnx.ModelProto.FromString(files["model.onnx"]))


def beside(files: dict[str, bytes], model: ir.Model) -> dict[str, bytes]:
    return files | {"model.onnx": ir.to_proto(model).SerializeToString()}


def in_and_out(files: dict[str, bytes]) -> dict[str, bytes]:
    return beside(files, without_data(files))


def load_and_save(files: dict[str, bytes]) -> dict[str, bytes]:
    with folder_with(files) as source, folder_with({}) as folder:
        model = ir.external_data.load_to_model(ir.load(os.path.join(source, "model.onnx")))
        ir.save(model, os.path.join(folder, "model.onnx"))
        return files_in(folder)


def move_data(
    files: dict[str, bytes], location: str, threshold: int, same_folder: bool
) -> dict[str, bytes]:
    with folder_with(files) as source, folder_with({}) as other:
        folder = source if same_folder else other
        ir.save(
            ir.load(os.path.join(source, "model.onnx")),
            os.path.join(folder, "model.onnx"),
            external_data=location,
            size_threshold_bytes=threshold,
        )
        return files_in(folder)


def infer(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx_ir.passes.common import ShapeInferencePass

    return beside(files, ShapeInferencePass()(without_data(files)).model)


def inline(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx_ir.passes.common import InlinePass

    return beside(files, InlinePass()(without_data(files)).model)
