"""What `inspect` finds in the elements of a tensor, and what it leaves in doubt."""

import sys

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inspected import inspect, observations, reasons, save, save_model
from onnx import TensorProto, helper, numpy_helper
from running import call

from onnx_conformance.spec import wire
from onnx_conformance.spec.messages import forms, tensor_message
from onnx_conformance.spec.types import TYPES
from onnx_conformance.strategies import tensors
from onnx_conformance.tensor_files.byte_order import Order, weigh
from onnx_conformance.tensor_files.data_files import DataFiles
from onnx_conformance.tensor_files.parsing import InPlaceReader
from onnx_conformance.tensor_files.tensors import FileTensor

RANDOM = np.random.default_rng(0)
WEIGHT = RANDOM.normal(0, 0.05, 20_000).astype("f4")


@pytest.fixture(scope="module")
def reason_for(tmp_path_factory):
    def reason_for(array, nodes=()):
        path = tmp_path_factory.mktemp("model") / "m.onnx"
        return reasons(inspect(save(path, weights={"w": array}, nodes=nodes))).get("w")

    return reason_for


def spliced(array, start, part):
    return np.concatenate(
        [array[:start], np.asarray(part, array.dtype), array[start + len(part) :]]
    )


@given(tensors(), st.sampled_from([12, 24, 3 * 2**16]))
def test_blocks_give_every_element_in_either_form(tensor, size):
    for form in forms(tensor.type):
        data = memoryview(wire.write("TensorProto", tensor_message(tensor, form)))
        stored = FileTensor(InPlaceReader().read("TensorProto", data), DataFiles())
        assert [word for block in stored.blocks(size) for word in block.tolist()] == tensor.patterns


@given(
    st.sampled_from(["FLOAT", "DOUBLE"]),
    st.integers(16, 5000),
    st.floats(1e-4, 100),
    st.integers(0, 2**32),
)
def test_weights_are_told_from_swapped_weights(name, size, scale, number):
    type = TYPES[name]
    weights = np.random.default_rng(number).normal(0, scale, size).astype(type.dtype)
    assert weigh(type, weights.view(f"u{type.width}")) == Order.LITTLE
    assert weigh(type, weights.view(f"u{type.width}").byteswap()) == Order.SWAPPED


@pytest.mark.parametrize("name", ["INT16", "UINT32", "INT64", "FLOAT", "FLOAT16"])
def test_random_bits_are_seldom_called_swapped(name):
    type, random = TYPES[name], np.random.default_rng(1)
    sizes = [1, 3, 16, 100, 5000] * 100
    blocks = (np.frombuffer(random.bytes(size * type.width), f"u{type.width}") for size in sizes)
    orders = [weigh(type, block) for block in blocks]
    assert orders.count(Order.SWAPPED) < len(orders) / 100


@given(
    st.sampled_from(["f2", "f4", "f8", ml_dtypes.bfloat16]),
    st.integers(0, 400_000 - 256),
    st.integers(256, 300_000),
)
def test_a_swapped_stretch_is_found_anywhere(reason_for, dtype, start, length):
    array = np.tile(WEIGHT, 20).astype(dtype)
    assert reason_for(spliced(array, start, array[start : start + length].byteswap())) == "swapped"


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_swapped_values_in_a_typed_field_are_found(dtype, tmp_path):
    array = WEIGHT.astype(dtype)
    array = spliced(array, 15_000, np.nan_to_num(array[15_000:].byteswap()))
    tensor = helper.make_tensor("w", helper.np_dtype_to_tensor_dtype(array.dtype), [20_000], array)
    assert reasons(inspect(save_model(tmp_path / "m.onnx", [tensor]))) == {"w": "swapped"}


def test_swapped_values_in_an_attribute_are_found(tmp_path):
    node = helper.make_node("Scaler", [], ["y"], scale=WEIGHT[:30].byteswap().tolist())
    done = inspect(save_model(tmp_path / "m.onnx", [], [node]))
    assert reasons(done) == {"scale of Scaler y": "swapped"}


def foreign(dtype, count):
    return np.frombuffer(RANDOM.bytes(count * np.dtype(dtype).itemsize), dtype)


MASK = np.triu(np.full((64, 64), -np.inf, "f4"), 1)
VALUES = {
    "foreign bytes": (spliced(WEIGHT, 9000, foreign("f4", 100)), "implausible"),
    "foreign halves": (spliced(WEIGHT.astype("f2"), 9000, foreign("f2", 500)), "implausible"),
    "one NaN": (spliced(WEIGHT, 19_999, [np.nan]), "implausible"),
    "all NaN": (WEIGHT * np.nan, "implausible"),
    "a float8 NaN": (spliced(WEIGHT, 7, [np.nan]).astype(ml_dtypes.float8_e4m3fnuz), "implausible"),
    "one huge value": (spliced(WEIGHT, 7, [1e35]), "implausible"),
    "one infinity": (spliced(WEIGHT, 7, [np.inf]), "implausible"),
    "a mask": (MASK, None),
    "a limit": (np.array(np.finfo("f4").min), None),
    "a bias with a mask": (MASK + WEIGHT[:64], "extreme"),
    "the edges of bins": (np.array([-np.inf, 0.5, 1.25, 2, np.inf], "f4"), "extreme"),
    "powers of ten": (np.logspace(0, 38, 2000).astype("f4"), "extreme"),
    "dead channels": (spliced(WEIGHT, 900, WEIGHT[:5000] * np.logspace(-12, -40, 5000)), None),
    "a swapped one": (np.ones(3, "f4").byteswap(), "swapped"),
    "a swapped mask": (MASK.byteswap(), "swapped"),
    "a swapped shape": (np.array([1, 128, 384]).byteswap(), "swapped"),
    "a power of two": (np.array(2**53), "leans-swapped"),
    "a fixed-point table": (np.arange(256, dtype="i4") << 16, "leans-swapped"),
}


@pytest.mark.parametrize("name", VALUES)
def test_values_that_no_weight_has_and_those_that_may_be_meant(reason_for, name):
    array, reason = VALUES[name]
    assert reason_for(array) == reason


def test_the_graph_tells_what_values_alone_do_not(reason_for):
    looks_for_nans = helper.make_node("IsNaN", ["w"], ["y"])
    assert reason_for(VALUES["one NaN"][0], [looks_for_nans]) == "extreme"
    axes = np.array([1]).byteswap()
    assert reason_for(axes, [helper.make_node("Unsqueeze", ["w", "w"], ["y"])]) == "swapped"
    assert reason_for(axes, [helper.make_node("Mul", ["w", "w"], ["y"])]) == "leans-swapped"


@pytest.mark.parametrize("padding", [0, 300_000], ids=["small", "large"])
@pytest.mark.parametrize(
    ("type", "field", "last", "said"),
    [
        ("BOOL", "raw_data", b"\2", "a BOOL of 2"),
        ("BOOL", "int32_data", [2], "the entry 2, which no BOOL fits"),
        ("FLOAT16", "int32_data", [2**16], "the entry 65536"),
        ("INT8", "int32_data", [128], "the entry 128"),
        ("UINT32", "uint64_data", [2**32], "the entry 4294967296"),
        ("FLOAT6E2M3", "int32_data", [64], "the entry 64"),
        ("FLOAT6E2M3", "raw_data", b"\x41", "padding bits"),
        ("STRING", "string_data", [b"\xff"], "is not UTF-8"),
    ],
)
def test_an_invalid_element_is_malformed(type, field, last, said, padding, tmp_path):
    before = [b"" if type == "STRING" else 0] * padding
    if field == "raw_data":
        before = bytes(padding * TYPES[type].bits // 8)
    tensor = TensorProto(
        name="w", data_type=TYPES[type].code, dims=[padding + 1], **{field: before + last}
    )
    [found] = observations(inspect(save_model(tmp_path / "m.onnx", [tensor]))).values()
    assert (found["reason"], said in found["detail"]) == ("malformed", True), found


MATRIX = WEIGHT.reshape(200, 100)


@pytest.mark.parametrize(
    ("last", "zeros", "expected"),
    [
        (MATRIX, 0, {}),
        (MATRIX, 90_002, {"first": "cut-off", "last": "cut-off"}),
        (MATRIX, 1000, {"last": "cut-off"}),
        (MATRIX, 160_000, {"first": "cut-off", "last": "cut-off"}),
        (MATRIX, 1200, {"last": "ends-in-zeros"}),  # as rows of padding are
        (MATRIX, 80_000, {"last": "ends-in-zeros"}),  # as an adapter's weight is at first
        (WEIGHT[:768], 3072, {}),  # a bias
    ],
)
def test_a_data_file_that_ends_in_zeros(last, zeros, expected, tmp_path):
    path = save(tmp_path / "m.onnx", external=True, weights={"first": MATRIX, "last": last})
    data = (tmp_path / "w.bin").read_bytes()
    (tmp_path / "w.bin").write_bytes(data[: len(data) - zeros] + bytes(zeros))
    assert reasons(inspect(path)) == expected


def test_a_missing_weight_is_found_in_any_scope(tmp_path):
    def add(*inputs):
        return helper.make_node("Add", inputs, ["sum"])

    inner = numpy_helper.from_array(WEIGHT, "inner")
    branch = helper.make_graph([add("w", "inner"), add("", "deep")], "b", [], [], [inner])
    nodes = [helper.make_node("If", ["w"], ["y"], then_branch=branch), add("y", "inner")]
    outputs = [helper.make_empty_tensor_value_info(name) for name in ("y", "gone")]
    path = save_model(
        tmp_path / "m.onnx", [numpy_helper.from_array(WEIGHT, "w")], nodes, outputs=outputs
    )
    assert reasons(inspect(path)) == dict.fromkeys(["deep", "inner", "gone"], "undefined-value")


PEAK = """
import re, sys
from onnx_conformance.cli.main import main
assert main(["inspect", sys.argv[1]]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("field", ["raw_data", "float_data", "int32_data"])
def test_memory_does_not_grow_with_the_file(field, tmp_path):
    def peak(copies):
        type = TYPES["FLOAT16" if field == "int32_data" else "FLOAT"]
        array = np.tile(WEIGHT.astype(type.dtype), copies)
        words = array.view(f"u{type.width}").astype(np.uint64)
        payload = array.tobytes() if field == "raw_data" else words
        tensor = {"dims": [len(array)], "data_type": type.code, field: payload}
        (tmp_path / "m.onnx").write_bytes(
            wire.write("ModelProto", {"graph": {"initializer": [tensor]}})
        )
        return int(call(sys.executable, "-c", PEAK, tmp_path / "m.onnx").stdout.split()[-1]) * 1024

    assert peak(2000) - peak(800) < 16 * 2**20
