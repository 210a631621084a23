"""How a finding is matched with an entry, and what every shipped entry must be like."""

import re
from dataclasses import replace
from fnmatch import filter as matching

import pytest

from onnx_conformance.common.records import Malformed
from onnx_conformance.common.versions import release_of
from onnx_conformance.faults import catalogue
from onnx_conformance.faults.catalogue import Entry, entries, entries_for, parse
from onnx_conformance.judge.mismatch import Excerpt
from onnx_conformance.judge.patterns import PATTERNS
from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.protocol.greeting import Greeting
from onnx_conformance.reports.model import Finding
from onnx_conformance.spec.types import TYPES

# Patterns that say what kind of thing is wrong, and do not predict the answer.
NEED_DETAIL = {"refused", "crashed", "garbled", "value", "changed-input"}
VAGUE = NEED_DETAIL | {"accepted", "shape", "type", "name", "field", "not-saturated", "nan-payload"}


def host(version="1.24.0", byteorder="little", machine="x86_64", name="onnx", **versions):
    return Greeting(1, name, version, byteorder, f"Linux {machine}", {}, versions)


def identify(finding, greeting):
    return catalogue.identify(finding, entries_for(greeting))


def finding(operation, case, pattern, detail="", actual=None):
    return Finding(
        run=0,
        target="native",
        implementation="onnx",
        operation=operation,
        type=case.split("/")[0],
        case=case,
        inputs="golden",
        outcome="refused" if pattern == "refused" else "diverged",
        patterns=[pattern],
        diagnosis="",
        detail=detail,
        expected=None,
        actual=actual and Excerpt("", actual),
        elements=1,
        rule="",
        rerun="",
        reproduce="",
    )


@pytest.mark.parametrize(
    ("version", "affected"),
    [
        ("1.8.1", False),
        ("1.9", True),
        ("1.9.0rc1", True),
        ("1.9.0", True),
        ("1.10.0", True),
        ("1.23.0", True),
        ("1.23.0+local.7", True),
        ("1.23.1", False),
        ("2.0.0", False),
    ],
)
def test_a_range_includes_since_and_leaves_out_fixed(version, affected):
    entry = Entry("x", "onnx", "", [], since="1.9.0", fixed="1.23.1")
    assert entry.affects(host(version)) == affected


@pytest.mark.parametrize(
    ("keys", "affected", "spared"),
    [
        ({}, host(), host(name="onnx-ir")),
        ({"byteorder": "big"}, host(byteorder="big"), host()),
        ({"package": "numpy", "fixed": "2.0.0"}, host(numpy="1.26.4"), host(numpy="2.0.0")),
        ({"package": "numpy"}, host(numpy="1.26.4"), host()),
    ],
)
def test_an_entry_affects_only_the_hosts_that_it_names(keys, affected, spared):
    entry = Entry("x", "onnx", "", [], **keys)
    assert entry.affects(affected)
    assert not entry.affects(spared)


def test_a_fault_names_the_release_that_fixes_it_and_is_unknown_if_it_comes_back():
    short = finding("to_array.raw", "UINT4/one-byte", "accepted")
    assert identify(short, host("1.21.0")).fixed_in == "onnx 1.22.0"
    assert identify(short, host("1.22.0")) is None


UNPACKED = finding("model_container.save", "UINT4/specials+one-file", "unpacked")
NO_SEGMENT = finding(
    "sparse.read",
    "FLOAT/initializer+flat",
    "refused",
    'ValueError: SparseTensorProto has no "segment"',
)
SHORT = finding("checker", "INT4/too-short+typed", "accepted", actual="nothing")
EMPTIED = finding("to_array.raw", "FLOAT6E2M3/negative-dim", "shape", actual="[0]")
WRAPPED = finding(
    "cast.saturate",
    "INT32/float32-overflow",
    "not-saturated",
    "first at element [0] (cast from 2.1474836e+09), byte offset 0; 4 of 8 elements differ",
    "-2147483648",
)


@pytest.mark.parametrize(
    ("known", "change"),
    [
        (UNPACKED, {"patterns": ["bit-order"]}),
        (UNPACKED, {"patterns": ["unexplained"]}),
        (UNPACKED, {"operation": "external.save"}),
        (UNPACKED, {"case": "UINT8/specials+one-file"}),
        (NO_SEGMENT, {"detail": "MemoryError: "}),
        (NO_SEGMENT, {"patterns": ["crashed"]}),
        (SHORT, {"case": "INT4/too-short+raw"}),
        (EMPTIED, {"actual": Excerpt("", "[5]")}),
        (WRAPPED, {"actual": Excerpt("", "7")}),
        (WRAPPED, {"detail": WRAPPED.detail.replace("4 of 8", "8 of 8")}),
    ],
)
def test_an_open_entry_hides_no_other_wrong_answer(known, change):
    assert identify(known, host()).fixed_in is None
    assert identify(replace(known, **change), host()) is None


def test_the_overflow_that_numpy_gives_on_windows_is_the_known_one():
    windows = replace(WRAPPED, case="UINT64/float64-overflow", actual=Excerpt("", str(2**63)))
    assert identify(windows, host(machine="AMD64")).id == "saturate-cast-wide-integers"


ONE_ENTRY = """
groups = { floats = ["FLOAT", "DOUBLE"] }
[[fault]]
id = "x"
implementation = "onnx"
cause = "A cause."
symptom = [{ operations = ["checker"], types = ["floats", "BOOL"], pattern = "accepted" }]
"""


def test_a_group_stands_for_its_members():
    [entry] = parse(ONE_ENTRY)
    assert entry.symptom[0].types == ["FLOAT", "DOUBLE", "BOOL"]


def test_a_misspelt_key_does_not_widen_an_entry():
    with pytest.raises(Malformed, match="did you mean 'fixed'"):
        parse(ONE_ENTRY + 'fixd = "1.0.0"')


def test_ids_are_unique():
    ids = [entry.id for entry in entries()]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.id)
def test_an_entry_names_only_what_exists(entry):
    assert entry.symptom
    assert entry.byteorder in (None, "big", "little")
    assert entry.fixed is None or release_of(entry.since) < release_of(entry.fixed)
    for symptom in entry.symptom:
        for globs, names in (
            (symptom.operations, OPERATIONS),
            (symptom.types, TYPES),
            ([symptom.pattern], PATTERNS),
        ):
            assert [glob for glob in globs if not matching(names, glob)] == []
        re.compile(symptom.detail)
        re.compile(symptom.actual)


@pytest.mark.parametrize("entry", [e for e in entries() if not e.fixed], ids=lambda entry: entry.id)
def test_an_open_entry_is_exact(entry):
    for symptom in entry.symptom:
        assert symptom.pattern in PATTERNS.keys() - {"unexplained"}
        if symptom.pattern in NEED_DETAIL:
            assert not re.search(symptom.detail, "AnotherError: something else")
        elif symptom.pattern in VAGUE:
            assert "*" not in symptom.cases or symptom.detail or symptom.actual
