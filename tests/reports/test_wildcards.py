"""A baseline with wildcards is short, and accepts no more than one that spells out its cases."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_samples import TYPES, finding, report

from onnx_conformance.baselines import entries, staleness
from onnx_conformance.baselines.updating import update
from onnx_conformance.baselines.wildcards import matches, shortened
from onnx_conformance.reports.storage import merge
from onnx_conformance.runner import trials

NAMES = [
    f"{tensor}+{place}+{storage}"
    for tensor in ("specials", "empty")
    for place in ("initializer", "subgraph", "function+subgraph")
    for storage in ("raw", "external", "external+alone")
]


def golden_ids(operation, type):
    return [f"{type}/{name}" for name in NAMES]


GOLDEN = [case for type in TYPES for case in golden_ids("from_array", type)]
IN_SUBGRAPHS = [case for case in GOLDEN if "+subgraph+" in case]


def failing(cases, target="s390x"):
    return report(target, [finding(case.partition("/")[0], case=case) for case in cases])


def applied_to(run, path):
    baseline = entries.load(path)
    findings = [baseline.marked(each) for each in run.findings]
    problems = staleness.problems(baseline, run, path, golden_ids)
    return replace(run, findings=findings, problems=problems)


def accepted(path, target="s390x"):
    """The golden cases that the baseline would let fail."""
    return {f.case for f in applied_to(failing(GOLDEN, target), path).findings if f.accepted}


def write(path, *cases, types=TYPES):
    path.write_text(
        '[[accept]]\nimplementation = "onnx"\ntargets = ["s390x"]\noperation = "from_array"\n'
        f'types = {json.dumps(types)}\npattern = "host-order"\nreason = "no subgraphs here"\n'
        f"cases = {json.dumps(cases)}\n"
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.toml"


def test_an_update_writes_one_wildcard_for_a_place(path):
    update(failing(IN_SUBGRAPHS), path, golden_ids)
    [entry] = entries.load(path).accept
    assert entry.cases == ["*/*+subgraph+*"]
    assert accepted(path) == set(IN_SUBGRAPHS)


def test_a_few_cases_are_spelled_out():
    assert shortened(IN_SUBGRAPHS[:4], GOLDEN) == IN_SUBGRAPHS[:4]


def test_a_case_that_is_not_golden_is_spelled_out():
    cases = [*IN_SUBGRAPHS, "FLOAT/renamed"]
    assert "FLOAT/renamed" in shortened(cases, GOLDEN)


def test_the_suites_own_cases_in_subgraphs_take_a_few_patterns():
    golden = [case for type in TYPES for case in trials.golden_ids("transform", type)]
    cases = [case for case in golden if "+subgraph+" in case or "/if" in case]
    patterns = shortened(cases, golden)
    assert len(patterns) <= 4 < 40 < len(cases)
    assert [case for case in golden if matches(case, patterns)] == cases


@given(st.lists(st.sampled_from(GOLDEN), unique=True), st.sampled_from(["+raw", "FLOAT/", "+f"]))
def test_patterns_match_just_the_cases_that_they_were_made_from(toggled, part):
    cases = sorted({case for case in GOLDEN if part in case} ^ set(toggled))
    patterns = shortened(cases, GOLDEN)
    assert {case for case in GOLDEN if matches(case, patterns)} == set(cases)
    assert len(patterns) <= len(cases)


@pytest.mark.parametrize(
    "change",
    [
        {"patterns": ["column-major"]},
        {"operation": "to_array.raw"},
        {"type": "INT16", "case": "INT16/specials+subgraph+raw"},
        {"case": "FLOAT/specials+initializer+raw"},
        {"target": "i386"},
        {"implementation": "onnx-ir"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_wildcard_accepts_nothing_else(change, path):
    write(path, "*/*+subgraph+*", types=["FLOAT", "DOUBLE"])
    [found] = failing(["FLOAT/specials+subgraph+raw"]).findings
    assert entries.load(path).reason(found) == "no subgraphs here"
    assert entries.load(path).reason(replace(found, **change)) is None


def test_a_wildcard_of_one_type_accepts_no_other_type_of_its_entry(path):
    write(path, "FLOAT/*")
    assert accepted(path) == set(golden_ids("from_array", "FLOAT"))


def test_a_wildcard_under_which_nothing_fails_is_stale(path):
    write(path, "*/*+subgraph+*", "*/*+initializer+raw")
    applied = applied_to(failing(IN_SUBGRAPHS), path)
    [problem] = applied.problems
    assert "entry 1 is stale" in problem
    assert "*/*+initializer+raw" in problem
    assert "subgraph" not in problem
    assert applied.exit_code == 1


def test_a_wildcard_is_not_stale_while_one_case_of_each_type_fails(path):
    write(path, "*/*+subgraph+*")
    run = failing([f"{type}/empty+subgraph+raw" for type in TYPES])
    assert applied_to(run, path).exit_code == 0


def test_a_wildcard_is_stale_once_one_type_passes(path):
    write(path, "*/*+subgraph+*")
    run = failing([case for case in IN_SUBGRAPHS if not case.startswith("INT16/")])
    [problem] = applied_to(run, path).problems
    assert "entry 1 is stale" in problem


def test_an_update_narrows_a_wildcard_and_keeps_its_reason(path):
    write(path, "*/*+subgraph+*")
    left = [case for case in IN_SUBGRAPHS if "+function+" in case]
    update(failing(left), path, golden_ids)
    [entry] = entries.load(path).accept
    assert (len(entry.cases), entry.reason) == (1, "no subgraphs here")
    assert accepted(path) == set(left)


def test_a_run_of_one_type_leaves_the_wildcard_of_the_others(path):
    write(path, "*/*+subgraph+*")
    update(report(types=["FLOAT"]), path, golden_ids)
    assert accepted(path) == {case for case in IN_SUBGRAPHS if not case.startswith("FLOAT/")}


# Whole families, so that wildcards are written, with a few cases more or less.
CASES = st.builds(
    lambda parts, toggled: {c for c in GOLDEN if any(part in c for part in parts)} ^ toggled,
    st.sets(st.sampled_from(["FLOAT/", "/empty", "+subgraph", "+function", "+raw", "+alone"])),
    st.sets(st.sampled_from(GOLDEN), max_size=3),
)


@given(st.lists(st.fixed_dictionaries({"s390x": CASES, "i386": CASES}), min_size=1, max_size=3))
def test_after_an_update_the_baseline_accepts_just_what_failed(tmp_path_factory, history):
    path = tmp_path_factory.mktemp("history") / "baseline.toml"
    for by_target in history:
        run = merge([failing(sorted(cases), target) for target, cases in by_target.items()])
        update(run, path, golden_ids)
        written = path.read_text()
        assert applied_to(run, path).exit_code == 0
        assert {target: accepted(path, target) for target in by_target} == by_target
        update(run, path, golden_ids)
        assert path.read_text() == written


def test_a_case_that_names_an_operator_is_accepted_as_the_baseline_is_read():
    assert matches("INT4/specials+Cast", ["INT4/specials+cast"])
    assert matches("INT4/specials+Cast", ["*/*+cast"])
    assert not matches("INT4/specials+Identity", ["*/*+cast"])
