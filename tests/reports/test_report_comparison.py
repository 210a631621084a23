from dataclasses import replace

import pytest
from report_samples import FIXED, error, finding, report, sample

from onnx_conformance.reports.model import Choice
from onnx_conformance.reports.storage import merge
from onnx_conformance.summary.causes import by_cause
from onnx_conformance.summary.compare import Comparison, Note

GOLDEN, GENERATED = finding(), finding(inputs="generated")


def compare(*reports):
    return Comparison(merge(reports))


SCOPES = {
    "alone": (GOLDEN, [], "on s390x"),
    "clean control": (GOLDEN, [report("native")], "only on s390x"),
    "failing control": (GOLDEN, [report("native", [GOLDEN])], "everywhere"),
    "two of three": (GOLDEN, [report("i386", [GOLDEN]), report("native")], "only on s390x, i386"),
    "another fault there": (
        GOLDEN,
        [report("native", [finding(patterns=["padding"])])],
        "everywhere, in different ways",
    ),
    "another fault in another case there": (
        GOLDEN,
        [report("native", [finding(patterns=["padding"], case="FLOAT/two")])],
        "only on s390x",
    ),
    "an ambiguous input there": (
        GOLDEN,
        [report("native", [finding(patterns=["padding", "host-order"])])],
        "everywhere",
    ),
    "another release": (GOLDEN, [report("native", version="1.20.0")], "on s390x"),
    "another library": (GOLDEN, [report("native", implementation="onnx-ir")], "on s390x"),
    "type left out": (GOLDEN, [report("native", types=["INT16"])], "on s390x"),
    "type unsupported": (GOLDEN, [report("native", unsupported=["FLOAT"])], "on s390x"),
    "one did not try": (
        GOLDEN,
        [report("i386", [GOLDEN]), report("native", types=["INT16"])],
        "on s390x, i386",
    ),
    "same vectors": (GOLDEN, [report("native", profile="quick")], "only on s390x"),
    "the same job twice": (GOLDEN, [report("s390x", [GOLDEN], seed=1)], "on s390x"),
    "same seed": (GENERATED, [report("native")], "only on s390x"),
    "another seed": (GENERATED, [report("native", seed=1)], "on s390x"),
    "no Hypothesis": (GENERATED, [report("native", inputs=["golden"])], "on s390x"),
}


@pytest.mark.parametrize(("fault", "others", "scope"), SCOPES.values(), ids=SCOPES)
def test_scope_counts_only_runs_that_were_tried_for_the_fault(fault, others, scope):
    comparison = compare(report("s390x", [fault]), *others)
    assert comparison.where(comparison.report.findings[0]) == f"{scope} (onnx 1.19.1)"


def test_scope_is_decided_for_each_type():
    comparison = compare(report("s390x", [GOLDEN, finding("INT16")]), report("native", [GOLDEN]))
    reach = comparison.reach(comparison.report.findings)
    assert {where: {f.type for f in found} for where, found in reach.items()} == {
        "everywhere (onnx 1.19.1)": {"FLOAT"},
        "only on s390x (onnx 1.19.1)": {"INT16"},
    }


def test_runs_with_one_name_are_told_apart():
    comparison = compare(
        report("native", platform="Linux s390x"),
        report("native", platform="Windows AMD64"),
        report("i386", versions={"python": "3.11.2", "numpy": "1.26.4"}),
        report("i386"),
    )
    assert comparison.sites == [
        "native [Linux s390x]",
        "native [Windows AMD64]",
        "i386 with numpy 1.26.4",
        "i386 with numpy 2.4.6",
    ]


def test_releases_show_what_was_fixed_and_what_is_new():
    refusal = error("refused", "TypeError: no")
    old = report("s390x", [finding(fault=FIXED), finding("DOUBLE")], version="1.9.0")
    new = report("s390x", [refusal], version="1.10.0", types=["FLOAT"])
    assert compare(new, old, report("native")).changes() == [
        Note(
            "onnx 1.9.0 to 1.10.0 on s390x",
            [
                "fixed: from_array writes host order; 1 case of from_array for FLOAT",
                "new: refused on valid input (TypeError); 1 case of from_array for FLOAT",
            ],
        )
    ]


def test_a_candidate_comes_before_its_release():
    changes = compare(*(report(version=v) for v in ("1.20.0", "1.20.0rc1", "1.19.1"))).changes()
    assert [note.heading for note in changes] == [
        "onnx 1.19.1 to 1.20.0rc1 on s390x",
        "onnx 1.20.0rc1 to 1.20.0 on s390x",
    ]


def test_open_outcomes_show_only_where_comparable_runs_differ():
    (note,) = Comparison(sample()).differences()
    assert note.items == ["native: converts", "s390x: refuses"]
    first = sample().choices[0]
    agreeing = [first, replace(first, run=1), Choice(2, "from_array", "FLOAT", first.question, [])]
    assert Comparison(replace(sample(), choices=agreeing)).differences() == []


def test_a_cause_is_a_fault_or_one_pattern_in_one_operation():
    findings = [
        finding(),
        finding("DOUBLE", patterns=["array-order"]),
        finding(operation="model.write"),  # which builds on from_array
        finding(operation="to_array.raw"),
        finding(implementation="onnx-ir"),
        finding(fault=FIXED),
        finding(accepted="old"),
        error("refused", "TypeError: 3 elements"),
        error("refused", "ValueError: SIGNED"),
        error("crashed", "killed by SIGBUS\nstderr: 0x1234"),
    ]
    causes = by_cause(findings, False)
    assert [(c.name, c.standing, len(c.findings)) for c in causes] == [
        ("host-order", "failing", 3),
        ("refused", "failing", 2),
        ("crashed", "failing", 1),
        ("from-array-host-order", "failing", 1),
        ("host-order", "failing", 1),
        ("host-order", "failing", 1),
        ("host-order", "accepted", 1),
    ]
    assert causes[1].title == "refused on valid input (TypeError, ValueError)"


def test_a_refusal_is_everywhere_even_if_its_error_differs():
    comparison = compare(
        report("s390x", [error("refused", "TypeError: no")]),
        report("native", [error("refused", "ValueError: no")]),
    )
    assert comparison.where(comparison.report.findings[0]).startswith("everywhere")


def test_two_spellings_of_a_release_are_one():
    comparison = compare(
        report("s390x", [GOLDEN], version="1.21"), report("native", version="1.21.0")
    )
    assert comparison.where(comparison.report.findings[0]) == "only on s390x (onnx 1.21)"
    assert comparison.changes() == []


def test_the_example_is_the_smallest_golden_case_with_elements():
    best = finding(elements=2)
    findings = [GENERATED, finding(elements=0), finding(elements=9), best]
    assert by_cause(findings, False)[0].example is best
