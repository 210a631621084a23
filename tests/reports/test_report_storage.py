import json
import os
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report_samples import OPEN, finding, hostile, report, sample

from onnx_conformance.common.files import write
from onnx_conformance.errors import CannotRun
from onnx_conformance.renderings import markdown, page
from onnx_conformance.reports import model, storage
from onnx_conformance.summary import text

FORMAT_1 = Path(__file__).with_name("format-1.json")
SCHEMA = json.loads(files("onnx_conformance.reports").joinpath("report.schema.json").read_bytes())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.json"


@pytest.mark.parametrize("make", [sample, hostile])
def test_a_saved_report_loads_unchanged(make, path):
    storage.save(make(), path)
    assert storage.load(path) == make()


def test_a_format_1_report_still_opens():
    loaded = storage.load(FORMAT_1)
    assert [run.target for run in loaded.runs] == ["native", "s390x", "s390x"]
    assert loaded.findings[1].fault.fixed_in == "onnx 1.20.0"
    assert loaded.findings[1].actual.hex == "3f 80 00 00"
    assert loaded.exit_code == 1


def test_dumps_follow_the_schema():
    jsonschema.validate(json.loads(storage.dumps(sample())), SCHEMA)
    jsonschema.validate(json.loads(FORMAT_1.read_bytes()), SCHEMA)


@pytest.mark.parametrize(
    "name", ["Report", "Run", "Cell", "Finding", "Excerpt", "Fault", "Choice", "Checkout", "Gone"]
)
def test_the_schema_has_every_field(name):
    schema = SCHEMA if name == "Report" else SCHEMA["$defs"][name.lower()]
    assert set(schema["properties"]) == {field.name for field in fields(getattr(model, name))}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_windows_rewrote_opens(encoding, path):
    path.write_text(FORMAT_1.read_text(), encoding=encoding, newline="\r\n")
    assert storage.load(path) == storage.load(FORMAT_1)


def test_keys_from_a_later_release_are_ignored(path):
    path.write_text(storage.dumps(sample()).replace('"seed"', '"duration":1.5,"seed"'))
    assert storage.load(path) == sample()


GOOD = storage.dumps(sample())
BAD = {
    "empty": ("", "truncated"),
    "truncated": (GOOD[:-20], "truncated"),
    "binary": ("\xff\xfe\xfd", "not JSON"),
    "foreign": ('{"tests": []}', "not an onnx-conformance report"),
    "a list": ("[1]", "not an onnx-conformance report"),
    "newer": ('{"format": 2}', "format 2, newer .* upgrade"),
    "deep": ("[" * 200_000, "nested too deeply|truncated"),
    "incomplete": ('{"format": 1}', "runs is missing"),
    "wrong type": (GOOD.replace('"seed":0', '"seed":true'), r"runs\[0\].seed must be an integer"),
    "no such run": (GOOD.replace('"run":1', '"run":-1'), r"findings\[1\].run names no run"),
    "no pattern": (GOOD.replace('["padding"]', "[]"), "patterns is empty"),
    "no failure": (GOOD.replace('"outcome":"refused"', '"outcome":"pass"'), "outcome"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_refused_by_name(content, cause, path):
    path.write_bytes(content.encode("latin-1"))
    with pytest.raises(CannotRun, match=f"report.json .*({cause})"):
        storage.load(path)


def test_a_missing_or_oversized_file_is_refused(path, monkeypatch):
    with pytest.raises(CannotRun, match=r"cannot read .*report\.json"):
        storage.load(path)
    monkeypatch.setattr(storage, "MAX_BYTES", 100)
    with pytest.raises(CannotRun, match="larger than"):
        storage.load(FORMAT_1)


@settings(derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from([None, True, -1, 7, 1.5, "", "x", [], [""], {}]))
def test_a_damaged_report_is_refused_or_renders(tmp_path_factory, data, damage):
    parent = document = json.loads(GOOD)
    while True:
        key = data.draw(
            st.sampled_from(list(parent) if type(parent) is dict else range(len(parent)))
        )
        child = parent[key]
        if type(child) not in (dict, list) or not child or data.draw(st.integers(0, 4)) == 4:
            break
        parent = child
    parent[key] = damage
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        loaded = storage.load(path)
    except CannotRun:
        return
    for rendering in (text, markdown, page):
        assert rendering.render(loaded).isascii()


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path.write_text(GOOD)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CannotRun, match=r"report\.json: No space"):
        storage.save(report(), path)
    assert [file.read_text() for file in path.parent.iterdir()] == [GOOD]


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_saving_writes_through_a_link_or_a_pipe(tmp_path, path):
    (tmp_path / "link").symlink_to(path)
    write(tmp_path / "link", b"linked")
    assert path.read_text() == "linked"
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(tmp_path / "pipe", b"piped")
        assert reader.read() == "piped"


def test_merging_keeps_findings_and_choices_with_their_runs():
    merged = storage.merge([report("i386", [finding()]), sample()])
    assert all(merged.runs[f.run].target == f.target for f in merged.findings)
    assert [merged.runs[choice.run].target for choice in merged.choices] == ["native", "s390x"]


@pytest.mark.parametrize(
    ("part", "code"),
    [
        (report(), 0),
        (report(findings=[finding()]), 1),
        (replace(report(findings=[finding(fault=OPEN)]), strict=True), 1),
        (replace(report(), problems=["stale"]), 1),
        (replace(report(), errors=["no QEMU"]), 2),
        (model.Report([], [], []), 2),
    ],
)
def test_merging_with_a_clean_report_hides_no_failure(part, code):
    assert storage.merge([report("native"), part, report("i386")]).exit_code == code
