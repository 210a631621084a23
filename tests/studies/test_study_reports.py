"""The verdict of a study, and the reports that earlier releases stored."""

import json
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest

from onnx_conformance.renderings.formats import FORMATS
from onnx_conformance.reports import storage
from onnx_conformance.reports.model import Report
from onnx_conformance.reports.studies import Observation, Reason, Study
from onnx_conformance.summary.text import render

FIRST = Path(__file__).with_name("studies-format-1.json")  # two of compare, and two of inspect
SCHEMA = json.loads(files("onnx_conformance.reports").joinpath("report.schema.json").read_bytes())


def report_of(*observations):
    return Report([], [], [], studies=[Study("compare", "x", "ran", [*observations], same=["a"])])


@pytest.mark.parametrize(
    ("reasons", "status", "line"),
    [
        ([], 0, "CONFORMS: x ran; 1 the same, 0 different, 0 not checked"),
        ([Reason.WITHIN_TOLERANCE], 0, "CONFORMS: x ran; 2 the same, 0 different, 0 not checked"),
        ([Reason.VARIES], 0, "NO NEW FAULTS: x ran; 1 the same, 0 different, 1 not checked"),
        (
            [Reason.FAILS_EVERYWHERE],
            0,
            "NO NEW FAULTS: x ran; 2 the same, 0 different, 0 not checked",
        ),
        (
            [Reason.NOT_RUN, Reason.OUTPUT_DIFFERS],
            1,
            "DIVERGES: x ran; 1 the same, 1 different, 1 not checked",
        ),
    ],
)
def test_results_decide_the_verdict_and_headings_do_not(reasons, status, line):
    report = report_of(*(replace(reason.of("b"), heading="Any words") for reason in reasons))
    assert (report.exit_code, render(report).splitlines()[-1]) == (status, line)


def test_a_study_is_stored_whole(tmp_path):
    report = report_of(*(reason.of("b", "c", advice="d", command="e") for reason in Reason))
    storage.save(report, tmp_path / "r.json")
    jsonschema.validate(json.loads((tmp_path / "r.json").read_text()), SCHEMA)
    assert storage.load(tmp_path / "r.json") == report
    for kind in (Study, Observation):
        declared = SCHEMA["$defs"][kind.__name__.lower()]["properties"]
        assert set(declared) == {field.name for field in fields(kind)}


def test_the_first_reports_of_studies_open_with_their_exit_status():
    report = storage.load(FIRST)
    assert [replace(report, studies=[study]).exit_code for study in report.studies] == [1, 0, 1, 0]
    assert [each.result for each in report.studies[1].observations] == ["same", "not checked"]
    stored = [
        each for study in json.loads(FIRST.read_text())["studies"] for each in study["observations"]
    ]
    for format in ("text", "html", "json"):
        rendered = FORMATS[format].render(report).replace("<wbr>", "")
        assert [each for each in stored if each["subject"] not in rendered] == []
        assert [each for each in stored if each["heading"] not in rendered] == []
