"""Every rendering leads with what differs between targets."""

import re

import pytest
from report_samples import FIXED, OPEN, error, finding, report

from onnx_conformance.renderings import markdown, page
from onnx_conformance.reports.model import Fault
from onnx_conformance.reports.storage import merge
from onnx_conformance.summary import text

EVERYWHERE = finding("INT16", operation="to_array.raw", patterns=["padding"], fault=OPEN)


def lead(*reports):
    return " ".join(text.render(merge(reports)).partition("\n\n")[0].split())


def test_causes_that_are_only_on_a_target_come_first_with_a_line_each():
    big = [EVERYWHERE, finding(fault=FIXED), error("crashed", "SIGBUS", operation="to_array.typed")]
    merged = merge([report("native", [EVERYWHERE]), report("s390x", big)])
    heading, _, *causes = text.render(merged).partition("\n\n")[0].splitlines()
    assert heading == "2 causes are only on s390x (onnx 1.19.1)"
    assert sorted(causes) == [
        "  from-array-host-order: from_array writes host order",
        "  to-array-typed-crashed: crashed on valid input (SIGBUS)",
    ]
    assert re.findall("^### (.*)", markdown.render(merged), re.MULTILINE)[0] == heading
    assert re.findall("<h2>(.*)</h2>", page.render(merged))[0] == heading
    assert heading in text.render(merged).splitlines()[-1]


def test_a_case_that_fails_everywhere_in_different_ways_is_not_only_on_one():
    runs = [report("native", [error("refused", "TypeError")]), report("s390x", [finding()])]
    assert lead(*runs) == "No cause is only on one of native, s390x (onnx 1.19.1)."
    headings = re.findall(r"^from_array \| .* \| (.*) \(", text.render(merge(runs)), re.MULTILINE)
    assert headings == ["everywhere, in different ways"] * 2


def test_a_cause_that_is_also_elsewhere_is_not_counted_as_only_on_one():
    runs = [report("native", [finding()]), report("s390x", [finding(), finding("DOUBLE")])]
    assert lead(*runs).startswith("1 cause fails more cases on s390x")


@pytest.mark.parametrize(
    ("runs", "why"),
    [
        ([report("native")], "it ran only on native, with no big-endian target"),
        ([report("s390x")], "it ran only on s390x, with no little-endian control"),
        ([report("s390x"), report("native", version="1.20.0")], "native had onnx 1.20.0"),
        ([report("s390x"), report("native", seed=1)], "differ in seed or profile"),
        ([report("s390x"), report("native", types=["FLOAT"])], "not judged on every target"),
        (
            [report("s390x", types=["INT16"]), report("native", types=["FLOAT"])],
            "cannot be compared: no test was finished on every target",
        ),
    ],
)
def test_runs_that_cannot_be_compared_say_why(runs, why):
    assert why in lead(*runs)


def test_a_few_types_take_one_line_and_those_never_offered_no_column():
    rendered = text.render(report(unsupported=["DOUBLE"]))
    assert re.search(r"\n +FLOAT INT16\nonnx 1.19.1 on s390x\n", rendered)
    assert "not offered: DOUBLE" in rendered


def test_many_known_faults_show_their_evidence_and_one_can_be_chosen():
    subject = report("s390x", [finding(fault=Fault(f"f{n}", "cause", None)) for n in range(4)])
    rendered = text.render(subject, saved=lambda: "r.json")
    assert (rendered.count("00 00 80 3f"), rendered.count("reproduce:")) == (4, 0)
    assert " report r.json --cause f0\n" in rendered
    chosen = text.render(subject, ["F2"])
    assert (chosen.count("reproduce:"), "(f2)" in chosen) == (1, True)
    assert markdown.render(subject).count("```python") == 4


def test_an_example_has_bytes_if_any_case_does():
    refusal = error("refused", "TypeError", fault=FIXED, elements=1)
    rendered = text.render(report("s390x", [refusal, finding("DOUBLE", fault=FIXED, elements=99)]))
    assert "from_array | DOUBLE |" in rendered
