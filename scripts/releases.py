"""Run the suite on each onnx release and architecture, and write docs/releases.md.

A report that is already in the folder, named like 1.19.1-s390x.json, is used as it is. Delete it
to run that part again."""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from onnx_conformance.common.versions import release_of
from onnx_conformance.errors import CannotRun
from onnx_conformance.faults.catalogue import Entry, entries
from onnx_conformance.reports.model import Finding, Run, judged
from onnx_conformance.reports.storage import load
from onnx_conformance.runner.settings import PROFILES
from onnx_conformance.targets.table import TARGETS

ROOT = Path(__file__).parents[1]
DEBIAN = "debian"
# One of each minor release, newest first.
RELEASES = "1.24.0 1.23.2 1.22.0 1.21.0 1.20.1 1.19.1 1.18.0 1.17.0 1.16.1 1.15.0 1.14.1".split()  # noqa: SIM905
ROWS = [*RELEASES, DEBIAN]
COLUMNS = ["native", *TARGETS]
# Each job brings its native control, which fills the first column.
JOBS = [(RELEASES[0], target) for target in TARGETS] + [(row, "s390x") for row in ROWS[1:]]

PAGE = """\
# onnx releases by architecture

`make releases` runs the suite on each release and writes this page from the reports. It calls
`scripts/releases.py`, whose `--help` has the options. These runs used {inputs}.
The native host is {host}, and the other architectures run under QEMU.

## Verdicts

A cell counts the faults that the run met. A fault that a later release has **fixed** fails the run,
and one that is [**unfixed**](known-faults.md#unfixed-in-onnx) does not. A case that
is **not catalogued** fails it too. Limits are not counted.

{verdicts}

To run one cell: `onnx-conformance run --target s390x --with onnx==1.19.1`, or `--stack debian`.

## Cases

Types and operations that a release does not offer are unsupported. Counts are of the native run.

{cases}

## Fixed faults

"Seen in" gives the oldest and newest release above in which a run met the fault.

{faults}
"""


@dataclass(frozen=True)
class Result:
    run: Run
    findings: list[Finding]


Matrix = dict[tuple[str, str], Result]  # by row and column


def report_path(folder: Path, row: str, target: str) -> Path:
    return folder / f"{row}-{target}.json"


def run_job(row: str, target: str, profile: str, report: Path) -> None:
    stack = "--stack=debian" if row == DEBIAN else f"--with=onnx=={row}"
    options = [stack, f"--target={target}", f"--profile={profile}", f"--report={report}"]
    report.parent.mkdir(parents=True, exist_ok=True)
    print("onnx-conformance run", *options, file=sys.stderr)
    command = [sys.executable, "-m", "onnx_conformance", "run", *options]
    if subprocess.call(command, stdout=subprocess.DEVNULL) not in (0, 1):
        report.unlink(missing_ok=True)  # part of a run would look like a release with fewer faults
        print(f"{row} on {target} could not run", file=sys.stderr)


def read_matrix(folder: Path) -> Matrix:
    matrix: Matrix = {}
    for row, target in product(ROWS, COLUMNS):
        if not (path := report_path(folder, row, target)).exists():
            continue
        report = load(path)
        if report.exit_code == 2:
            raise CannotRun(f"{path} is of a run that did not finish; delete it")
        for index, run in enumerate(report.runs):
            if row not in (DEBIAN, run.version):
                raise CannotRun(f"{path} is of onnx {run.version}; delete it")
            findings = [finding for finding in report.findings if finding.run == index]
            matrix.setdefault((row, run.target), Result(run, findings))
    return matrix


def verdict(result: Result | None) -> str:
    if result is None:
        return "not run"
    known = {finding.fault for finding in result.findings if finding.fault}
    faults = {fault for fault in known if not fault.limit}
    counts = {
        "fixed": sum(fault.fixed_in is not None for fault in faults),
        "unfixed": sum(fault.fixed_in is None for fault in faults),
        "cases not catalogued": sum(not finding.known for finding in result.findings),
    }
    failed = any(finding.fails(strict=False) for finding in result.findings)
    listed = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    word = "fails" if failed else "passes"
    return f"{word}: {listed}" if listed else word


def label(row: str, matrix: Matrix) -> str:
    if row != DEBIAN:
        return row
    result = matrix.get((row, "native"))
    return f"{result.run.version} (Debian)" if result else "Debian"


def case_rows(matrix: Matrix) -> Iterator[list[str]]:
    for row in ROWS:
        if result := matrix.get((row, "native")):
            run = result.run
            unsupported = run.counts["unsupported"]
            cases = judged(run.counts)
            counts = (len(run.types), cases, cases - run.counts["pass"], unsupported)
            libraries = [run.versions.get(name, "") for name in ("numpy", "protobuf")]
            yield [label(row, matrix), *libraries, *(f"{count:,}" for count in counts)]


def seen_in(entry: Entry, matrix: Matrix) -> str:
    runs = [
        result.run
        for result in matrix.values()
        if any(finding.fault and finding.fault.id == entry.id for finding in result.findings)
    ]
    if not runs:
        return "no run"
    versions = sorted({run.version for run in runs}, key=release_of)
    targets = sorted({run.target for run in runs})
    only = "" if "native" in targets else f", only on {', '.join(targets)}"
    return " to ".join(dict.fromkeys([versions[0], versions[-1]])) + only


def described(entry: Entry) -> str:
    return f"A limit: {entry.cause}" if entry.limit else entry.cause


def fault_rows(matrix: Matrix) -> Iterator[list[str]]:
    # The runs have the newest dependencies, so a fault of one of those is never seen.
    fixed = [
        (e.fixed, e) for e in entries() if e.implementation == "onnx" and e.fixed and not e.package
    ]
    for version, entry in sorted(fixed, key=lambda pair: release_of(pair[0]), reverse=True):
        yield [f"`{entry.id}`", seen_in(entry, matrix), version, described(entry)]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def page(matrix: Matrix) -> str:
    runs = [result.run for result in matrix.values()]
    verdicts = (
        [label(row, matrix), *(verdict(matrix.get((row, column))) for column in COLUMNS)]
        for row in ROWS
    )
    counted = ["Types", "Judged", "Failed", "Unsupported"]
    return PAGE.format(
        inputs=" and ".join(sorted({f"the {r.profile} profile with seed {r.seed}" for r in runs})),
        host=" and ".join(sorted({run.platform for run in runs if run.target == "native"})),
        verdicts=table(["onnx", *COLUMNS], verdicts),
        cases=table(["onnx", "NumPy", "protobuf", *counted], case_rows(matrix)),
        faults=table(["Fault", "Seen in", "Fixed in", "Cause"], fault_rows(matrix)),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=Path, default=ROOT / "build/releases", metavar="FOLDER")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/releases.md", metavar="FILE")
    parser.add_argument("--profile", choices=PROFILES, default="default")
    parser.add_argument("--no-run", action="store_true", help="use only the reports in the folder")
    options = parser.parse_args()
    for row, target in [] if options.no_run else JOBS:
        if not (report := report_path(options.reports, row, target)).exists():
            run_job(row, target, options.profile, report)
    try:
        if not (matrix := read_matrix(options.reports)):
            raise CannotRun(f"there are no reports in {options.reports}")
    except CannotRun as error:
        print(error, file=sys.stderr)
        return 2
    options.output.write_text(page(matrix), "utf-8")
    return 0 if options.no_run or all(job in matrix for job in JOBS) else 2


if __name__ == "__main__":
    sys.exit(main())
