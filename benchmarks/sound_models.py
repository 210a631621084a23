"""Make the sound models on which `inspect` is measured, in two halves that share no network.

pip install torch transformers skl2onnx onnxruntime onnxscript huggingface_hub
python benchmarks/sound_models.py FOLDER
"""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from skl2onnx import to_onnx
from sklearn import (
    datasets,
    decomposition,
    ensemble,
    gaussian_process,
    impute,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    preprocessing,
    svm,
)
from sklearn.pipeline import make_pipeline

MINILM, KOKORO = "Xenova/all-MiniLM-L6-v2", "onnx-community/Kokoro-82M-v1.0-ONNX"
PIPER = "rhasspy/piper-voices"
PUBLISHED = {
    "tuning/minilm": (MINILM, "onnx/model.onnx"),
    "tuning/minilm-published-int8": (MINILM, "onnx/model_quantized.onnx"),
    "tuning/piper-ljspeech": (PIPER, "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "held-out/kokoro": (KOKORO, "onnx/model.onnx"),
    "held-out/kokoro-published-int8": (KOKORO, "onnx/model_quantized.onnx"),
    "held-out/piper-cori": (PIPER, "en/en_GB/cori/high/en_GB-cori-high.onnx"),
}
PIPELINES = {
    "tuning/boosting": [decomposition.PCA(12), ensemble.GradientBoostingClassifier(n_estimators=9)],
    "tuning/logistic": [preprocessing.StandardScaler(), linear_model.LogisticRegression()],
    "tuning/neighbours": [neighbors.KNeighborsClassifier()],
    "tuning/bayes": [naive_bayes.GaussianNB()],
    "tuning/imputer": [impute.KNNImputer(), linear_model.Ridge()],
    "held-out/forest": [impute.SimpleImputer(), ensemble.RandomForestClassifier(20)],
    "held-out/svm": [preprocessing.MinMaxScaler(), svm.SVC()],
    "held-out/perceptron": [neural_network.MLPClassifier()],
    "held-out/process": [gaussian_process.GaussianProcessRegressor()],
    "held-out/bins": [preprocessing.KBinsDiscretizer(encode="ordinal"), linear_model.Ridge()],
}


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, dtype: str) -> None:
        images = np.random.default_rng(0).normal(size=(2, 1, 3, 224, 224)).astype(dtype)
        self._feeds = ({"x": image} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def export(model: torch.nn.Module, example: torch.Tensor, path: Path, dynamo: bool) -> None:
    class FirstOutput(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            return self.model(x)[0]

    options = {"opset_version": 19, "dynamo": dynamo, "external_data": False}
    torch.onnx.export(FirstOutput().eval(), (example,), path, input_names=["x"], **options)


def variant(path: Path, name: str) -> Path:
    return path.with_stem(f"{path.stem}-{name}")


def quantise_transformer(path: Path) -> None:
    quantization.quantize_dynamic(path, variant(path, "dynamic"))
    quantization.quantize_dynamic(path, variant(path, "dynamic-per-channel"), per_channel=True)
    onnx.save(convert_float_to_float16(onnx.load(path), keep_io_types=True), variant(path, "fp16"))
    for source in (path, variant(path, "fp16")):
        quantiser = MatMulNBitsQuantizer(onnx.load(source), block_size=32, is_symmetric=True)
        quantiser.process()
        quantiser.model.save_model_to_file(str(variant(source, "4-bit")), True)


def quantise_convolutions(path: Path) -> None:
    half = variant(path, "fp16")
    onnx.save(convert_float_to_float16(onnx.load(path)), half)
    quantization.quantize_static(path, variant(path, "static"), Calibration("f4"))
    for source, dtype in ((path, "f4"), (half, "f2")):
        out = variant(source, "static-per-channel")
        quantization.quantize_static(source, out, Calibration(dtype), per_channel=True)


def main(folder: Path) -> None:
    for name, source in PUBLISHED.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(hf_hub_download(*source), folder / f"{name}.onnx")
    np.random.seed(0)
    for name, steps in PIPELINES.items():
        load = datasets.load_digits if name.startswith("tuning") else datasets.load_breast_cancer
        features, labels = load(return_X_y=True)
        features = features.astype("f8" if name.endswith("process") else "f4")
        if isinstance(steps[0], impute.KNNImputer | impute.SimpleImputer):
            features[::7, 3] = np.nan
        model = to_onnx(make_pipeline(*steps).fit(features, labels), features[:1])
        onnx.save(model, folder / f"{name}.onnx")
    small = transformers.ResNetConfig(
        layer_type="basic", depths=[2, 2, 2, 2], hidden_sizes=[32, 64, 128, 256]
    )
    torch.manual_seed(0)
    for name, network in {
        "tuning/resnet-untrained": transformers.ResNetForImageClassification(small),
        "held-out/resnet-50": transformers.AutoModel.from_pretrained("microsoft/resnet-50"),
    }.items():
        export(network, torch.zeros(1, 3, 224, 224), folder / f"{name}.onnx", dynamo=False)
        quantise_convolutions(folder / f"{name}.onnx")
    bert = transformers.AutoModel.from_pretrained("distilbert/distilbert-base-uncased")
    tokens = torch.ones(1, 32, dtype=torch.long)
    export(bert, tokens, folder / "held-out/distilbert.onnx", dynamo=True)
    for name in ("tuning/minilm", "held-out/distilbert"):
        quantise_transformer(folder / f"{name}.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
