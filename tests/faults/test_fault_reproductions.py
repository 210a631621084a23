"""A reproduction needs only the library, and fails as the finding did."""

import pytest
from release_runs import Stack
from running import assert_reproduce, errors_of, run

from onnx_conformance.common.records import build
from onnx_conformance.common.versions import release_of
from onnx_conformance.faults.catalogue import entries
from onnx_conformance.reports.model import Finding

# Between them, these meet every fault in onnx's catalogue.
TYPES = "FLOAT INT32 INT64 STRING COMPLEX64 BFLOAT16 FLOAT8E4M3FNUZ FLOAT8E8M0 FLOAT6E2M3 INT4"
STACKS = [
    *(Stack(version) for version in ("1.24.0", "1.19.1", "1.16.1", "1.17.0", "1.14.1", "1.15.0")),
    Stack("1.23.2"),
    *(Stack(version, "s390x") for version in ("1.24.0", "debian", "1.19.1", "1.18.0")),
]


def can_show(stack, entry):
    version = release_of("1.12.0" if stack.release == "debian" else stack.release)
    return (
        release_of(entry.since) <= version < release_of(entry.fixed or "99")
        and entry.byteorder in (None, "big" if stack.target == "s390x" else "little")
        and not entry.package
    )


def share_of(stack):
    """The entries that no stack before this one can show."""
    onnx = [entry for entry in entries() if entry.implementation == "onnx"]
    return [e for e in onnx if next((s for s in STACKS if can_show(s, e)), None) == stack]


def varies(finding):
    varying = [symptom for entry in entries() for symptom in entry.symptom if symptom.varies]
    return any(symptom.shown_by(build(Finding, finding)) for symptom in varying)


def with_marks(stack):
    default = stack.release in ("1.24.0", "debian")
    foreign = pytest.mark.qemu if default else pytest.mark.releases
    marks = [] if stack.target == "native" else [foreign]
    return pytest.param(stack, id=f"{stack.release}-{stack.target}", marks=marks)


def test_every_entry_has_a_stack_that_shows_it():
    shown = {entry.id for stack in STACKS for entry in share_of(stack)}
    assert shown == {e.id for e in entries() if e.implementation == "onnx" and not e.package}


@pytest.mark.parametrize("stack", [with_marks(stack) for stack in STACKS])
def test_a_finding_of_each_cause_reproduces(stack):
    wanted = share_of(stack)
    operations = {entry.symptom[0].operations[0].rstrip(".*") for entry in wanted}
    done = stack.run(sorted(operations), TYPES.split())
    assert [(f["operation"], f["case"]) for f in done.findings if not f["known"]] == []
    done.report["findings"] = [f for f in done.findings if f["target"] == stack.target]
    assert {entry.id for entry in wanted} <= done.faults
    # A release that does not know a field cannot spell the model either.
    samples = [f for f in done.samples() if f["fault"]["id"] != "checker-knows-no-ir-9"]
    assert_reproduce([f for f in samples if not varies(f)], *stack.options)


def test_the_reproduction_of_a_fixed_fault_passes_on_the_release_that_fixes_it():
    options = [*(f"--type={t}" for t in TYPES.split()), "--profile=quick"]
    # A fix may lay bare another fault, or turn a silent loss into a refusal, which is a limit.
    still_failing = {(f["operation"], f["case"]) for f in run(*options).findings}
    for old in ("1.16.1", "1.19.1"):
        done = run(f"--with=onnx=={old}", *options)
        # Before 1.19 the narrow types had other dtypes, which those scripts name.
        portable = (
            ("FLOAT", "INT32", "INT64", "STRING", "COMPLEX64") if old == "1.16.1" else TYPES.split()
        )
        done.report["findings"] = [
            f
            for f in done.findings
            if f["fault"]["fixed_in"]
            and not varies(f)
            and f["type"] in portable
            and (f["operation"], f["case"]) not in still_failing
        ]
        scripts = [finding["reproduce"] for finding in done.samples()]
        assert len(scripts) > 10
        assert [(s, e) for s, e in zip(scripts, errors_of(scripts), strict=True) if e] == []
