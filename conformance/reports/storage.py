"""Reports as JSON files: writing, reading and merging."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common import files
from ..common.records import Malformed, build
from ..errors import CannotRun
from ..judge.outcomes import FAILED
from .model import FORMAT, Report
from .studies import Reason, Result

MAX_BYTES = 512 * 2**20
_FIRST_HEADINGS = {
    "Tests that fail everywhere": Reason.FAILS_EVERYWHERE.id,
    "Tensors that differ only in the last places, as processors round differently": (
        Reason.WITHIN_TOLERANCE.id
    ),
    "Repair": Reason.REPAIRED.id,
}
_OF_AN_EARLIER_RUN = "The results in this report are those of an earlier run."
_NO_RUNS = "one of the merged reports has no runs"


def dumps(report: Report) -> str:
    return _as_json(vars(report))


def _as_json(document: dict[str, object]) -> str:
    """In ASCII, with the format version first."""
    document = {"format": FORMAT} | document
    return json.dumps(document, default=vars, separators=(",", ":")) + "\n"


def save(report: Report, path: Path | str) -> None:
    if report.errors and not (report.runs or report.studies or files.is_special(Path(path))):
        void(path, "\n".join(report.errors))
        return
    files.require_replaceable(path, "a JSON report", is_report)
    files.write(path, dumps(report).encode())


def void(path: Path | str, reason: str) -> None:
    """Take the verdict from an earlier report, so that it cannot pass for this run's.

    What it found stays in it until this run has results of its own.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise CannotRun(f"Cannot write {path}: its folder does not exist.")
    files.require_replaceable(path, "a JSON report", is_report)
    if files.is_special(path):  # a pipe would carry two reports
        return
    document = vars(Report.of_error(reason))
    with suppress(CannotRun):  # there is none, or it is cut short
        earlier = _parse(path)
        if isinstance(earlier, dict) and (earlier.get("runs") or earlier.get("studies")):
            errors = [
                e for e in earlier.get("errors", []) if not str(e).endswith(_OF_AN_EARLIER_RUN)
            ]
            document = earlier | {"errors": [*errors, f"{reason}\n{_OF_AN_EARLIER_RUN}"]}
    files.write(path, _as_json(document).encode())


def is_report(path: Path) -> bool:
    """Of any format. One that begins as `dumps` does counts even if it is cut short."""
    with path.open("rb") as file:
        if re.match(rb'\{"format":\d+,"runs":', file.read(32)):
            return True
    try:
        document = _parse(path)
    except CannotRun:
        return False
    return isinstance(document, dict) and {"format", "runs", "findings"} <= document.keys()


def load(path: Path | str) -> Report:
    document = _parse(Path(path))
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise CannotRun(f"{path} is not an onnx-conformance report: it has no format number")
    if version > FORMAT:
        raise CannotRun(
            f"{path} has report format {version}, newer than format {FORMAT}, which this release "
            "reads; upgrade onnx-conformance"
        )
    _give_results(document)
    try:
        report = build(Report, document, ignore_unknown=True)
        _check(report)
    except Malformed as error:
        raise CannotRun(f"{path} is not a valid onnx-conformance report: {error}") from error
    return report


def merge(reports: Iterable[Report]) -> Report:
    """All runs side by side. The result is strict if any part is, so no failure is lost."""
    merged = Report([], [], [])
    for report in reports:
        offset, errors = len(merged.runs), report.errors
        # Such a job must not disappear among those that ran.
        if not (report.runs or report.studies or errors):
            errors = [_NO_RUNS]
        merged = Report(
            runs=merged.runs + report.runs,
            findings=merged.findings + [replace(f, run=f.run + offset) for f in report.findings],
            choices=merged.choices + [replace(c, run=c.run + offset) for c in report.choices],
            strict=merged.strict or report.strict,
            problems=merged.problems + report.problems,
            errors=merged.errors + errors,
            gone=merged.gone + [replace(gone, run=gone.run + offset) for gone in report.gone],
            studies=merged.studies + report.studies,
        )
    return merged


def _parse(path: Path) -> object:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CannotRun(f"{path} is larger than a report may be ({MAX_BYTES // 2**20} MiB)")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    except RecursionError as error:
        raise CannotRun(f"{path} is nested too deeply to be a report") from error
    except ValueError as error:
        raise CannotRun(f"{path} is truncated or is not JSON: {error}") from error


def _give_results(document: Any) -> None:
    """The first reports of studies have a heading for each observation, and no result."""
    with suppress(TypeError, KeyError, AttributeError):  # `build` names what is malformed
        for each in (each for study in document["studies"] for each in study["observations"]):
            result = Result.DIFFERENT if each["fails"] else Result.NOT_CHECKED
            each.setdefault("reason", _FIRST_HEADINGS.get(each["heading"], ""))
            each.setdefault("result", Result.SAME if each["heading"] in _FIRST_HEADINGS else result)


def _check(report: Report) -> None:
    """What the renderings rely on, beyond the type of each field."""
    runs = range(len(report.runs))
    for index, finding in enumerate(report.findings):
        if finding.run not in runs:
            raise Malformed(f"findings[{index}].run names no run")
        if finding.outcome not in FAILED:
            raise Malformed(f"findings[{index}].outcome is not diverged, refused or crashed")
        if not finding.patterns:
            raise Malformed(f"findings[{index}].patterns is empty")
    for index, choice in enumerate(report.choices):
        if choice.run not in runs:
            raise Malformed(f"choices[{index}].run names no run")
    for index, gone in enumerate(report.gone):
        if gone.run not in runs:
            raise Malformed(f"gone[{index}].run names no run")
