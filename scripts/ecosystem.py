"""Run the suite on each library of examples/ecosystem, and its own tests; write the page."""

from __future__ import annotations

import argparse
import ast
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from onnx_conformance.common.grouping import unique
from onnx_conformance.common.wording import count
from onnx_conformance.reports.model import Finding, Report, judged
from onnx_conformance.reports.storage import load
from onnx_conformance.reports.studies import Reason, Result
from onnx_conformance.summary.causes import by_cause, cases_of, extent

ROOT = Path(__file__).parents[1]
ADAPTERS = ROOT / "examples/ecosystem"
ONNX = "1.24.0"
TARGET = "s390x"


class Library(NamedTuple):
    name: str
    version: str = ""  # Debian's has none to choose
    has_tests: bool = False  # in its source package

    @property
    def module(self) -> str:
        return "with_" + self.name.replace("-", "_")

    @property
    def options(self) -> list[str]:
        if not self.version:
            return ["--stack=debian", f"--with={self.name}"]
        # SciPy has no wheel for s390x.
        return [f"--with=onnx=={ONNX}", f"--with={self.name}=={self.version}", "--without=scipy"]


LIBRARIES = [
    Library("onnxslim", "0.1.99", has_tests=True),
    Library("onnxscript", "0.7.2"),
    Library("onnx-graphsurgeon", "0.6.1"),
    Library("onnx-tool", "1.0.1", has_tests=True),
    Library("onnx-array-api", "0.3.3"),
    Library("spox", "0.18.2", has_tests=True),
    Library("onnxconverter-common", "1.16.0"),
    Library("onnxruntime"),
]

PAGE = """\
# Published libraries on s390x

    cd examples/ecosystem
    onnx-conformance run --target s390x --with onnxslim --impl with_onnxslim:Adapter

That runs the suite on a library through a short adapter. To check your own, copy one from
[`examples/ecosystem`](../examples/ecosystem). `make ecosystem` runs the golden cases of each, on
s390x and on a native control, and writes this page. The libraries run on onnx {onnx}, but ONNX
Runtime's tools run on Debian's builds. tf2onnx is left out, since it needs TensorFlow, which has no
wheel for s390x.

## The suite

A row speaks only of the calls that its adapter makes, and of the types that it names.

| Library | What is called | Cases on s390x | Fail on both | Wrong only on s390x |
|---|---|---|---|---|
{suite}

The command above shows each cause with a reproduction, including those that fail on both sides,
such as a sparse tensor that a tool drops.

## Their own tests

These are the tests in each source package, under [`compare`](compare.md). The other libraries
publish none there. A file that needs more than the library, such as PyTorch or ONNX Runtime, is not
checked. Each `conftest.py` needs one of those too and is left out, so a test that uses its fixtures
fails on both sides.

| Library | Pass on both | Fail on both | Not checked | Differ |
|---|---|---|---|---|
{tests}
"""


def conformance(command: str, library: Library, report: Path, *more: str, cwd: Path) -> None:
    options = [f"--target={TARGET}", f"--report={report}", *library.options, *more]
    subprocess.call([sys.executable, "-m", "onnx_conformance", command, *options], cwd=cwd)


def run_suite(library: Library, report: Path) -> None:
    adapter = f"--impl={library.module}:Adapter"
    conformance("run", library, report, adapter, "--", "-k", "golden", cwd=ADAPTERS)


def run_own_tests(library: Library, report: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += [f"--no-binary={library.name}", f"{library.name}=={library.version}"]
        subprocess.check_call(download, cwd=scratch)
        [archive] = scratch.iterdir()
        shutil.unpack_archive(archive, scratch)
        # The tests alone, so that they import the library as it is installed.
        [tests] = scratch.glob("*/tests")
        shutil.copytree(tests, scratch / "run/tests")
        pytest = ["python", "-m", "pytest", "--noconftest", "--continue-on-collection-errors"]
        pytest += ["-pno:cacheprovider", f"-c{os.devnull}", "--rootdir=.", "tests"]
        pytest += ["--ignore=tests/test_folder.py"]  # onnxslim's, a script that exits on import
        conformance("compare", library, report, "--", *pytest, cwd=scratch / "run")


def finished(path: Path) -> Report:
    report = load(path)
    if not report.has_verdict:
        sys.exit(f"{path} has no verdict, so the page is left as it is.")
    return report


def by_where(report: Report) -> tuple[list[Finding], list[Finding]]:
    """The target's findings in cases that the control passes, and in those that it fails too."""
    on_control = {(f.operation, f.case) for f in report.findings if f.target != TARGET}
    on_target = [finding for finding in report.findings if finding.target == TARGET]
    return (
        [f for f in on_target if (f.operation, f.case) not in on_control],
        [f for f in on_target if (f.operation, f.case) in on_control],
    )


def suite_row(library: Library, report: Report) -> str:
    source = ADAPTERS / f"{library.module}.py"
    adapter = ast.parse(source.read_text("utf-8")).body[-1]
    assert isinstance(adapter, ast.ClassDef)
    [run] = [run for run in report.runs if run.target == TARGET]
    only, both = by_where(report)
    causes = by_cause(only, strict=False)
    wrong = "; ".join(f"**`{cause.name}`** in {extent(cause.findings)}" for cause in causes)
    name = f"[{library.name} {run.version}](../{source.relative_to(ROOT).as_posix()})"
    cases = f"{judged(run.counts):,} of {', '.join(run.types)}"
    verdict = f"{cases_of(both)} | {wrong or 'None'}"
    return f"| {name} | {ast.get_docstring(adapter)} | {cases} | {verdict} |"


def tests_row(library: Library, report: Report) -> str:
    [study] = report.studies
    tests = [each for each in study.observations if "::" in each.subject]
    results = Counter(each.result for each in tests)
    passes = sum("::" in subject for subject in study.same or ())
    failures = sum(each.reason == Reason.FAILS_EVERYWHERE.id for each in tests)
    different = [each for each in tests if each.result == Result.DIFFERENT]
    files = unique(Path(each.subject.partition("::")[0]).name for each in different)
    differ = f"**{len(different)}**, in {', '.join(files)}" if different else "0"
    unimported = len(study.observations) - len(tests)
    unchecked = f"{count(results[Result.NOT_CHECKED], 'test')}, {count(unimported, 'file')}"
    return f"| {library.name} {library.version} | {passes} | {failures} | {unchecked} | {differ} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=Path, default=ROOT / "build/ecosystem")
    parser.add_argument("--only", nargs="*", help="run just these, and keep the other reports")
    arguments = parser.parse_args()
    folder = arguments.reports.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    suite = {library: folder / f"{library.name}.json" for library in LIBRARIES}
    own = {each: folder / f"{each.name}-tests.json" for each in LIBRARIES if each.has_tests}
    for run, reports in ((run_suite, suite), (run_own_tests, own)):
        for library, report in reports.items():
            if arguments.only is None or library.name in arguments.only:
                report.unlink(missing_ok=True)
                run(library, report)
    page = PAGE.format(
        onnx=ONNX,
        suite="\n".join(suite_row(library, finished(path)) for library, path in suite.items()),
        tests="\n".join(tests_row(library, finished(path)) for library, path in own.items()),
    )
    (ROOT / "docs/ecosystem.md").write_text(page, "utf-8")


if __name__ == "__main__":
    main()
