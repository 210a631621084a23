import doctest
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.errors import InvalidArgument

from onnx_conformance import strategies
from onnx_conformance.arrays.layouts import layouts_of
from onnx_conformance.runner.generate import draw
from onnx_conformance.spec.types import STRING, TYPES
from onnx_conformance.spec.values import specials
from onnx_conformance.strategies import (
    Tensor,
    arrays,
    element_types,
    shapes,
    tensor_protos,
    tensors,
)
from onnx_conformance.worker.bridge import Bridge

each_type = pytest.mark.parametrize("type", TYPES.values(), ids=str)
# How each layout shows in the array itself.
SIGNS = {
    "c": lambda a: a.flags.c_contiguous and a.flags.writeable and a.size > 1,
    "fortran": lambda a: a.flags.f_contiguous and not a.flags.c_contiguous,
    "transposed": lambda a: a.size and not a.flags.forc and min(a.strides) == a.itemsize,
    "sliced": lambda a: a.size > 1 and min(a.strides) > a.itemsize,
    "reversed": lambda a: a.size > 1 and min(a.strides) < 0,
    "broadcast": lambda a: a.size and a.ndim and len(a) > 1 and a.strides[0] == 0,
    "read-only": lambda a: not a.flags.writeable and a.flags.c_contiguous and a.size > 1,
    "unaligned": lambda a: not a.flags.aligned,
    "swapped": lambda a: not a.dtype.isnative,
    "high-bits": lambda a: (np.ravel(a).view("u1") > 15).any(),
    "unicode": lambda a: a.dtype.kind == "U",
    "bytes": lambda a: a.size and isinstance(a.flat[0], bytes),
}


def drawn(strategy, count=400):
    found = []

    @settings(max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(value):
        found.append(value)

    collect()
    return found


@each_type
def test_arrays_reach_every_layout(type):
    found = drawn(arrays(types=type))
    assert [name for name in layouts_of(type) if not any(map(SIGNS[name], found))] == []
    assert {array.ndim for array in found} == set(range(5))
    assert any(array.size == 0 for array in found)


@each_type
def test_no_layout_changes_the_elements(type):
    bridge = Bridge(TYPES, {})
    for sample in draw(type, 0, 100):
        tensor = sample.array.tensor
        described = {"type": type.name, "shape": list(tensor.shape), "bits": tensor.bits}
        back = bridge.describe(bridge.build(described | {"layout": sample.array.layout}))
        assert back | ({"bits": tuple(back["bits"])} if type is STRING else {}) == described


@pytest.mark.parametrize("type", [type for type in TYPES.values() if type is not STRING], ids=str)
def test_tensors_reach_every_special_value_and_stay_valid(type):
    seen = {pattern for tensor in drawn(tensors(types=type), 100) for pattern in tensor.patterns}
    assert {pattern for group in specials(type).values() for pattern in group} <= seen
    assert len(seen) >= min(type.mask + 1, 200)
    assert max(seen) <= type.mask


def test_every_type_and_form_is_drawn_as_a_valid_message():
    found = drawn(tensor_protos(), 1500)
    for message in found:
        onnx.checker.check_tensor(message)
    assert (
        len({(message.data_type, message.HasField("raw_data")) for message in found}) == 2 * 28 - 1
    )


def test_a_failure_shrinks_to_something_readable():
    small = find(tensors(types="INT32"), lambda tensor: tensor.size > 2)
    assert small == Tensor.of("INT32", (3,), [1, 2, 3])
    assert eval(repr(small)) == small


@given(tensors(shape=shapes(min_dims=2, max_dims=3, min_side=2, max_side=9)), tensors(shape=(0, 3)))
def test_shapes_keep_their_bounds(varied, fixed):
    assert len(varied.shape) in (2, 3)
    assert all(2 <= side <= 9 for side in varied.shape)
    assert fixed.shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: element_types("FLOAT32"), "choose from FLOAT"),
        (lambda: tensors(types=[]), "leave it out"),
        (lambda: tensors(shape=3), r"like \(2, 3\)"),
        (lambda: tensors(shape=(2**20, 2**20)), "is past"),
        (lambda: shapes(min_dims=5), "min_dims <= max_dims"),
        (lambda: shapes(max_dims=30), "lower max_dims"),
        (lambda: arrays(layouts="f"), "choose from c, fortran"),
        (lambda: arrays(types="INT8", layouts="swapped"), "suits none"),
        (lambda: tensor_protos(types="STRING", forms="raw"), "suits none"),
    ],
)
def test_arguments_are_checked_at_once(call, advice):
    with pytest.raises(InvalidArgument, match=advice):
        call()


@pytest.mark.parametrize("module", [strategies.bits, strategies.objects])
def test_the_examples_in_docstrings(module):
    result = doctest.testmod(module, extraglobs={"find": find})
    assert (result.failed, bool(result.attempted)) == (0, True)


def test_importing_changes_nothing_globally():
    code = """
import hypothesis.strategies, numpy, random, warnings
def state():
    defaults = repr(hypothesis.settings.default)
    return defaults, numpy.geterr(), random.getstate(), list(warnings.filters)
before = state()
import onnx_conformance.strategies
print(state() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True"
