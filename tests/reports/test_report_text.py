import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from report_samples import FIXED, OPEN, error, finding, hostile, large, report, sample

from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.renderings import markdown
from onnx_conformance.reports.model import Report
from onnx_conformance.reports.storage import merge
from onnx_conformance.summary import text

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def test_a_cause_reads_as_one_paragraph():
    rendered = text.render(merge([report("native"), report("s390x", [finding(fault=FIXED)])]))
    assert (
        """
from_array | FLOAT | FLOAT/one | only on s390x (onnx 1.19.1)
  bytes are reversed within each 4-byte element: written in host order
  first at element [0], raw_data offset 0; 1 of 1 elements differ
    expected  00 00 80 3f   1.0
    actual    3f 80 00 00   4.6e-41
  rule: onnx.proto, raw_data is little-endian.
  known: fixed in onnx 1.20.0 (from-array-host-order): from_array writes host order
  rerun: onnx-conformance run --target s390x -- -k 'from_array and FLOAT'
  reproduce:
    import numpy, onnx
"""
        in rendered
    )


def test_the_last_line_is_the_verdict():
    findings = [finding(), finding(fault=OPEN), finding("INT16", fault=OPEN), finding(accepted="x")]
    runs = [report("native", unsupported=["DOUBLE"]), report("s390x", findings)]
    assert text.render(merge(runs)).splitlines()[-1] == (
        "DIVERGES: 1 failing case from 1 cause; 3 causes are only on s390x (onnx 1.19.1); "
        "304 cases of 3 types and 3 of "
        f"{len(OPERATIONS)} operations judged on native (little-endian), s390x (big-endian); "
        "60 unsupported, 1 unfixed fault, 0 known limits, 1 accepted"
    )


@pytest.mark.parametrize(
    ("subject", "cause", "verdict"),
    [
        (Report([], [], []), "no target", "COULD NOT RUN"),
        (report(types=[]), "nothing was judged for onnx 1.19.1 on s390x", "COULD NOT RUN"),
        (replace(report(), errors=["no QEMU"]), "no QEMU", "COULD NOT RUN"),
        (replace(report(), problems=["FLOAT3 is unknown"]), "FLOAT3 is unknown", "DIVERGES"),
    ],
)
def test_a_failure_without_findings_is_explained(subject, cause, verdict):
    assert text.render(subject).splitlines()[-1].startswith(verdict)
    assert cause in text.render(subject)
    assert cause in markdown.render(subject)


def test_the_grid_shows_the_worst_state_of_each_cell():
    findings = [
        finding(accepted="x"),
        finding(inputs="generated"),
        finding("INT16", fault=OPEN),
        error("crashed", "SIGBUS", operation="to_array.raw"),
        error("refused", "TypeError", operation="to_array.raw", type="INT16"),
    ]
    assert """
  from_array        X     k
  to_array.raw      C     R
  to_array.typed    .     .
""" in text.render(report("s390x", findings, unsupported=["DOUBLE"]))


def test_passing_runs_share_one_row():
    rendered = text.render(merge([report("native"), report("s390x"), report("i386")]))
    assert re.search(r"on native, s390x, i386\n  all 3 operations( +\.){3}\n", rendered)
    assert rendered.splitlines()[-1].startswith("CONFORMS")


def test_the_worst_grid_comes_first():
    rendered = text.render(merge([report("native"), report("s390x", [finding()])]))
    assert re.findall(r"^onnx 1.19.1 on (.*)", rendered, re.MULTILINE) == ["s390x", "native"]


def test_an_unsupported_operation_keeps_its_row():
    assert re.search(r"from_array( +-){3}", text.render(report(unsupported=["from_array"])))


def test_an_item_describes_each_cause_once_with_its_targets():
    runs = [
        report("s390x", [finding(), error("refused", "TypeError")]),
        report("i386", [finding()]),
    ]
    message = text.describe(merge(runs).findings)
    assert message.count("reproduce:") == 2
    assert "on i386 (onnx): 1 case of from_array for FLOAT" in message


def test_ten_thousand_findings_read_as_two_causes_in_100_columns():
    *body, verdict = text.render(large()).splitlines()
    assert "10,000 failing cases from 2 causes" in verdict
    assert len(body) < 70
    assert max(len(line) for line in body if " | " not in line) <= 100


@pytest.mark.parametrize(
    "render", [text.render, markdown.render, lambda subject: text.describe(subject.findings)]
)
def test_output_is_printable_ascii(render):
    rendered = render(hostile())
    assert re.fullmatch(r"[ -~\n]*", rendered)
    assert r"\x1b[31m\x00\r\u202e\ud800\xe9\U0001f600" in rendered


def test_markup_under_test_stays_text_in_markdown():
    blocks = GITHUB.parse(markdown.render(hostile()))
    inline = [token for block in blocks for token in block.children or []]
    assert {token.type for token in inline} == {"text"}
    assert any("<img src=x onerror=alert(1)> | `a` ``` **b**" in token.content for token in inline)
    assert {block.content.strip() for block in blocks if block.type == "html_block"} == {
        "<details><summary>Rerun and reproduce</summary>",
        "</details>",
    }
    assert "h1" not in {block.tag for block in blocks}


def test_markdown_answers_first():
    rendered = markdown.render(sample())
    parts = ["DIVERGES", "only on s390x", "00 00 80 3f", "fixed: from_array", "Types by operations"]
    assert sorted(parts, key=rendered.index) == parts


def test_markdown_fits_a_job_summary_however_many_causes_there_are():
    findings = [error("refused", "x" * 10_000, operation=f"operation{n}") for n in range(400)]
    rendered = markdown.render(report("s390x", findings))
    assert len(rendered.encode()) < 2**20
    assert re.search(r"<strong>\d+ more sections left out", GITHUB.render(rendered))
