"""`inspect`, on files as people have them."""

import json
import os
import re
import subprocess
import zipfile

import numpy as np
import onnx
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper
from running import COMMAND, cli

from onnx_conformance.errors import CannotRun
from onnx_conformance.inspecting.examining import examine
from onnx_conformance.inspecting.repairing import repair
from onnx_conformance.spec import wire
from onnx_conformance.spec.decoding import header_of, raw_bytes
from onnx_conformance.spec.types import TYPES
from onnx_conformance.strategies import models, tensor_protos
from onnx_conformance.tensor_files.byte_order import Order, weigh
from onnx_conformance.tensor_files.kinds import kind_of
from onnx_conformance.tensor_files.opening import open_file

RANDOM = np.random.default_rng(0)
WEIGHTS = {
    "dense": RANDOM.normal(0, 0.05, (40, 30)).astype("<f4"),
    "half": RANDOM.normal(0, 0.05, 200).astype("<f2"),
    "shape": np.array([1, 128, 384], "<i8"),
    "scale": np.array(0.0123, "<f4"),  # one value with a full fraction says nothing
    "bytes": np.arange(20, dtype="i1"),
}


def save(path, swapped=(), external=False, weights=WEIGHTS):
    tensors = [
        numpy_helper.from_array(array.byteswap() if name in swapped else array, name)
        for name, array in weights.items()
    ]
    model = helper.make_model(helper.make_graph([], "g", [], [], tensors), doc_string="kept")
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, save_as_external_data=external, location="w.bin", size_threshold=0)
    return path


def inspect(*arguments):
    return cli("inspect", *map(str, arguments))


def test_a_sound_file_is_not_called_damaged(tmp_path):
    done = inspect(save(tmp_path / "m.onnx"))
    assert done.returncode == 0
    assert "is likely sound (5 tensors, 3 likely little-endian, 1 undecided)" in done.verdict
    assert "suits much better scale" in done.output


@pytest.mark.parametrize("external", [False, True])
def test_a_file_that_is_swapped_throughout_is_repaired_exactly(external, tmp_path):
    good = save(tmp_path / "good/m.onnx", external=external)
    bad = save(tmp_path / "bad/m.onnx", WEIGHTS, external)
    before = {path: path.read_bytes() for path in bad.parent.iterdir()}
    (tmp_path / "out").mkdir()
    done = inspect(bad, "--repair", tmp_path / "out/m.onnx")
    assert (done.returncode, "likely damaged, throughout" in done.verdict) == (1, True)
    assert "1 undecided, and swapped back" in done.output
    assert before == {path: path.read_bytes() for path in bad.parent.iterdir()}
    repaired = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert repaired == {path.name: path.read_bytes() for path in good.parent.iterdir()}


def test_in_a_mixed_file_what_is_undecided_is_left(tmp_path):
    done = inspect(save(tmp_path / "m.onnx", ["half"]), "--repair", tmp_path / "out.onnx")
    assert "likely damaged, in part" in done.verdict
    assert "1 undecided, and left as they are scale" in done.output
    assert (tmp_path / "out.onnx").read_bytes() == save(tmp_path / "good.onnx").read_bytes()


def save_sparse(path, swapped=(), per_axis=False):
    flat = np.arange(200, dtype="<i8") * 3 + 1
    parts = {
        "values": WEIGHTS["half"],
        "indices": np.stack(np.divmod(flat, 30), axis=1) if per_axis else flat,
    }
    values, indices = (
        numpy_helper.from_array(array.byteswap() if part in swapped else array, "s")
        for part, array in parts.items()
    )
    sparse = helper.make_sparse_tensor(values, indices, [40, 30])
    onnx.save(helper.make_model(helper.make_graph([], "g", [], [], [], "", [], [sparse])), path)
    return path


@pytest.mark.parametrize("swapped", [["values"], ["indices"], ["values", "indices"]])
@pytest.mark.parametrize("good_copy", ["none", "flat", "per-axis"])
def test_a_sparse_tensor_is_repaired_in_either_part(swapped, good_copy, tmp_path):
    good = save_sparse(tmp_path / "good.onnx", per_axis=good_copy == "per-axis")
    against = [] if good_copy == "none" else ["--against", good]
    out = tmp_path / "out.onnx"
    done = inspect(save_sparse(tmp_path / "bad.onnx", swapped), *against, "--repair", out)
    assert (done.returncode, "does not mend" in done.output) == (1, False)
    assert out.read_bytes() == save_sparse(tmp_path / "due.onnx").read_bytes()


def test_a_copy_with_other_weights_hides_no_swap_and_causes_no_guess(tmp_path):
    others = {"dense": WEIGHTS["dense"] / 3, "scale": WEIGHTS["scale"] / 3}
    good = save(tmp_path / "good.onnx", weights=WEIGHTS | others)
    out = tmp_path / "out.onnx"
    done = inspect(save(tmp_path / "bad.onnx", ["dense"]), "--against", good, "--repair", out)
    assert "2 wrong in a way that a swap does not mend dense, scale" in done.output
    assert out.read_bytes() == save(tmp_path / "due.onnx").read_bytes()


def test_a_good_copy_makes_it_certain_however_each_is_stored(tmp_path):
    good = save(tmp_path / "good/m.onnx", external=True)
    bad = save(tmp_path / "m.onnx", ["scale"])
    done = inspect(bad, "--against", good, "--repair", tmp_path / "out.onnx")
    assert "is damaged (5 tensors, 1 unlike the good copy)" in done.verdict
    assert "scale bytes are reversed within each 4-byte element" in done.output
    assert inspect(tmp_path / "out.onnx", "--against", good).returncode == 0


def test_typed_and_sparse_tensors_are_compared_by_their_elements(tmp_path):
    def save_as(name, **graph):
        onnx.save(helper.make_model(onnx.GraphProto(**graph)), tmp_path / name)
        return tmp_path / name

    values, indices = np.array([7, 9], "i4"), np.array([1, 3])
    sparse = helper.make_sparse_tensor(*map(numpy_helper.from_array, (values, indices), "wi"), [4])
    good = save_as("sparse.onnx", sparse_initializer=[sparse])
    for elements, status in (([0, 7, 0, 9], 0), ([0, 7, 9, 0], 1), ([0, 7, 0, 8], 1)):
        typed = save_as("t.onnx", initializer=[helper.make_tensor("w", 6, [4], elements)])
        assert inspect(typed, "--against", good).returncode == status


def test_a_difference_deep_in_a_large_tensor_is_found(tmp_path):
    weights = np.ones(300_000, "<f4")
    good = save(tmp_path / "good.onnx", weights={"w": weights})
    weights[-1] = 2
    done = inspect(save(tmp_path / "m.onnx", weights={"w": weights}), "--against", good)
    assert "from 294,912 on: first at element [5087]" in done.output


def test_more_data_files_than_may_be_open_at_once(tmp_path):
    tensors = [numpy_helper.from_array(WEIGHTS["shape"], f"w{n}") for n in range(300)]
    model = helper.make_model(helper.make_graph([], "g", [], [], tensors))
    options = {"all_tensors_to_one_file": False, "size_threshold": 0}
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, **options)
    command = ["sh", "-c", 'ulimit -n 100; exec "$@"', "sh", *COMMAND, "inspect", "m.onnx"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "300 likely little-endian" in done.stdout


def test_a_tensor_file_and_a_malformed_tensor(tmp_path):
    short = TensorProto(name="w", data_type=1, dims=[3], raw_data=bytes(8))
    onnx.save_tensor(short, tmp_path / "w.pb")
    done = inspect(tmp_path / "w.pb")
    assert (done.returncode, "raw_data has 8 bytes, where 12 are due" in done.output) == (1, True)


DENSE = WEIGHTS["dense"]
CONTAINERS = {
    "sequence": (lambda a: numpy_helper.from_list([a, a], "x"), 2),
    "nested sequence": (lambda a: numpy_helper.from_list([[a], [a, a]], "x"), 3),
    "sequence of maps": (lambda a: numpy_helper.from_list([{1: a}]), 1),
    "optional": (lambda a: numpy_helper.from_optional(a, "x"), 1),
    "optional sequence": (lambda a: numpy_helper.from_optional([a, a], "x"), 2),
    "map": (lambda a: numpy_helper.from_dict({1: a, 2: a}, "x"), 2),
    "map by strings": (lambda a: numpy_helper.from_dict({"k": a}), 1),
    "empty sequence": (lambda a: numpy_helper.from_list([], "x"), 0),
    "empty optional": (lambda a: numpy_helper.from_optional(None, "x"), 0),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_container_is_not_taken_for_a_malformed_tensor(kind, tmp_path):
    make, tensors = CONTAINERS[kind]
    (tmp_path / "good.pb").write_bytes(make(DENSE).SerializeToString())
    (tmp_path / "bad.pb").write_bytes(make(DENSE.byteswap()).SerializeToString())
    sound = examine(open_file(tmp_path / "good.pb"), None)
    assert (len(sound.in_order(Order.LITTLE)), sound.observations) == (tensors, [])
    repair(examine(open_file(tmp_path / "bad.pb"), None), tmp_path / "out.pb")
    assert (tmp_path / "out.pb").read_bytes() == (tmp_path / "good.pb").read_bytes()


@seed(0)
@settings(max_examples=300, deadline=None, database=None)
@given(tensor_protos())
def test_no_tensor_is_taken_for_a_container(message):
    assert kind_of(message.SerializeToString()) == "TensorProto"


def nested(depth):
    graph = {"name": "g"}
    for _ in range(depth):
        graph = {"node": [{"attribute": [{"g": graph}]}]}
    return wire.write("ModelProto", {"ir_version": 8, "graph": graph})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "is truncated"),
        (lambda data: b"", "is empty"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (lambda data: b"<!doctype html>", "it is HTML"),
        (lambda data: zipfile.stringFileHeader + data, "a ZIP archive"),
        (lambda data: b"Some notes on the model.\n", "is not an ONNX model or tensor"),
        (lambda data: nested(40), "nested more than 100 deep"),
    ],
)
def test_a_file_that_is_no_model_gets_its_cause_named(spoil, cause, tmp_path):
    path = save(tmp_path / "m.onnx")
    path.write_bytes(spoil(path.read_bytes()))
    done = inspect(path, "--report", tmp_path / "r.json")
    assert (done.returncode, cause in done.output) == (2, True)
    assert cli("report", tmp_path / "r.json").returncode == 2


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("gone.bin", "data file is missing"),
        ("../other.bin", "no path within"),
        ("{tmp}/other.bin", "no path within"),
        ("link.bin", "a link out of"),
    ],
)
def test_data_is_looked_for_only_in_the_models_folder(location, cause, tmp_path):
    path = save(tmp_path / "model/m.onnx", external=True)
    (tmp_path / "other.bin").write_bytes(bytes(9000))
    os.symlink(tmp_path / "other.bin", path.with_name("link.bin"))
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location.format(tmp=tmp_path)
    path.write_bytes(model.SerializeToString())
    done = inspect(path)
    assert (done.returncode, cause in done.output) == (2, True)


def test_a_repair_and_a_report_replace_nothing(tmp_path):
    path = save(tmp_path / "m.onnx", WEIGHTS, external=True)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    for option, target in (("--repair", path), ("--repair", tmp_path / "new"), ("--report", path)):
        assert inspect(path, option, target).returncode == 2
    assert before == {each: each.read_bytes() for each in tmp_path.iterdir()}


def test_a_graph_in_two_parts_is_inspected_and_not_half_repaired(tmp_path):
    path = save(tmp_path / "m.onnx", ["dense"])
    path.write_bytes(path.read_bytes() + wire.write("ModelProto", {"graph": {"name": "again"}}))
    assert "likely damaged, in part" in inspect(path).verdict
    done = inspect(path, "--repair", tmp_path / "out.onnx")
    assert (done.returncode, "stored in several parts" in done.output) == (2, True)
    assert list(tmp_path.iterdir()) == [path]


def test_names_stay_text_in_every_rendering(tmp_path):
    name = "\x1b[2J<script>alert(1)</script>[x](http://x)"
    path = save(tmp_path / "m.onnx", [name], weights={name: WEIGHTS["dense"]})
    assert "\x1b" not in inspect(path, "--report", tmp_path / "r.json").stdout
    assert json.loads((tmp_path / "r.json").read_text())["studies"][0]["observations"]
    page, markdown = (
        cli("report", tmp_path / "r.json", f"--format={f}") for f in ("html", "markdown")
    )
    assert page.returncode == markdown.returncode == 1
    assert "&lt;script&gt;alert" in page.stdout
    assert not re.search(r"(?<!\\)<script>alert|\x1b", page.stdout + markdown.stdout)


@pytest.mark.parametrize("implementation", ["onnx", "onnx-ir", "onnxruntime"])
@pytest.mark.parametrize("external", [False, True])
def test_an_implementation_is_asked_to_read_each_tensor(implementation, external, tmp_path):
    done = inspect(save(tmp_path / "m.onnx", external=external), "--impl", implementation)
    assert (done.returncode, "misreads 0 of 5 tensors" in done.verdict) == (0, True)


@pytest.mark.qemu
def test_a_runtime_that_misreads_a_sound_file_on_s390x(tmp_path):
    path = save(tmp_path / "m.onnx", external=True)
    done = inspect(path, "--impl=onnxruntime", "--target=s390x", "--stack=debian")
    assert done.returncode == 1
    assert "on native misreads 0 of 5" in done.verdict
    assert "on s390x misreads 4 of 5" in done.verdict


@seed(0)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(["FLOAT", "DOUBLE"]),
    st.integers(16, 5000),
    st.floats(1e-4, 100),
    st.integers(0, 2**32),
)
def test_weights_are_told_from_swapped_weights(name, size, scale, number):
    type = TYPES[name]
    weights = np.random.default_rng(number).normal(0, scale, size).astype(f"<f{type.width}")
    assert weigh(type, weights.tobytes()).order == Order.LITTLE
    assert weigh(type, weights.byteswap().tobytes()).order == Order.SWAPPED


@pytest.mark.parametrize("name", ["INT16", "UINT32", "INT64", "FLOAT", "FLOAT16"])
def test_random_bits_are_seldom_called_swapped(name):
    type, random = TYPES[name], np.random.default_rng(1)
    sizes = [1, 3, 16, 100, 5000] * 100
    orders = [weigh(type, random.bytes(size * type.width)).order for size in sizes]
    assert orders.count(Order.SWAPPED) < len(orders) / 100


@seed(0)
@settings(max_examples=200, deadline=None, database=None)
@given(models(), st.integers(0, 2**16), st.binary(max_size=2))
def test_a_spoilt_model_is_examined_or_refused(tmp_path_factory, model, position, junk):
    path = model.write(tmp_path_factory.mktemp("model"))
    good = open_file(path)
    assert not examine(good, good).observations
    data = path.read_bytes()
    position %= len(data)
    spoilt = path.with_name("spoilt.onnx")
    spoilt.write_bytes(data[:position] + junk + data[position + len(junk) :])
    try:
        file = open_file(spoilt)
    except CannotRun:
        return
    examine(file, None)
    examine(file, good)


@seed(0)
@settings(max_examples=60, deadline=None, database=None)
@given(models(), st.randoms(use_true_random=True))
def test_against_a_good_copy_any_swaps_are_repaired_exactly(tmp_path_factory, model, random):
    good, bad, out = (tmp_path_factory.mktemp(name) for name in ("good", "bad", "out"))
    spoilt = open_file(model.write(bad), writable=True)
    for message in spoilt.dense_parts().values():
        raw = raw_bytes(message, spoilt.data)
        if raw and random.random() < 0.7:
            np.frombuffer(raw, f"u{header_of(message)[0].width}").byteswap(inplace=True)
    examination = examine(open_file(bad / "model.onnx"), open_file(model.write(good)))
    said = [each.subject for each in repair(examination, out / "model.onnx")]
    assert {name: (out / name).read_bytes() for name in model.files} == model.files
    assert len(said) == 1, said
