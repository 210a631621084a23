import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from onnx_conformance import golden
from onnx_conformance.errors import CannotRun
from onnx_conformance.golden import writing
from onnx_conformance.spec.storage import to_raw
from onnx_conformance.spec.types import STRING, TYPES

SCHEMA = json.loads((golden.FOLDER.parent / "vectors.schema.json").read_text())
NUMERIC = [type for type in TYPES.values() if type is not STRING]


def named(type):
    return {vector.id.split("/")[1]: vector.tensor for vector in golden.load(type)}


def test_the_committed_files_are_up_to_date(cli):
    done = cli("vectors", "check")
    assert (done.returncode, done.stdout) == (0, "The vectors of all 28 types are up to date.\n")


@pytest.mark.qemu
def test_s390x_renders_the_same_files(cli):
    done = cli(
        "exec", "--target=s390x", "--", "python", "-m", "onnx_conformance", "vectors", "check"
    )
    assert (done.returncode, done.stdout) == (0, "The vectors of all 28 types are up to date.\n")


def test_every_file_meets_the_schema_and_all_fit_in_2_mb():
    files = list(golden.FOLDER.iterdir())
    assert {path.stem for path in files} == set(TYPES)
    for path in files:
        jsonschema.validate(json.loads(path.read_bytes()), SCHEMA)
    assert sum(path.stat().st_size for path in files) < 2_000_000


def test_no_id_is_ever_dropped_or_repeated():
    ids = [vector.id for type in TYPES for vector in golden.load(type)]
    lines = Path(__file__).with_name("permanent_ids.txt").read_text().splitlines()
    permanent = {f"{type}/{name}" for type, *names in map(str.split, lines) for name in names}
    assert len(ids) == len(set(ids))
    assert permanent == set(ids), "add new ids to permanent_ids.txt, and never remove one"


@pytest.mark.parametrize("type", NUMERIC, ids=str)
def test_each_type_has_the_vectors_that_it_needs(type):
    tensors = named(type)
    assert {len(tensor.shape) for tensor in tensors.values()} == set(range(6))
    assert len(to_raw(tensors["1-kib"])) > 1024
    if type.bits <= 16:
        assert tensors["all-patterns"].patterns == list(range(type.mask + 1))
    if type.packed:
        assert {tensor.size % 8 for tensor in tensors.values()} == set(range(8))
    if type.width > 1:
        raw = to_raw(tensors["distinct-bytes"])
        assert len(set(raw)) == len(raw)


def test_the_scatter_rule_is_as_the_schema_describes():
    patterns = named("FLOAT")["4-mib"].patterns
    for index in (0, 250, 251, len(patterns) - 1):
        assert patterns[index] == ((index % 251 + 1) * 0x9E3779B97F4A7C15 % 2**64) >> 32


@pytest.fixture
def copy(tmp_path, monkeypatch):
    folder = shutil.copytree(golden.FOLDER, tmp_path / "vectors")
    for module in (golden.files, writing):
        monkeypatch.setattr(module, "FOLDER", folder)
    return tmp_path / "vectors/FLOAT.json"


def test_an_edited_vector_is_refused_and_not_trusted(copy):
    copy.write_text(copy.read_text().replace('"00 00 80 3f"', '"3f 80 00 00"'))
    assert writing.stale() == [copy]
    with pytest.raises(CannotRun, match="bytes of FLOAT/one do not match"):
        golden.load.__wrapped__("FLOAT")


def test_converted_line_ends_change_nothing(copy):
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    assert writing.stale() == []
    assert golden.load.__wrapped__("FLOAT") == golden.load("FLOAT")
