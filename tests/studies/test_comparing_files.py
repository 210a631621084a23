"""What `compare` makes of the files that two sides have written."""

import io
import json
import warnings

import ml_dtypes
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from onnx_conformance.comparing.attempts import Attempt
from onnx_conformance.comparing.outputs import Outputs
from onnx_conformance.reports.model import Report
from onnx_conformance.reports.studies import Study
from onnx_conformance.tensor_files.tolerance import usual_tolerance

RANDOM = np.random.default_rng(0)
WEIGHT = RANDOM.normal(size=64).astype("f4")


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    """Each side is its files by name. By default the control writes the same again."""

    def attempt(target, files, status=0):
        out = tmp_path_factory.mktemp("out")
        for name, content in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(content)
        return Attempt(target, status, "", out, [])

    def compare(control, target, again=None, status=0, ignore=()):
        second = attempt("native", control if again is None else again, status)
        outputs = Outputs(attempt("native", control), lambda: second, usual_tolerance, ignore)
        return outputs.compare_with(attempt("s390x", target))

    return compare


def reasons(results):
    return {each.subject: each.reason for each in results.observations}


def model(*tensors, nodes=(), outputs=(), name="g", **graph):
    return helper.make_model(helper.make_graph(nodes, name, [], outputs, tensors, **graph))


def raw(array, name="w"):
    return numpy_helper.from_array(array, name)


def typed(array, name="w"):
    code = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor(name, code, array.shape, array.ravel())


def serialised(message, format="protobuf"):
    with warnings.catch_warnings(action="ignore"):
        return onnx.serialization.registry.get(format).serialize_proto(message)


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def safetensors(array, **metadata):
    name = {"f": "F", "i": "I", "u": "U", "V": "BF"}[array.dtype.kind] + str(8 * array.itemsize)
    entry = {"dtype": name, "shape": array.shape, "data_offsets": [0, array.nbytes]}
    header = json.dumps({"w": entry, "__metadata__": metadata}).encode()
    return len(header).to_bytes(8, "little") + header + array.tobytes()


def external(array, before=b"", **keys):
    tensor = raw(array)
    data = tensor.raw_data
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": "w.data", "offset": len(before), **keys}.items():
        tensor.external_data.add(key=key, value=str(value))
    return {"m.onnx": serialised(model(tensor)), "w.data": before + data}


def in_subgraph(array):
    branch = helper.make_graph([], "b", [], [], [raw(array)])
    return model(nodes=[helper.make_node("If", ["c"], ["y"], then_branch=branch)])


def sparse(array):
    indices = raw(np.arange(array.size) * 2, "i")
    tensor = helper.make_sparse_tensor(raw(array.ravel()), indices, [2 * array.size])
    return model(sparse_initializer=[tensor])


FORMATS = {
    "raw": lambda a: {"m.onnx": serialised(model(raw(a)))},
    "typed": lambda a: {"m.onnx": serialised(model(typed(a)))},
    "external": external,
    "subgraph": lambda a: {"m.onnx": serialised(in_subgraph(a))},
    "sparse": lambda a: {"m.onnx": serialised(sparse(a))},
    "another suffix": lambda a: {"m.model": serialised(model(raw(a)))},
    "tensor": lambda a: {"w.pb": serialised(raw(a))},
    "sequence": lambda a: {"w.pb": numpy_helper.from_list([a]).SerializeToString()},
    "json": lambda a: {"m.json": serialised(model(raw(a)), "json")},
    "json tensor": lambda a: {"w.json": serialised(raw(a), "json")},
    "textproto": lambda a: {"m.textproto": serialised(model(typed(a)), "textproto")},
    "onnxtxt": lambda a: {"m.onnxtxt": serialised(model(typed(a)), "onnxtxt")},
    "npy": lambda a: {"w.npy": saved(np.save, a)},
    "two in one npy": lambda a: {"w.npy": saved(np.save, WEIGHT) + saved(np.save, a)},
    "npz": lambda a: {"w.npz": saved(np.savez_compressed, x=WEIGHT, w=a)},
    "safetensors": lambda a: {"w.safetensors": safetensors(a)},
}
DTYPES = ["f2", "f4", "f8", "i1", "i4", "i8", "u1", "u2", ml_dtypes.bfloat16]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(st.sampled_from(DTYPES), st.sampled_from([1, 3, 70, 3000]), st.integers(0, 2**32))
def test_one_changed_element_is_never_exit_0(compare, format, dtype, size, seed):
    random = np.random.default_rng(seed)
    array = (random.uniform(1, 100, size) * random.choice([-1, 1], size)).astype(int).astype(dtype)
    if array.dtype.kind not in "iu":
        array = (array * random.uniform(0.5, 1, size)).astype(dtype)
    changed, index = array.copy(), random.integers(size)
    value = changed[index]
    changed[index] = value ^ 1 if array.dtype.kind in "iu" else value * random.choice([0, -1, 1.03])
    results = compare(FORMATS[format](array), FORMATS[format](changed))
    study = Study("compare", "", "", results.observations, same=results.same)
    assert Report([], [], [], studies=[study]).exit_code == 1


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_read(compare, format):
    rounded = (WEIGHT * (1 + 1e-5)).astype("f4")
    assert [*reasons(compare(FORMATS[format](WEIGHT), FORMATS[format](rounded))).values()] == [
        "within-tolerance"
    ]
    if format not in ("typed", "textproto", "onnxtxt"):  # in which a swap can make other NaNs
        [swapped] = compare(
            FORMATS[format](WEIGHT), FORMATS[format](WEIGHT.byteswap())
        ).observations
        assert (swapped.reason, swapped.pattern) == ("output-differs", "byte-swap")


def test_a_difference_in_a_late_block_is_placed_and_counted(compare):
    array = RANDOM.normal(size=(500, 1000)).astype("f4")
    changed = np.nextafter(array, 9)
    changed[499, 7] += 1
    [found] = compare(FORMATS["typed"](array), FORMATS["raw"](changed)).observations
    assert "first at element [499, 7]; 1 of 500,000 elements differ" in found.detail
    assert "the largest error is 1 absolute" in found.detail


RECORDS = np.array([(1, 2.5, "é", "2027-01-04")], "<i4,<f8,<U2,<M8[D]")


@pytest.mark.parametrize(
    ("control", "target"),
    [
        (FORMATS["raw"](WEIGHT), FORMATS["typed"](WEIGHT)),
        (FORMATS["raw"](WEIGHT), external(WEIGHT)),
        (external(WEIGHT), external(WEIGHT, bytes(4096))),
        (FORMATS["npy"](WEIGHT), FORMATS["npy"](WEIGHT.astype(">f4"))),
        (FORMATS["npz"](WEIGHT), FORMATS["npz"](WEIGHT.astype(">f4"))),
        (FORMATS["npy"](RECORDS), FORMATS["npy"](RECORDS.astype(RECORDS.dtype.newbyteorder(">")))),
        tuple(FORMATS["npy"](np.array(WEIGHT.reshape(4, 16), order=order)) for order in "CF"),
        tuple(FORMATS["npy"](np.zeros((0, 3), dtype)) for dtype in ("<f4", ">f4")),
        tuple(
            {"m.onnx": serialised(model(*(raw(WEIGHT, name) for name in names)))}
            for names in ("ab", "ba")
        ),
        (
            FORMATS["textproto"](WEIGHT),
            {
                name: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n")
                for name, text in FORMATS["textproto"](WEIGHT).items()
            },
        ),
    ],
)
def test_equal_content_is_the_same_however_it_is_stored(compare, control, target):
    results = compare(control, target)
    assert (bool(results.same), results.observations) == (True, [])


def whole_model():
    nodes = [
        helper.make_node("Elu", ["w"], ["a"], alpha=0.5, blob=WEIGHT.tobytes(), axes=[1, 2]),
        helper.make_node("Neg", ["w"], ["b"]),
    ]
    a, b = (helper.make_tensor_value_info(name, 1, [64, "n", None]) for name in "ab")
    whole = model(raw(WEIGHT), nodes=nodes, outputs=[a], value_info=[b])
    helper.set_model_props(whole, {"labels": "cat,dog"})
    return whole


def dims(value):
    return value.type.tensor_type.shape.dim


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: setattr(m.graph.node[1], "op_type", "Abs"), "op_type: 'Abs', where the"),
        (lambda m: m.graph.node[1].input.append("a"), "Neg b].input"),
        (lambda m: m.graph.node.pop(), "Neg b]: it is missing"),
        (lambda m: m.graph.node.reverse(), "the nodes are in another order"),
        (lambda m: m.graph.initializer.append(raw(WEIGHT, "v")), "the control lacks 'v'"),
        (lambda m: setattr(m.graph.initializer[0], "name", "v"), "name: 'v'"),
        (lambda m: m.graph.initializer[0].dims.append(1), "the shape is wrong"),
        (lambda m: setattr(dims(m.graph.output[0])[0], "dim_value", 2**30), "1073741824"),
        (lambda m: setattr(dims(m.graph.value_info[0])[1], "dim_param", "m"), "dim_param"),
        (lambda m: setattr(dims(m.graph.value_info[0])[2], "dim_value", 0), "dim_value: 0"),
        (lambda m: m.graph.output[0].type.tensor_type.ClearField("shape"), "shape: it is missing"),
        (lambda m: setattr(m.graph.node[0].attribute[0], "f", -0.5), "the values differ"),
        (lambda m: m.graph.node[0].attribute[1].ints.reverse(), "2 of 2 elements differ"),
        (
            lambda m: setattr(m.graph.node[0].attribute[2], "s", WEIGHT.byteswap().tobytes()),
            "a swap of 4-byte elements explains",
        ),
        (lambda m: setattr(m.opset_import[0], "version", 7), "version: 7"),
        (lambda m: setattr(m.metadata_props[0], "value", "dog,cat"), "'dog,cat'"),
        (lambda m: m.configuration.add(name="devices"), "unknown fields"),
        (lambda m: setattr(m.graph.initializer[0], "raw_data", b"cut"), "has 3 bytes"),
    ],
)
def test_any_part_of_a_model_counts(compare, change, said):
    changed = whole_model()
    change(changed)
    results = compare({"m.onnx": serialised(whole_model())}, {"m.onnx": serialised(changed)})
    [found] = results.observations
    assert (found.reason, said in found.detail) == ("output-differs", True), found.detail


def listing(value):
    text = f"g () => (float y) {{ y = my.Op <list = [float[1] {{{value}}}]> () }}"
    return {"m.onnxtxt": f'<ir_version: 8, opset_import: ["" : 17]>\n{text}'.encode()}


def malformed(content):
    return {"m.onnx": serialised(model(TensorProto(data_type=1, dims=[9], raw_data=content)))}


BFLOAT16 = WEIGHT.astype(ml_dtypes.bfloat16)
HEADER = b"odd header!"


@pytest.mark.parametrize(
    ("control", "target", "said"),
    [
        ({"a.bin": b"abcdef"}, {"a.bin": b"abcdeg"}, "first at offset 5"),
        ({"a.bin": b"abc"}, {"a.bin": b"abcd"}, "there are 4, where the control has 3"),
        ({"a.bin": b"\x10" * 90}, {"a.bin": b"\x10\x11" + b"\x10" * 88}, "offset 1"),
        (
            {"a.bin": HEADER + WEIGHT.tobytes() + b"end"},
            {"a.bin": HEADER + WEIGHT.byteswap().tobytes() + b"end"},
            "offset 11; a swap of 4-byte elements",
        ),
        (FORMATS["npy"](BFLOAT16), FORMATS["npy"](BFLOAT16.byteswap()), "swap of 2-byte elements"),
        (FORMATS["raw"](WEIGHT), {"m.onnx": serialised(model(raw(WEIGHT)))[:99]}, "is truncated"),
        (FORMATS["npz"](WEIGHT), {"w.npz": b"PK"}, "cannot be read as .npz"),
        (external(WEIGHT, b"one"), external(WEIGHT, b"two"), "the bytes differ"),
        (external(WEIGHT), external(WEIGHT, checksum="0" * 40), "does not match"),
        (external(WEIGHT), {"m.onnx": external(WEIGHT)["m.onnx"]}, "data file is missing"),
        (malformed(b"one"), malformed(b"two"), "has 3 bytes"),
        (listing(1), listing(2), "first at offset"),
        (
            {"w.safetensors": safetensors(WEIGHT)},
            {"w.safetensors": safetensors(WEIGHT, a="b")},
            "'a'",
        ),
        (
            FORMATS["safetensors"](WEIGHT),
            {"w.safetensors": safetensors(WEIGHT) + b"x"},
            "lists 256",
        ),
        ({"a.txt": b""}, {}, "it is missing"),
        ({}, {"deep/a.txt": b""}, "the control did not write it"),
        ({"a.txt": b"x"}, {"b.txt": b"x"}, "the name is 'b.txt'"),
    ],
)
def test_what_cannot_be_shown_equal_is_different(compare, control, target, said):
    found = compare(control, target).observations[0]
    assert (found.reason, said in found.detail) == ("output-differs", True), found.detail


def noise():
    return RANDOM.normal(size=64).astype("f4")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda a: a, "varies"),
        (lambda a: a * 0, "output-differs"),
        (lambda a: np.append(a[1:], np.float32("nan")), "output-differs"),
        (lambda a: a[:3], "output-differs"),
        (lambda a: a.view("i4"), "output-differs"),
        (lambda a: np.nan_to_num(a.byteswap()), "output-differs"),
    ],
)
def test_random_output_has_a_type_a_shape_and_finite_values(compare, spoil, reason):
    control, target, again = map(FORMATS["npy"], (noise(), spoil(noise()), noise()))
    results = compare(control, target, again)
    assert (reasons(results), results.same) == ({"w.npy: the array": reason}, [])


def test_a_random_name_in_a_model_excuses_nothing_else(compare):
    def exported(name, op_type="Add", weight=WEIGHT):
        node = helper.make_node(op_type, [name, name], ["y"])
        return {"m.onnx": serialised(model(raw(weight, name), nodes=[node], name=name))}

    def against_a(target):
        return reasons(compare(exported("a"), target, again=exported("b")))

    assert against_a(exported("c")) == {"m.onnx: the graph": "varies"}
    assert against_a(exported("c", "Sub")) == {"m.onnx: the graph": "output-differs"}
    assert against_a(exported("c", weight=-WEIGHT))["m.onnx: a"] == "output-differs"


def test_a_second_run_that_fails_excuses_nothing(compare):
    assert reasons(compare({"a": b"1"}, {}, again={})) == {"a": "varies"}
    assert reasons(compare({"a": b"1"}, {}, again={}, status=1)) == {"a": "output-differs"}


def test_an_ignored_file_is_not_checked(compare):
    control, target = ({"logs/a": text, "b/c.log": text, "d": text} for text in (b"1", b"2"))
    assert reasons(compare(control, target, ignore=["logs/", "*.log"])) == {
        "logs/a": "ignored",
        "b/c.log": "ignored",
        "d": "output-differs",
    }
