"""What `inspect --repair` changes, and what it leaves."""

import hashlib
import shlex

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inspected import WEIGHTS, contents, inspect, observations, pointing, reasons, save, save_model
from onnx import helper, numpy_helper
from onnxruntime import quantization

from onnx_conformance.spec import wire
from onnx_conformance.strategies import models
from onnx_conformance.tensor_files.opening import open_to_change

DENSE = WEIGHTS["dense"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follow(observation):
    """Run the command that a finding ends with."""
    words = shlex.split(observation["command"])
    return inspect(*words[words.index("inspect") + 1 :])


@pytest.mark.parametrize("external", [False, True])
def test_a_file_that_is_swapped_throughout_is_restored_by_the_command_shown(external, tmp_path):
    good = save(tmp_path / "good/m.onnx", external=external)
    bad = save(tmp_path / "bad/m.onnx", WEIGHTS, external)
    before, found = contents(bad.parent), inspect(bad)
    assert (found.returncode, "is likely damaged" in found.verdict) == (1, True)
    assert "'--swap=*'" in observations(found)["dense"]["command"]
    assert follow(observations(found)["dense"]).returncode == 0
    assert (contents(bad.parent), contents(tmp_path / "repaired")) == (
        before,
        contents(good.parent),
    )


def test_what_is_not_beyond_doubt_is_left_and_listed_with_its_command(tmp_path):
    done = inspect(save(tmp_path / "m.onnx", WEIGHTS), "--repair", "out.onnx")
    assert (done.returncode, "incomplete repair" in done.verdict) == (1, True)
    assert "left in doubt: shape, scale" in done.output
    partial = save(tmp_path / "partial.onnx", ["shape", "scale"])
    assert (tmp_path / "out.onnx").read_bytes() == partial.read_bytes()
    assert follow(observations(done)["out.onnx"]).returncode == 0
    assert (tmp_path / "repaired/m.onnx").read_bytes() == save(tmp_path / "good.onnx").read_bytes()


def test_in_a_mixed_file_what_is_undecided_is_left(tmp_path):
    done = inspect(save(tmp_path / "m.onnx", ["half"]), "--repair", "out.onnx")
    assert (done.returncode, "--swap=scale" in observations(done)["out.onnx"]["command"]) == (
        1,
        True,
    )
    assert (tmp_path / "out.onnx").read_bytes() == save(tmp_path / "good.onnx").read_bytes()


def test_the_command_for_what_is_left_finishes_a_mixed_file(tmp_path):
    weights = WEIGHTS | {"epsilon": np.array(1e-12, "f4")}  # which reads more simply swapped
    bad = save(tmp_path / "m.onnx", ["half", "scale", "epsilon"], weights=weights)
    assert follow(observations(inspect(bad, "--repair", "out.onnx"))["out.onnx"]).returncode == 0
    good = save(tmp_path / "good.onnx", weights=weights)
    assert (tmp_path / "repaired/out.onnx").read_bytes() == good.read_bytes()


def test_a_complete_repair_is_exit_0(tmp_path):
    done = inspect(save(tmp_path / "m.onnx", ["w"], weights={"w": DENSE}), "--repair", "out.onnx")
    assert (done.returncode, "is repaired in out.onnx" in done.verdict) == (0, True)


SOUND = {
    "multiplier": np.array(1 << 30, "i4"),
    "epsilon": np.array(1e-5, "f4"),
    "alpha": np.array(0xFF000000, "u4"),
    "two to the 53": np.array(2**53),
    "bits": 1 << np.arange(63),
    "table": np.arange(256, dtype="u2") * 256,
    "colours": np.arange(256, dtype="u4") << 24,
    "subnormal halves": np.arange(1, 90, dtype="u2").view("f2"),
    "subnormal floats": np.linspace(1e-42, 1e-40, 500, dtype="f4"),
    "a subnormal scale": np.array(0x00005A3F, "u4").view("f4"),
    "float8 as halves": (np.arange(124, dtype="u2").repeat(4) << 8).view("f2"),
    "powers of two": 2.0 ** np.arange(-149, 128, dtype="f4"),
    "positions": np.arange(2048, dtype="f2") * 16,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_tensor_that_reads_well_swapped_is_no_alarm_and_stays(name, tmp_path):
    path = save(tmp_path / "m.onnx", weights={name: SOUND[name]})
    assert inspect(path, "--repair", "out.onnx").returncode == 0
    assert (tmp_path / "out.onnx").read_bytes() == path.read_bytes()


def test_a_model_from_the_quantiser_of_onnx_runtime_stays(tmp_path):
    random = np.random.RandomState(0)
    weight = random.randn(128, 16, 3, 3) * 0.02 * random.uniform(0.3, 1.5, (128, 1, 1, 1))
    arrays = {"W": weight, "B": random.randn(128) * 0.01}
    tensors = [numpy_helper.from_array(a.astype("f2"), name) for name, a in arrays.items()]
    x, y = (helper.make_tensor_value_info(name, 10, None) for name in "xy")
    graph = helper.make_graph([helper.make_node("Conv", [*"xWB"], ["y"])], "g", [x], [y], tensors)
    opsets = [helper.make_opsetid("", 21)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), "f.onnx")

    class Reader(quantization.CalibrationDataReader):
        feeds = iter([{"x": random.rand(1, 16, 8, 8).astype("f2")}])

        def get_next(self):
            return next(self.feeds, None)

    quantization.quantize_static("f.onnx", "q.onnx", Reader(), per_channel=True)
    done = inspect("q.onnx", "--repair", "out.onnx")
    assert (done.returncode, reasons(done)["B_quantized_scale"]) == (0, "leans-swapped")
    assert (tmp_path / "out.onnx").read_bytes() == (tmp_path / "q.onnx").read_bytes()


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("sound", [slice(0, 300), slice(1170, 1200), slice(500, 1200)])
def test_a_tensor_that_is_swapped_in_part_is_repaired_only_by_a_good_copy(
    sound, external, tmp_path
):
    mixed = DENSE.byteswap()
    mixed.flat[sound] = DENSE.flat[sound]
    bad = save(tmp_path / "bad/m.onnx", external=external, weights={"w": mixed})
    good = save(tmp_path / "good/m.onnx", external=external, weights={"w": DENSE})
    done = inspect(bad, "--repair", "kept/m.onnx")
    assert (done.returncode, "--swap" in done.output) == (1, False)
    assert contents(tmp_path / "kept") == contents(bad.parent)
    assert inspect(bad, "--against", good, "--repair", "out/m.onnx").returncode == 0
    assert contents(tmp_path / "out") == contents(good.parent)


def test_overlapping_tensors_are_swapped_once(tmp_path):
    flat = DENSE.ravel()
    tensors = [pointing("k", flat[:500], 1600), pointing("all", flat), pointing("q", flat[:400])]
    (tmp_path / "w.bin").write_bytes(flat.byteswap().tobytes())
    done = inspect(save_model(tmp_path / "m.onnx", tensors), "--repair", "out/m.onnx")
    assert (done.returncode, (tmp_path / "out/w.bin").read_bytes()) == (0, flat.tobytes())


def test_bytes_that_another_type_shares_are_left(tmp_path):
    tensors = [pointing("w", DENSE), pointing("bytes", np.zeros(8, "u1"), 16)]
    (tmp_path / "w.bin").write_bytes(DENSE.byteswap().tobytes())
    done = inspect(save_model(tmp_path / "m.onnx", tensors), "--repair", "out/m.onnx", "--swap=*")
    assert (done.returncode, (tmp_path / "out/w.bin").read_bytes()) == (
        1,
        DENSE.byteswap().tobytes(),
    )


@pytest.mark.parametrize("of_what", [DENSE, DENSE.byteswap()], ids=["the right file", "this file"])
def test_the_checksum_is_that_of_the_repaired_data(of_what, tmp_path):
    def model(folder, data, summed):
        tensor = pointing("w", DENSE, checksum=hashlib.sha1(summed.tobytes()).hexdigest())
        path = save_model(tmp_path / folder / "m.onnx", [tensor])
        path.with_name("w.bin").write_bytes(data.tobytes())
        return path

    assert (
        inspect(model("bad", DENSE.byteswap(), of_what), "--repair", "out/m.onnx").returncode == 0
    )
    assert contents(tmp_path / "out") == contents(model("good", DENSE, DENSE).parent)
    assert reasons(inspect(model("other", DENSE, -DENSE))) == {"w.bin": "wrong-checksum"}


def test_only_a_star_is_special_in_a_name(tmp_path):
    weights = dict.fromkeys(["a[0]", "a0", "b?", "b1", "c.0", "c.1"], WEIGHTS["scale"])
    bad = save(tmp_path / "m.onnx", ["a[0]", "b?", "c.0", "c.1"], weights=weights)
    assert (
        inspect(bad, "--repair=out.onnx", "--swap=*[0]", "--swap=*?", "--swap=c.*").returncode == 0
    )
    assert (tmp_path / "out.onnx").read_bytes() == save(
        tmp_path / "g.onnx", weights=weights
    ).read_bytes()


def test_a_wildcard_takes_a_typed_field_only_if_it_looks_swapped(tmp_path):
    def model(name, weight):
        fields = {"w": weight, "scale": [0.0123]}
        return save_model(
            tmp_path / name, [helper.make_tensor(n, 1, [len(v)], v) for n, v in fields.items()]
        )

    weight = DENSE.ravel()[~np.isnan(DENSE.ravel().byteswap())]
    inspect(model("bad.onnx", weight.byteswap()), "--repair", "out.onnx", "--swap=*")
    assert (tmp_path / "out.onnx").read_bytes() == model("good.onnx", weight).read_bytes()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--swap=dense"], "goes with --repair"),
        (["--repair=out.onnx", "--swap=dens"], "names no tensor"),
        (["--repair=out.onnx", "--swap=bytes"], "cannot be swapped in place"),
        (["--repair=out.onnxtxt"], "must be binary"),
        (["m.onnx", "--repair=out.onnx"], "take one file"),
    ],
)
def test_a_repair_that_cannot_be_made_writes_nothing(options, said, tmp_path):
    done = inspect(save(tmp_path / "m.onnx"), *options)
    assert (done.returncode, said in done.output, [*contents(tmp_path)]) == (2, True, ["m.onnx"])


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
    return save_model(
        path, [], sparse_initializer=[helper.make_sparse_tensor(values, indices, [40, 30])]
    )


@pytest.mark.parametrize("swapped", [["values"], ["indices"], ["values", "indices"]])
@pytest.mark.parametrize("good_copy", ["none", "flat", "per-axis"])
def test_a_sparse_tensor_is_repaired_in_either_part(swapped, good_copy, tmp_path):
    good = save_sparse(tmp_path / "good.onnx", per_axis=good_copy == "per-axis")
    against = [] if good_copy == "none" else ["--against", good]
    done = inspect(save_sparse(tmp_path / "bad.onnx", swapped), *against, "--repair", "out.onnx")
    assert done.returncode == 0
    assert (tmp_path / "out.onnx").read_bytes() == save_sparse(tmp_path / "g.onnx").read_bytes()


def test_a_copy_with_other_weights_hides_no_swap_and_causes_no_guess(tmp_path):
    others = {"dense": WEIGHTS["dense"] / 3, "scale": WEIGHTS["scale"] / 3}
    good = save(tmp_path / "good.onnx", weights=WEIGHTS | others)
    done = inspect(
        save(tmp_path / "bad.onnx", ["dense"]), "--against", good, "--repair", "out.onnx"
    )
    assert (done.returncode, "still wrong: dense, scale" in done.output) == (1, True)
    assert (tmp_path / "out.onnx").read_bytes() == save(tmp_path / "g.onnx").read_bytes()


def test_a_repair_and_a_report_replace_nothing(tmp_path):
    path = save(tmp_path / "m.onnx", WEIGHTS, external=True)
    before = contents(tmp_path)
    for option, target in (("--repair", path), ("--repair", tmp_path / "new"), ("--report", path)):
        assert inspect(path, option, target).returncode == 2
    assert contents(tmp_path) == before


def test_a_graph_in_two_parts_is_inspected_and_not_half_repaired(tmp_path):
    path = save(tmp_path / "m.onnx", ["dense"])
    path.write_bytes(path.read_bytes() + wire.write("ModelProto", {"graph": {"name": "again"}}))
    assert "likely damaged, in dense" in inspect(path).verdict
    done = inspect(path, "--repair", tmp_path / "out.onnx")
    assert (done.returncode, "stored in several parts" in done.output) == (2, True)
    assert list(tmp_path.iterdir()) == [path]


@given(models(), st.randoms(use_true_random=True))
def test_against_a_good_copy_any_swaps_are_repaired_exactly(tmp_path_factory, model, random):
    good, bad, out = (tmp_path_factory.mktemp(name) for name in ("good", "bad", "out"))
    for tensor in open_to_change(model.write(bad)).dense_parts.values():
        if tensor.raw and random.random() < 0.7:
            np.frombuffer(tensor.raw, f"u{tensor.type.width}").byteswap(inplace=True)
    done = inspect(
        bad / "model.onnx", "--against", model.write(good), "--repair", out / "model.onnx"
    )
    assert {name: (out / name).read_bytes() for name in model.files} == model.files
    assert done.verdict.startswith("CONFORMS")
