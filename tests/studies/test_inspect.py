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
from inspected import WEIGHTS, inspect, observations, reasons, save, save_model
from onnx import TensorProto, helper, numpy_helper
from running import COMMAND, call, cli

from onnx_conformance.errors import CannotRun
from onnx_conformance.inspecting import reading
from onnx_conformance.inspecting.examining import examine
from onnx_conformance.inspecting.results import results_of
from onnx_conformance.spec import wire
from onnx_conformance.strategies import models, tensor_protos
from onnx_conformance.tensor_files.kinds import kind_of
from onnx_conformance.tensor_files.opening import open_file


def test_a_sound_file_is_not_called_damaged_nor_wholly_checked(tmp_path):
    done = inspect(save(tmp_path / "m.onnx"))
    assert (done.returncode, reasons(done)) == (0, {"scale": "undecided"})
    assert done.verdict.startswith("NO NEW FAULTS")
    assert done.verdict.endswith("shows no damage in 5 tensors; 5 right, 0 wrong, 1 not checked")


def test_a_good_copy_makes_it_certain_however_each_is_stored(tmp_path):
    good = save(tmp_path / "good/m.onnx", external=True)
    bad = save(tmp_path / "m.onnx", ["scale"])
    done = inspect(bad, "--against", good)
    assert "is damaged, in scale; 5 right, 1 wrong, 0 not checked" in done.verdict
    inspect(bad, "--against", good, "--repair", tmp_path / "out.onnx")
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
    assert "first at element [299999]; 1 of 300,000 elements differ" in done.output


def test_more_data_files_than_may_be_open_at_once(tmp_path):
    tensors = [numpy_helper.from_array(WEIGHTS["shape"], f"w{n}") for n in range(300)]
    model = helper.make_model(helper.make_graph([], "g", [], [], tensors))
    options = {"all_tensors_to_one_file": False, "size_threshold": 0}
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, **options)
    command = ["sh", "-c", 'ulimit -n 100; exec "$@"', "sh", *COMMAND, "inspect", "m.onnx"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "301 right, 0 wrong, 0 not checked" in done.stdout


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
    sound = inspect(tmp_path / "good.pb")
    assert (f"no damage in {tensors} tensor" in sound.verdict, reasons(sound)) == (True, {})
    inspect(tmp_path / "bad.pb", "--repair", tmp_path / "out.pb")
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
        (lambda data: data[: len(data) // 2].ljust(len(data), b"\0"), "ends in zeros"),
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
        ("data\\w.bin", "only Windows can follow"),
        ("*/_ORT_MEM_ADDR_/*", "The data was never written"),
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


def test_the_hugging_face_cache_is_followed_and_no_other_link(tmp_path):
    blobs, snapshot = save(tmp_path / "blobs/1a", external=True).parent, tmp_path / "snapshots/main"
    snapshot.mkdir(parents=True)
    (snapshot / "m.onnx").symlink_to("../../blobs/1a")
    (snapshot / "w.bin").symlink_to("../../blobs/w.bin")
    assert inspect(snapshot / "m.onnx").returncode == inspect(tmp_path).returncode == 0
    (blobs / "w.bin").rename(tmp_path / "elsewhere")
    (blobs / "w.bin").symlink_to(tmp_path / "elsewhere")
    assert "a link out of" in inspect(snapshot / "m.onnx").output


@pytest.mark.filterwarnings("ignore:The onnxtxt format is experimental")
@pytest.mark.parametrize("suffix", [".json", ".textproto", ".onnxtxt", ".ONNXTXT"])
def test_a_text_format_is_read(suffix, tmp_path):
    weights = {"w": np.nan_to_num(DENSE.byteswap()), "shape": WEIGHTS["shape"]}
    text = save(tmp_path / f"saved{suffix.lower()}", weights=weights).read_bytes()
    path = tmp_path / f"m{suffix}"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert reasons(inspect(path)) == {"w": "swapped"}
    path.write_bytes(text[:-40])
    assert "is not an ONNX model or tensor in the format" in inspect(path).output


def test_several_files_and_folders(tmp_path):
    good, bad = save(tmp_path / "a/good.onnx"), save(tmp_path / "b/bad.onnx", ["dense"])
    (tmp_path / "a/config.json").write_text('{"layers": 6}')
    (tmp_path / "a/other.pb").write_bytes(b"Of another program")
    assert reasons(inspect(good.parent)) == {
        f"{good}: scale": "undecided",
        f"{tmp_path}/a/other.pb": "unreadable",
    }
    done = inspect(good, tmp_path)
    assert (done.returncode, "shows damage in 1 of 2 files" in done.verdict) == (1, True)
    (tmp_path / "cut.onnx").write_bytes(good.read_bytes()[:99])
    done = inspect(tmp_path)
    assert (done.returncode, reasons(done)[f"{bad}: dense"]) == (2, "swapped")
    (tmp_path / "empty").mkdir()
    assert "has no ONNX model" in inspect(tmp_path / "empty").output


def sparse(values, indices, dims):
    parts = numpy_helper.from_array(np.ones(values, "f4")), numpy_helper.from_array(indices)
    return [helper.make_sparse_tensor(*parts, dims)]


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ({"sparse_initializer": sparse(1, np.zeros((1, 0), "i8"), [])}, []),
        ({"sparse_initializer": sparse(0, np.zeros((0, 3), "i8"), [0, 2**62, 2**62])}, []),
        ({"sparse_initializer": sparse(2, np.zeros((2, 0), "i8"), [])}, ["malformed"]),
        (
            {
                "initializer": [
                    {"data_type": 2, "dims": [9], "segment": {"end": 1}, "raw_data": b"1"}
                ]
            },
            ["segment"],
        ),
    ],
)
def test_rare_tensors_get_a_result(graph, expected, tmp_path):
    onnx.save(helper.make_model(onnx.GraphProto(**graph)), tmp_path / "m.onnx")
    assert [*reasons(inspect(tmp_path / "m.onnx")).values()] == expected


def test_a_files_name_stays_text_and_its_command_runs(tmp_path):
    name = "-<img src=x> **b** $(id) 'a'\n# Heading\x1b[31m.onnx"
    for number, each in enumerate((name, "b.onnx")):
        save(tmp_path / each, ["w"], weights={"w": DENSE})
        done = cli("inspect", f"./{each}", f"--report={number}.json", cwd=tmp_path)
        [command] = [line for line in done.stdout.splitlines() if "--repair" in line]
        assert call("sh", "-c", command, cwd=tmp_path).returncode == 0
    markups = {"text": r"\x1b", "markdown": r"\x1b|^# Head|^#.*[^\\]<img", "html": r"\x1b|<img"}
    for format, markup in markups.items():
        shown = cli("report", "0.json", "1.json", f"--format={format}", cwd=tmp_path).stdout
        assert not re.search(markup, shown, re.MULTILINE)
    assert "\x1b" not in inspect(tmp_path / "gone\x1b[31m.onnx").stderr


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


def test_a_library_that_is_asked_nothing_gives_no_verdict(tmp_path):
    tree = helper.make_node("TreeEnsembleRegressor", [], ["y"], nodes_values=[0.5, 1.5])
    done = inspect(save_model(tmp_path / "m.onnx", [], [tree]), "--impl=onnxruntime")
    assert (done.returncode, "no tensor here that onnxruntime" in done.output) == (2, True)


ABSOLUTE = """
import onnx
class Adapter:
    name, version, types = "absolute", "1", ["FLOAT"]
    operations = {
        "to_array.raw": lambda message: abs(
            onnx.numpy_helper.to_array(onnx.TensorProto.FromString(message))
        )
    }
"""


def test_a_library_reads_all_of_a_large_tensor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "LARGEST", 48)
    (tmp_path / "absolute.py").write_text(ABSOLUTE)
    path = save(tmp_path / "m.onnx", weights={"w": np.arange(40, -2, -1, dtype="f4")})
    done = inspect(path, "--impl=absolute:Adapter")
    assert "in the elements from 36 on" in observations(done)["w"]["detail"]
    assert done.verdict.startswith(f"DIVERGES: {path} is misread")


@pytest.mark.qemu
def test_a_runtime_that_misreads_a_sound_file_on_s390x(tmp_path):
    path = save(tmp_path / "m.onnx", external=True)
    done = inspect(path, "--impl=onnxruntime", "--target=s390x", "--stack=debian")
    assert done.returncode == 1
    assert "on native misreads 0 of 5" in done.verdict
    assert "on s390x misreads 4 of 5" in done.verdict


@seed(0)
@settings(max_examples=200, deadline=None, database=None)
@given(models(), st.integers(0, 2**16), st.binary(max_size=2))
def test_a_spoilt_model_is_examined_or_refused(tmp_path_factory, model, position, junk):
    path = model.write(tmp_path_factory.mktemp("model"))
    good = open_file(path)
    assert not results_of(examine(good, good)).observations
    data = path.read_bytes()
    position %= len(data)
    spoilt = path.with_name("spoilt.onnx")
    spoilt.write_bytes(data[:position] + junk + data[position + len(junk) :])
    try:
        file = open_file(spoilt)
    except CannotRun:
        return
    results_of(examine(file, None))
    results_of(examine(file, good))
