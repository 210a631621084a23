"""What every rule must be like."""

import hashlib
import tempfile
from functools import cache
from pathlib import Path

import onnx
import pytest
from running import CHECKOUT, run_pytest

from onnx_conformance.common.files import write_all
from onnx_conformance.errors import CannotRun
from onnx_conformance.judge.patterns import PATTERNS
from onnx_conformance.operations.table import OPERATIONS
from onnx_conformance.rules.samples import Sampling
from onnx_conformance.runner.settings import DEFAULTS
from onnx_conformance.runner.suite import rules, rules_by_module
from onnx_conformance.runner.trials import trials_of
from onnx_conformance.spec.types import TYPES


@cache
def golden_cases(id):
    trials = [
        t for rule in rules() for t in trials_of(rule, DEFAULTS, [id]) if t.inputs == "golden"
    ]
    return [case for trial in trials for case in trial.cases(DEFAULTS)]


def variants(id):
    """The fixed cases by name, and each other variant with a + before it."""
    cases = golden_cases(id)
    return {c.variant if c.sample is None else f"+{c.variant}" for c in cases}


@pytest.mark.parametrize("id", OPERATIONS)
def test_calls_suit_the_signature_and_have_ids_of_their_own(id):
    cases = golden_cases(id)
    assert len({case.id for case in cases}) == len(cases) > 0
    for names in {tuple(case.arguments) for case in cases}:
        OPERATIONS[id].signature.bind(**dict.fromkeys(names))


def test_the_ids_of_operations_cases_and_patterns_are_permanent():
    pinned = dict(
        line.split(":")
        for line in Path(__file__).with_name("permanent_ids.txt").read_text().splitlines()
    )
    today = {id: variants(id) for id in OPERATIONS} | {"patterns": set(PATTERNS)}
    assert {id: set(names.split()) for id, names in pinned.items()} == today


def test_every_rule_has_a_clause_and_a_source():
    for rule in rules():
        assert rule.source
        assert rule.clause.endswith("."), rule.name


def test_a_vector_name_that_matches_nothing_is_an_error():
    with pytest.raises(CannotRun, match="Did you mean 'rank-3'"):
        Sampling(description="", vectors=("rank3",))


@pytest.mark.parametrize("keyword", ["golden", "generated", *OPERATIONS, *TYPES])
def test_a_keyword_selects_by_parameter_and_never_by_name_alone(keyword):
    for module, members in rules_by_module().items():
        for rule in members:
            if keyword.lower() in f"{module} {rule.name}":
                for trial in trials_of(rule, DEFAULTS, OPERATIONS):
                    assert keyword.lower() in "-".join(trial.cell).lower(), rule.name


def test_verbose_output_reads_as_a_list_of_clauses():
    listed = run_pytest("-vv", "-k", "to_array.raw and golden", "--type=INT16", cwd=CHECKOUT).stdout
    for name in ("test_raw_data_is_read_as_little_endian", "test_short_raw_data_is_refused"):
        assert f"test_reading.py::{name}[golden-to_array.raw-INT16] PASSED" in listed


@pytest.mark.parametrize("id", OPERATIONS)
def test_a_model_that_may_not_be_refused_passes_onnxs_full_check(id):
    seen = set()
    for case in golden_cases(id):
        if case.has_piece and "files" in case.given:  # test_models.py checks each placement
            continue
        files = case.arguments.get("files", {}) | {}
        if "model" in case.arguments:
            files["model.onnx"] = case.arguments["model"]
        digest = hashlib.sha256(repr(files).encode()).digest()
        requirement = case.requirement
        if "model.onnx" not in files or requirement.must_refuse or digest in seen:
            continue
        if requirement.may_refuse and id.startswith("runtime."):  # which says why it is not valid
            continue
        if id == "version_converter" and case.variant.startswith("Reshape+constant"):
            continue  # which the rule lets be refused, and says why
        if id in ("external.large", "runtime.memory.arrays"):  # whose data file is not given
            continue
        seen.add(digest)
        with tempfile.TemporaryDirectory() as folder:
            write_all(Path(folder), files)
            onnx.checker.check_model(Path(folder, "model.onnx"), full_check=True)
        model = onnx.ModelProto.FromString(files["model.onnx"])
        needed = max(case.type.opset, 21 if "Transpose" in str(model.graph.node) else 0)
        if not (case.has_piece or id.startswith(("reference.", "runtime.sparse.indices"))):
            assert model.opset_import[0].version <= needed
