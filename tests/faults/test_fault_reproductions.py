"""A reproduction needs only the library, and fails as the finding did."""

import pytest
from release_runs import Stack
from running import assert_reproduce, errors_of, run

from onnx_conformance.common.versions import release_of
from onnx_conformance.faults.catalogue import entries

# Between them, these meet every fault in onnx's catalogue.
TYPES = "FLOAT INT32 INT64 STRING COMPLEX64 BFLOAT16 FLOAT8E4M3FNUZ FLOAT8E8M0 FLOAT6E2M3 INT4"
STACKS = [
    *(Stack(version) for version in ("1.24.0", "1.19.1", "1.16.1", "1.17.0", "1.14.1", "1.15.0")),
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
    assert_reproduce(done.samples(), *stack.options)


def test_the_reproduction_of_a_fixed_fault_passes_on_the_release_that_fixes_it():
    for old in ("1.16.1", "1.19.1"):
        done = run(
            f"--with=onnx=={old}", *(f"--type={t}" for t in TYPES.split()), "--profile=quick"
        )
        # Before 1.19 the narrow types had other dtypes, which those scripts name.
        portable = (
            ("FLOAT", "INT32", "INT64", "STRING", "COMPLEX64") if old == "1.16.1" else TYPES.split()
        )
        # What the printer once dropped of these, it now refuses, which is a limit.
        now_refused = {("transform.onnx_text", "COMPLEX64"), ("transform.onnx_text", "INT4")}
        done.report["findings"] = [
            f
            for f in done.findings
            if f["fault"]["fixed_in"]
            and f["type"] in portable
            and (f["operation"], f["type"]) not in now_refused
        ]
        scripts = [finding["reproduce"] for finding in done.samples()]
        assert len(scripts) > 10
        assert [(s, e) for s, e in zip(scripts, errors_of(scripts), strict=True) if e] == []
