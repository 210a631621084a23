"""Each wrong implementation is caught, is named for its mistake, and can be reproduced."""

import re
from functools import cache

import pytest
import wrong_areas
from running import assert_reproduce, errors_of, run
from wrong import BIG_ENDIAN_MISTAKES, MISTAKES

from onnx_conformance.judge.diagnosis import explain
from onnx_conformance.judge.patterns import PATTERNS
from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.spec.tensor import Tensor

SURVIVORS = [name for name in MISTAKES if name != "abort"]


@cache
def all_findings(module):
    names = SURVIVORS if module == "wrong" else wrong_areas.MISTAKES
    impls = [f"--impl={module}:adapter_{name}" for name in names]
    return run(*impls, "--in-process", "--", "-k", "golden").findings


def findings_of(name, operation=None):
    findings = all_findings("wrong" if name in MISTAKES else "wrong_areas")
    return [
        f for f in findings if f["implementation"] == name and operation in (None, f["operation"])
    ]


def test_a_right_implementation_passes_every_operation():
    done = run("--impl=right:adapter")
    assert done.verdict.startswith("CONFORMS"), done.output
    assert (done.judged, done.count("pass")) == (set(OPERATIONS), done.count())


def test_every_pattern_has_a_wrong_implementation():
    here = {row[0] for row in (MISTAKES | BIG_ENDIAN_MISTAKES).values()}
    in_areas = {"dropped", "doubled", "dangling", "overrun"}
    assert here | in_areas == set(PATTERNS)


@pytest.mark.parametrize("name", SURVIVORS)
def test_the_mistake_is_named(name):
    pattern, _, operations = MISTAKES[name]
    for operation in operations.keys() - {"round_trip"}:
        findings = findings_of(name, operation)
        named = [finding for finding in findings if finding["patterns"][0] == pattern]
        assert len(named) > len({f["case"] for f in findings}) / 2, [
            (f["case"], f["patterns"]) for f in findings
        ]


@pytest.mark.parametrize("name", wrong_areas.MISTAKES)
def test_a_mistake_in_any_area_is_found(name):
    pattern, _ = wrong_areas.MISTAKES[name]
    patterns = {finding["patterns"][0] for finding in findings_of(name)}
    assert patterns
    assert pattern in (None, *patterns)


@pytest.mark.parametrize("module", ["wrong", "wrong_areas"])
def test_each_kind_of_reproduction_fails_there_and_passes_on_a_right_implementation(module):
    kinds = {
        (f["implementation"], f["operation"], f["patterns"][0], "try:" in f["reproduce"]): f
        for f in all_findings(module)
    }
    assert_reproduce(kinds.values())
    mended = [
        re.sub(r"from wrong\w* import (\w+)", r"from right import adapter as \1", f["reproduce"])
        for f in kinds.values()
    ]
    assert [pair for pair in zip(errors_of(mended), mended, strict=True) if pair[0]] == []


@pytest.mark.parametrize("name", [name for name, row in MISTAKES.items() if "round_trip" in row[2]])
def test_a_round_trip_cannot_see_a_shared_mistake(name):
    assert findings_of(name)
    assert findings_of(name, "round_trip") == []


def finding_for(case):
    [finding] = [f for f in findings_of("big_endian", "from_array") if f["case"] == case]
    return finding


def test_a_finding_says_where_and_how_much():
    finding = finding_for("FLOAT/one")
    assert finding["diagnosis"] == "bytes are reversed within each 4-byte element"
    assert finding["detail"] == "first at element [0], raw_data offset 0; 1 of 1 elements differ"
    assert finding["expected"] == {"hex": "00 00 80 3f", "values": "1.0"}
    assert finding["actual"] == {"hex": "3f 80 00 00", "values": "4.6006e-41"}


@pytest.mark.parametrize(
    ("name", "clause"),
    [
        ("big_endian", "onnx.proto, raw_data: Elements are fixed-width, little-endian"),
        ("lenient", "our inference from onnx.proto, dims: The shape gives the number of elements"),
        ("widen", "onnx.proto, data_type"),
        ("flatten", "onnx.proto, dims"),
        ("anonymous", "onnx.proto, name"),
        ("both_fields", "onnx.proto, TensorProto: Exactly one"),
    ],
)
def test_a_finding_cites_the_clause_that_it_broke(name, clause):
    assert findings_of(name)[0]["rule"].startswith(clause)


def test_a_large_vector_gets_a_small_reproduction():
    assert len(finding_for("FLOAT/4-mib")["reproduce"]) < 1000


def test_a_generated_failure_shrinks_across_the_pipe():
    done = run("--impl=wrong:adapter_only_generated", "--type=INT32")
    assert (done.returncode, {finding["inputs"] for finding in done.findings}) == (1, {"generated"})
    smallest = min(done.findings, key=lambda finding: finding["elements"])
    assert "(input reduced to shape [4, 2])" in smallest["detail"]


@pytest.mark.qemu
def test_host_order_is_named_only_where_the_host_is_big_endian():
    done = run("--impl=wrong:adapter_host_order", "--target=s390x", "--type=FLOAT")
    one = [(f["target"], f["patterns"][0]) for f in done.findings if f["case"] == "FLOAT/one"]
    assert (done.returncode, one) == (1, [("s390x", "host-order")])
    assert "only on s390x" in done.stdout
    assert "written in host order" in done.stdout


def test_a_swapped_nan_is_a_swap_first():
    nan, swapped = (Tensor.of("FLOAT", [], [bits]) for bits in (0x7FFFFFFF, 0xFFFFFF7F))
    assert explain(nan, swapped) == ("byte-swap", "nan-payload")
