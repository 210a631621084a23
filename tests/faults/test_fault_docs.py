"""The pages on known faults and releases, and the scripts that write them."""

import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from release_runs import Stack

from onnx_conformance.common.records import build
from onnx_conformance.faults.catalogue import entries, parse
from onnx_conformance.reports.model import Report
from onnx_conformance.reports.storage import save

ROOT = Path(__file__).parents[2]
UNFIXED = runpy.run_path(str(ROOT / "scripts/unfixed_faults.py"))
NEWEST = runpy.run_path(str(ROOT / "scripts/releases.py"))["RELEASES"][0]
MANUAL = (ROOT / "docs/known-faults.md").read_text("utf-8")


def test_the_list_of_unfixed_faults_is_up_to_date():
    assert UNFIXED["page"]() == MANUAL, "run scripts/unfixed_faults.py"


def test_the_sample_entry_is_a_real_one():
    [sample] = parse(MANUAL.partition("```toml\n")[2].partition("```")[0])
    assert sample in entries()


def write_releases(folder):
    page = folder / "releases.md"
    arguments = ["--no-run", f"--reports={folder}", f"--output={page}"]
    command = [sys.executable, ROOT / "scripts/releases.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return done, page.read_text("utf-8") if page.exists() else None


@pytest.fixture(scope="module")
def report():
    """Only faults that later releases fix."""
    operations = ["to_array.raw", "make_tensor.typed", "checker"]
    return build(Report, Stack("1.21.0").run(operations, ["UINT4"]).report)


def test_the_releases_page_has_what_the_reports_say_and_no_more(report, tmp_path):
    save(report, tmp_path / "1.21.0-s390x.json")
    done, page = write_releases(tmp_path)
    assert done.returncode == 0
    assert "| 1.21.0 | fails: 6 fixed | not run |" in page
    assert "| 1.22.0 | not run | not run |" in page
    assert "| `packed-short-payload` | 1.21.0 | 1.22.0 |" in page
    assert "| `int4-entries-signed` | no run | 1.17.0 |" in page


def test_the_releases_page_shows_what_is_not_catalogued(report, tmp_path):
    findings = [replace(finding, known=False, fault=None) for finding in report.findings]
    save(replace(report, findings=findings), tmp_path / "1.21.0-s390x.json")
    assert f"fails: {len(findings)} cases not catalogued" in write_releases(tmp_path)[1]


@pytest.mark.parametrize(
    ("name", "errors", "complaint"),
    [
        ("1.22.0-s390x.json", [], "is of onnx 1.21.0"),
        ("1.21.0-s390x.json", ["interrupted"], "did not finish"),
        ("other.json", [], "no reports"),
    ],
)
def test_no_page_is_written_from_the_wrong_reports(report, tmp_path, name, errors, complaint):
    save(replace(report, errors=errors), tmp_path / name)
    done, page = write_releases(tmp_path)
    assert (done.returncode, page) == (2, None)
    assert complaint in done.stderr
