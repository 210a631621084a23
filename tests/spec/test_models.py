"""The walker and the builder, against onnx's own descriptors, parser and checker."""

import json

import numpy as np
import onnx
import pytest
from hypothesis import find, given, seed, settings
from hypothesis.errors import InvalidArgument
from running import cli

from onnx_conformance.rules import malformed
from onnx_conformance.rules.tensors import six_elements
from onnx_conformance.spec import wire
from onnx_conformance.spec.builder import build
from onnx_conformance.spec.decoding import MalformedTensor, decode
from onnx_conformance.spec.messages import external_message, forms, tensor_message
from onnx_conformance.spec.placed import Placed, placements
from onnx_conformance.spec.schema import SCHEMA
from onnx_conformance.spec.sparse import Sparse, scatter
from onnx_conformance.spec.types import FLOAT, INT64, TYPES
from onnx_conformance.spec.values import from_values
from onnx_conformance.spec.walker import TENSOR_KINDS, fields_toward_tensors, walk
from onnx_conformance.strategies import models


def leads_to_tensor(descriptor, seen=()):
    if descriptor is None or descriptor in seen:
        return False
    inner = (leads_to_tensor(f.message_type, (*seen, descriptor)) for f in descriptor.fields)
    return descriptor.name in TENSOR_KINDS or any(inner)


def onnx_fields(descriptor, found):
    for field in descriptor.fields if descriptor.name not in TENSOR_KINDS else ():
        key = descriptor.name, field.name
        if key not in found and leads_to_tensor(field.message_type):
            found[key] = field.number, field.is_repeated, field.message_type.name
            onnx_fields(field.message_type, found)
    return found


def test_the_walker_follows_every_field_in_which_onnx_can_have_a_tensor():
    theirs = onnx_fields(onnx.ModelProto.DESCRIPTOR, {})
    ours = {
        (kind, field.name): (field.number, field.repeated, field.kind)
        for kind in {kind for kind, _ in theirs} & set(SCHEMA)
        for field in fields_toward_tensors(kind)
    }
    assert ours == theirs


def test_the_builder_uses_every_such_field():
    files = build(Placed(six_elements(FLOAT), each) for each in placements(FLOAT))
    paths = [stored.path for stored in walk(wire.read("ModelProto", files["model.onnx"]))]
    used = {step for path in paths for step in path}
    assert {name for _, name in onnx_fields(onnx.ModelProto.DESCRIPTOR, {})} <= used


def decoded(files):
    found = {}
    for stored in walk(wire.read("ModelProto", files["model.onnx"])):
        value = decode(stored.message, files)
        name = (stored.own_name or stored.outputs[0])[: len("kept_") + 12]
        found[name] = value.dense() if isinstance(value, Sparse) else value
    return found


@seed(0)
@settings(max_examples=150, deadline=None, database=None)
@given(models())
def test_what_is_built_is_found_again_once_protobuf_has_rewritten_it(model):
    rewritten = onnx.ModelProto.FromString(model.files["model.onnx"]).SerializeToString()
    assert len(rewritten) == len(model.files["model.onnx"]) or b"value_floats" in rewritten
    assert model.tensors.items() <= decoded(model.files).items()
    assert set(model.tensors) <= set(decoded(model.files | {"model.onnx": rewritten}))


@pytest.mark.parametrize("type", TYPES.values(), ids=str)
def test_every_placement_passes_onnxs_full_check(type, tmp_path):
    """But for external indices, of which the checker says that it cannot check them."""
    checkable = [each for each in placements(type) if "external-indices" not in each.storage]
    files = build(Placed(six_elements(type), each) for each in checkable)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)


@pytest.mark.parametrize("type", TYPES.values(), ids=str)
def test_every_malformed_tensor_is_refused(type):
    bad = [malformed.wrong_field(type)]
    for form in forms(type):
        bad += malformed.too_short(type, form) + malformed.invalid_type(type, form)
        bad += malformed.with_every_element(type, form)
    cases = [(each.message, {}) for each in bad]
    if "raw" in forms(type):
        cases += [(each.message, each.files) for each in malformed.short_files(type)]
    for message, files in cases:
        with pytest.raises(MalformedTensor):
            decode(message, files)


@pytest.mark.parametrize(
    ("indices", "cause"),
    [
        ([1, 4, 7, 10, 13, 30], "do not lie within"),
        ([-1, 4, 7, 10, 13, 16], "do not lie within"),
        ([1, 4, 4, 10, 13, 16], "do not ascend"),
        ([1, 4], "for 6 values"),
        (np.array([[0, 1], [0, 2], [0, 3], [0, 4], [0, 5], [0, 10]]), "do not lie within"),
    ],
)
def test_bad_sparse_indices_are_refused(indices, cause):
    message = scatter(six_elements(FLOAT)).message()
    with pytest.raises(MalformedTensor, match=cause):
        decode(message | {"indices": tensor_message(from_values(INT64, indices))}, {})


@pytest.mark.parametrize("offset", ["-1", "x", "", "9" * 5000])
def test_an_offset_is_a_count_of_bytes(offset):
    message = external_message(six_elements(FLOAT), "w", location="w.bin", offset=offset)
    with pytest.raises(MalformedTensor, match="no count of bytes"):
        decode(message, {"w.bin": bytes(64)})


def test_the_strategy_keeps_to_the_places_and_storage_that_are_named(tmp_path):
    drawn = find(models(types="INT16", places="function", storage="external"), lambda _: True)
    [function] = onnx.load(drawn.write(tmp_path)).functions
    assert function.node[0].attribute[0].t.raw_data == b"\1\0"
    nested = find(models(types="INT16", places="nested+call+then+local"), lambda _: True)
    [function] = onnx.load(nested.write(tmp_path)).functions
    assert function.node[-1].op_type == "If"
    with pytest.raises(InvalidArgument, match="'graph' is unknown"):
        models(places="graph")
    with pytest.raises(InvalidArgument, match="no tensor has both"):
        models(places="training", storage="value_ints")


def test_golden_models_are_written_with_what_they_hold(tmp_path):
    assert cli("vectors", "models", tmp_path / "out").returncode == 0
    folder = tmp_path / "out/INT32/dense"
    records = json.loads((folder / "expected.json").read_text())["tensors"]
    expected = {record["name"]: record["raw_data"] for record in records}
    initializers = onnx.load(folder / "model.onnx").graph.initializer
    raw = {t.name: t.raw_data.hex(" ") for t in initializers if t.raw_data and t.name in expected}
    assert len(raw) == 8
    assert raw.items() <= expected.items()
    again = cli("vectors", "models", tmp_path / "out")
    assert (again.returncode, "is not empty" in again.stderr) == (2, True)
