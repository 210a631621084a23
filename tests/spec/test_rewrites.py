"""The models that invite rewrites, and the nested places, against onnx's checker and evaluator."""

import math

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx.numpy_helper import to_array
from onnx.reference import ReferenceEvaluator

from onnx_conformance.rules.tensors import six_elements
from onnx_conformance.spec import wire
from onnx_conformance.spec.builder import build
from onnx_conformance.spec.computed import SIZES, Computed, computed_of
from onnx_conformance.spec.evaluation import Evaluation, scope_of
from onnx_conformance.spec.messages import tensor_message
from onnx_conformance.spec.nesting import NESTED
from onnx_conformance.spec.operators import tensor_of
from onnx_conformance.spec.placed import Placed, Placement, nested_placements
from onnx_conformance.spec.rewrites import REWRITES
from onnx_conformance.spec.types import FLOAT, STRING, TYPES

IN_OPERATORS = [type for type in TYPES.values() if type.in_operators]
PIECES = [piece for type in IN_OPERATORS for piece in computed_of(type)]


def model_of(*pieces):
    return onnx.ModelProto.FromString(build(pieces)["model.onnx"])


def array_of(tensor):
    message = wire.write("TensorProto", tensor_message(tensor, "typed"))
    return to_array(onnx.TensorProto.FromString(message))


def described(array):
    return array.dtype.name, array.shape, array.tolist()


def evaluated_by_onnx(piece):
    model = model_of(piece)
    if "DequantizeLinear" in piece.operators:  # onnx evaluates it only from opset 19 on
        model.opset_import[0].version = max(piece.opset, 19)
    inputs = {name: array_of(tensor) for name, tensor in piece.inputs.items()}
    return ReferenceEvaluator(model).run([piece.name], inputs)[0]


def complaint_about(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def saved(pieces, folder):
    for name, content in build(pieces).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / "model.onnx"


@pytest.mark.parametrize("type", IN_OPERATORS, ids=str)
def test_every_rewrite_passes_onnxs_full_check(type):
    complaints = {piece.variant: complaint_about(model_of(piece)) for piece in computed_of(type)}
    assert complaints
    assert {variant: text for variant, text in complaints.items() if text} == {}


@pytest.mark.parametrize("type", IN_OPERATORS, ids=str)
def test_onnxs_evaluator_gives_the_expected_result(type):
    for piece in computed_of(type):
        theirs = evaluated_by_onnx(piece)
        assert described(theirs) == described(array_of(piece.expected)), piece.variant


@given(st.data())
def test_rewrites_that_share_a_model_keep_their_results(data):
    first = data.draw(st.sampled_from(PIECES))
    family = [piece for piece in computed_of(first.type) if piece.family == first.family]
    pieces = [first, *data.draw(st.lists(st.sampled_from(family), max_size=5))]
    assert complaint_about(model_of(*pieces)) is None
    main = wire.read("ModelProto", build(pieces)["model.onnx"])["graph"]
    for piece in pieces:
        value = Evaluation({}, piece.inputs).value(piece.name, scope_of(main))
        assert tensor_of(value) == piece.expected


def test_every_rewrite_is_used_and_no_two_pieces_have_one_name():
    assert {piece.rewrite for piece in PIECES} == set(REWRITES)
    assert len({piece.name for piece in PIECES}) == len(PIECES)


def test_every_result_of_several_bytes_to_an_element_would_show_a_swap():
    wide = [piece for piece in PIECES if piece.expected.type.width > 1]
    words = {piece.name: piece.expected.words for piece in wide}
    assert words
    assert [name for name, each in words.items() if np.array_equal(each, each.byteswap())] == []


@pytest.mark.parametrize("type", [t for t in IN_OPERATORS if t is not STRING], ids=str)
def test_sizes_fall_on_both_sides_of_127_bytes_and_of_1_kib(type):
    def largest(piece):
        """In bytes, of the tensors of the type that it stores or folds to."""
        main = wire.read("ModelProto", build([piece])["model.onnx"])["graph"]
        evaluation, scope = Evaluation({}, piece.inputs), scope_of(main)
        evaluation.value(piece.name, scope)
        tensors = list(evaluation.tensors.values())
        if not piece.inputs:
            tensors += [tensor_of(evaluation.value(name, scope)) for name in scope]
        elements = max(each.size for each in tensors if each.type is type)
        return math.ceil(elements * type.bits * type.lanes / 8)

    for name, rewrite in REWRITES.items():
        if rewrite.has_sizes and rewrite.takes(type):
            small, medium, large = (largest(Computed(name, type, size)) for size in SIZES)
            assert small <= 127 < medium < 1024 < large, name


@pytest.mark.parametrize("type", IN_OPERATORS, ids=str)
def test_every_nested_place_passes_onnxs_full_check(type):
    pieces = [Placed(six_elements(type), Placement(place, "typed")) for place in NESTED]
    assert complaint_about(model_of(*pieces)) is None


def test_every_nested_place_gives_its_tensor():
    for place in NESTED:
        piece = Placed(six_elements(FLOAT), Placement(place, "raw"))
        model = model_of(piece)
        assert complaint_about(model) is None, place
        [result] = ReferenceEvaluator(model).run([piece.name], {})
        assert described(result) == described(array_of(piece.tensor)), place


@given(st.data())
def test_nested_places_pass_the_full_check_with_any_storage(tmp_path_factory, data):
    type = data.draw(st.sampled_from(IN_OPERATORS))
    chosen = data.draw(st.lists(st.sampled_from(nested_placements(type)), min_size=1, max_size=4))
    pieces = [Placed(six_elements(type), each) for each in chosen]
    assert complaint_about(saved(pieces, tmp_path_factory.mktemp("nested"))) is None


@pytest.mark.parametrize(
    ("storage", "keys"),
    [
        ("external+alone", set()),
        ("external+no-offset", {"length"}),
        ("external+no-length", {"offset"}),
        ("external+checksum", {"checksum"}),
    ],
)
def test_onnx_reads_external_data_with_only_some_keys(storage, keys, tmp_path):
    piece = Placed(six_elements(FLOAT), Placement("nested+then+outer", storage))
    [stored] = model_of(piece).graph.initializer
    assert {entry.key for entry in stored.external_data} == {"location", *keys}
    [loaded] = onnx.load(saved([piece], tmp_path)).graph.initializer
    assert described(to_array(loaded)) == described(array_of(piece.tensor))
