"""Models for the tests of `inspect`, and that command run in this process."""

import io
import json
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from running import Done

from onnx_conformance.cli.main import main

RANDOM = np.random.default_rng(0)
WEIGHTS = {
    "dense": RANDOM.normal(0, 0.05, (40, 30)).astype("<f4"),
    "half": RANDOM.normal(0, 0.05, 200).astype("<f2"),
    "shape": np.array([1, 128, 384], "<i8"),
    "scale": np.array(0.0123, "<f4"),  # one value with a full fraction says nothing
    "bytes": np.arange(20, dtype="i1"),
}


def save_model(path, tensors, nodes=(), external=False, **graph):
    main = helper.make_graph(nodes, "g", [], graph.pop("outputs", []), tensors, **graph)
    path.parent.mkdir(exist_ok=True)
    options = {"save_as_external_data": external, "location": "w.bin", "size_threshold": 0}
    onnx.save(helper.make_model(main, doc_string="kept"), path, **options)
    return path


def save(path, swapped=(), external=False, weights=WEIGHTS, nodes=()):
    tensors = [
        numpy_helper.from_array(array.byteswap() if name in swapped else array, name)
        for name, array in weights.items()
    ]
    return save_model(path, tensors, nodes, external)


def pointing(name, array, offset=0, **keys):
    tensor = numpy_helper.from_array(array, name)
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": "w.bin", "offset": offset, **keys}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def inspect(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(out), redirect_stderr(err):
        report = Path(folder, "report.json")
        status = main(["inspect", f"--report={report}", *map(str, arguments)])
        saved = json.loads(report.read_text()) if report.exists() else None
    return Done(status, out.getvalue(), err.getvalue(), saved)


def observations(done):
    return {each["subject"]: each for each in done.report["studies"][0]["observations"]}


def reasons(done):
    return {subject: each["reason"] for subject, each in observations(done).items()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
