import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report_samples import HOSTILE, OPEN, TYPES, error, finding, report

from onnx_conformance.baselines import entries, staleness, updating
from onnx_conformance.errors import CannotRun
from onnx_conformance.reports.storage import merge

HEAD = "# Our faults.\n\n"
FIRST = """\
# Reported upstream.
[[accept]]
implementation = "onnx"
targets = ["s390x"]
operation = "from_array"
types = ["FLOAT", "DOUBLE"]  # the ones we ship
pattern = "host-order"
reason = 'until we upgrade'

"""
SECOND = """\
# Nobody reads these.
[[accept]]
implementation = "onnx"
targets = ["s390x", "i386"]
operation = "to_array.raw"
types = ["FLOAT", "INT16"]
pattern = "refused:TypeError"
reason = "unused"

"""
FOOT = "# Keep this file short.\n"
TEXT = HEAD + FIRST + SECOND + FOOT
SWAPS = [finding(), finding("DOUBLE")]
REFUSALS = [
    error("refused", "TypeError: no", operation="to_array.raw", type=name)
    for name in ("FLOAT", "INT16")
]


def golden_ids(operation, type):
    return [f"{type}/one", f"{type}/two"]


def update(run, path):
    updating.update(run, path, golden_ids)


def applied_to(run, path):
    baseline = entries.load(path)
    findings = [baseline.marked(each) for each in run.findings]
    problems = staleness.problems(baseline, run, path, golden_ids)
    return replace(run, findings=findings, problems=problems)


def narrowed(text, *cases):
    return text.rstrip("\n") + f"\ncases = {json.dumps(cases)}\n\n"


NARROW_FIRST = narrowed(FIRST, "FLOAT/one", "DOUBLE/one")
NARROW_SECOND = narrowed(SECOND, "FLOAT/one", "INT16/one")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "baseline.toml"
    path.write_text(TEXT)
    return path


def test_accepted_faults_pass_with_their_reasons(path):
    applied = applied_to(report("s390x", SWAPS + REFUSALS), path)
    assert [f.accepted for f in applied.findings] == ["until we upgrade"] * 2 + ["unused"] * 2
    assert applied.exit_code == 0


@pytest.mark.parametrize(
    ("index", "change"),
    [
        (0, {"target": "i386"}),
        (0, {"implementation": "onnx-ir"}),
        (0, {"operation": "to_array.raw"}),
        (0, {"type": "INT16"}),
        (0, {"patterns": ["column-major"]}),
        (2, {"detail": "ValueError: no"}),
    ],
)
def test_an_entry_accepts_nothing_else(index, change, path):
    accepted = report("s390x", SWAPS + REFUSALS).findings[index]
    assert entries.load(path).reason(accepted)
    assert entries.load(path).reason(replace(accepted, **change)) is None


def test_an_entry_that_no_longer_fails_is_an_error(path):
    applied = applied_to(report("s390x", SWAPS[:1] + REFUSALS), path)
    (problem,) = applied.problems
    assert re.search("entry 1 is stale.* for DOUBLE on s390x", problem)
    assert applied.exit_code == 1


PARTIAL = {
    "another target": report("native"),
    "another implementation": report(implementation="onnx-ir"),
    "other operations": report(operations=["to_array.typed"]),
    "other types": report(types=["BOOL"]),
    "unsupported": report(unsupported=TYPES),
    "generated input only": report(inputs=["generated"]),
}


@pytest.mark.parametrize("partial", PARTIAL.values(), ids=PARTIAL)
def test_a_partial_run_leaves_entries_alone(partial, path):
    assert applied_to(partial, path).problems == []
    update(partial, path)
    assert path.read_text() == TEXT


def test_a_fault_of_generated_input_does_not_flicker(tmp_path):
    path, lucky = tmp_path / "new.toml", report(findings=[finding(inputs="generated")])
    update(lucky, path)
    update(report(seed=1), path)
    for run in (lucky, report(seed=1), report(profile="deep"), report(inputs=["golden"])):
        assert applied_to(run, path).exit_code == 0


def test_an_entry_keeps_its_reason_when_only_generated_input_still_fails(path):
    update(report("s390x", [finding(inputs="generated"), *REFUSALS]), path)
    entry = entries.load(path).accept[-1]
    assert (entry.types, entry.generated_only, entry.reason) == (
        ["FLOAT"],
        True,
        "until we upgrade",
    )


@pytest.mark.parametrize(
    ("left", "expected"),
    [
        (REFUSALS, HEAD + NARROW_SECOND + FOOT),
        (SWAPS, HEAD + NARROW_FIRST + FOOT),
        ([], HEAD + FOOT),
        (
            SWAPS[:1] + REFUSALS,
            HEAD + narrowed(FIRST.replace(', "DOUBLE"', ""), "FLOAT/one") + NARROW_SECOND + FOOT,
        ),
    ],
    ids=["first", "last", "both", "one type"],
)
def test_updating_removes_what_is_stale_and_keeps_other_comments(left, expected, path):
    refusals = [f for f in left if f in REFUSALS]
    update(merge([report("s390x", left), report("i386", refusals)]), path)
    assert path.read_text() == expected


def test_updating_splits_an_entry_that_was_mended_on_one_target(path):
    update(report("i386", REFUSALS[:1]), path)
    assert [(e.targets, e.types, e.reason) for e in entries.load(path).accept[1:]] == [
        (["s390x"], ["FLOAT", "INT16"], "unused"),
        (["i386"], ["FLOAT"], "unused"),
    ]


def test_updating_appends_one_entry_for_a_new_fault(path):
    new = [finding(name, patterns=["padding"], diagnosis=HOSTILE) for name in TYPES]
    ambiguous = finding(inputs="generated", patterns=["column-major", "padding"])
    update(report("s390x", [ambiguous, *SWAPS, *REFUSALS, *new]), path)
    assert path.read_text().startswith(HEAD + NARROW_FIRST)
    entry = entries.load(path).accept[-1]
    assert (entry.pattern, entry.types) == ("padding", sorted(TYPES))


@pytest.mark.parametrize("strict", [False, True])
def test_a_known_open_fault_needs_an_entry_only_when_strict(strict, tmp_path):
    run = replace(report(findings=[finding(fault=OPEN)]), strict=strict)
    update(run, tmp_path / "new.toml")
    assert len(entries.load(tmp_path / "new.toml").accept) == strict


FINDINGS = st.builds(
    finding,
    st.sampled_from(TYPES),
    inputs=st.sampled_from(["golden", "generated"]),
    patterns=st.lists(
        st.sampled_from(["padding", "shape", "zeros", "unexplained"]), min_size=1, unique=True
    ),
)
REPORTS = st.builds(
    lambda big, small: merge([report("s390x", big), report("i386", small)]),
    st.lists(FINDINGS),
    st.lists(FINDINGS),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(REPORTS, min_size=1, max_size=3))
def test_after_an_update_the_run_passes_and_a_second_changes_nothing(tmp_path_factory, history):
    path = tmp_path_factory.mktemp("history") / "baseline.toml"
    for run in history:
        update(run, path)
        written = path.read_text()
        assert applied_to(run, path).exit_code == 0
        update(run, path)
        assert path.read_text() == written


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("targets", "target", "entry 1: unknown key 'target'; did you mean 'targets'"),
        ("[[accept]]", "[[acept]]", "'acept' is unknown"),
        ('["s390x"]', '"s390x"', "entry 1: targets must be a list"),
        ('reason = "unused"', "", "entry 2: reason is missing"),
        ('"unused"', '" "', "entry 2: reason is empty"),
        ('"from_array"', '"from_aray"', "entry 1: .*Did you mean 'from_array'"),
        ('"DOUBLE"', '"FLOAT64"', "entry 1: There is no type 'FLOAT64'"),
        ('"host-order"', '"host_order"', "entry 1: .*Did you mean 'host-order'"),
        ('"unused"', '"unused"\ncases = ["one"]', "entry 2: the case 'one' must begin with"),
        ('"onnx"', "onnx", "not valid TOML.*line 5"),
    ],
)
def test_a_typo_is_named_and_the_file_left_alone(old, new, message, path):
    path.write_text(TEXT.replace(old, new))
    with pytest.raises(CannotRun, match=f"baseline.toml.*{message}"):
        update(report(), path)
    assert path.read_text() == TEXT.replace(old, new)


def test_a_missing_baseline_names_the_remedy(tmp_path):
    with pytest.raises(CannotRun, match="--update-baseline"):
        entries.load(tmp_path / "none.toml")


def test_a_baseline_saved_on_windows_updates_alike_and_stays_so(path):
    path.write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    update(merge([report("s390x", REFUSALS), report("i386", REFUSALS)]), path)
    due = (HEAD + NARROW_SECOND + FOOT).replace("\n", "\r\n").encode("utf-8-sig")
    assert path.read_bytes() == due


def test_a_stored_entry_for_unexplained_bits_still_covers_zeros(path):
    path.write_text(FIRST.replace("host-order", "unexplained"))
    findings = [finding(patterns=[name]) for name in ("zeros", "unexplained", "byte-swap")]
    accepted = [bool(entries.load(path).reason(f)) for f in report(findings=findings).findings]
    assert accepted == [True, True, False]


def test_the_manuals_example_accepts_its_fault(path):
    manual = Path(__file__).parents[2] / "docs" / "baselines.md"
    path.write_text(re.search(r"```toml\n(.*?)```", manual.read_text(), re.DOTALL)[1])
    assert applied_to(report("s390x", SWAPS), path).exit_code == 0
