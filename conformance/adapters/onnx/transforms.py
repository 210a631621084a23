"""onnx's tools for whole models. Reproductions quote these functions."""

from __future__ import annotations

import io
import os

import onnx
from onnx import helper

from ..files import files_in, folder_with


def with_data(files: dict[str, bytes]) -> onnx.ModelProto:
    with folder_with(files) as folder:
        return onnx.load(os.path.join(folder, "model.onnx"))


def without_data(files: dict[str, bytes]) -> onnx.ModelProto:
    return onnx.ModelProto.FromString(files["model.onnx"])


def alone(model: onnx.ModelProto) -> dict[str, bytes]:
    with folder_with({}) as folder:
        onnx.save(model, os.path.join(folder, "model.onnx"))
        return files_in(folder)


def beside(files: dict[str, bytes], model: onnx.ModelProto) -> dict[str, bytes]:
    return files | {"model.onnx": model.SerializeToString()}


def load_and_save(files: dict[str, bytes]) -> dict[str, bytes]:
    return alone(with_data(files))


def move_data(
    files: dict[str, bytes], location: str, threshold: int, same_folder: bool
) -> dict[str, bytes]:
    with folder_with(files if same_folder else {}) as folder:
        onnx.save(
            with_data(files),
            os.path.join(folder, "model.onnx"),
            save_as_external_data=True,
            location=location,
            size_threshold=threshold,
            convert_attribute=True,
        )
        return files_in(folder)


def convert(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx import version_converter

    model = without_data(files)
    return beside(files, version_converter.convert_version(model, model.opset_import[0].version))


def infer(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx import shape_inference

    return beside(files, shape_inference.infer_shapes(without_data(files)))


def inline(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx import inliner

    return beside(files, inliner.inline_local_functions(without_data(files)))


def merge(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx import compose

    model = with_data(files)
    empty = onnx.ModelProto(
        ir_version=model.ir_version,
        graph=helper.make_graph([], "empty", [], []),
        opset_import=model.opset_import,
    )
    return alone(compose.merge_models(model, empty, io_map=[], prefix1="first_"))


def extract(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx.utils import Extractor

    model = with_data(files)
    return alone(Extractor(model).extract_model([], [value.name for value in model.graph.output]))


def through(format: str, files: dict[str, bytes]) -> dict[str, bytes]:
    file = io.BytesIO()
    onnx.save(without_data(files), file, format)
    return beside(files, onnx.load_model_from_string(file.getvalue(), format))


def through_textproto(files: dict[str, bytes]) -> dict[str, bytes]:
    return through("textproto", files)


def through_json(files: dict[str, bytes]) -> dict[str, bytes]:
    return through("json", files)


def through_onnx_text(files: dict[str, bytes]) -> dict[str, bytes]:
    from onnx import parser, printer

    return beside(files, parser.parse_model(printer.to_text(without_data(files))))


def evaluate_by_name(files: dict[str, bytes]) -> dict[str, object]:
    from onnx.reference import ReferenceEvaluator

    evaluator = ReferenceEvaluator(with_data(files))
    return dict(zip(evaluator.output_names, evaluator.run(None, {}), strict=True))
