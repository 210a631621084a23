"""Run the checks of examples/ecosystem on s390x, and write docs/ecosystem.md."""

from __future__ import annotations

import ast
import subprocess
import sys
import tempfile
from pathlib import Path

from onnx_conformance.reports.storage import load
from onnx_conformance.reports.studies import Observation, Result

ROOT = Path(__file__).parents[1]
CHECKS = ROOT / "examples/ecosystem"
# Each has the checks test_NAME.py.
FROM_THE_INDEX = {
    "onnx-graphsurgeon": "0.6.1",
    "onnxconverter-common": "1.16.0",
    "onnxslim": "0.1.99",
    "onnxscript": "0.7.2",
    "onnx-array-api": "0.3.3",
    "spox": "0.18.2",
    "onnx-tool": "1.0.1",
}
FROM_DEBIAN = {"onnxruntime": "1.21"}
ONNX = "1.24.0"
NO_WHEEL_FOR_S390X = ["scipy"]

PAGE = """\
# Published libraries on s390x

`make ecosystem` runs the short checks in [`examples/ecosystem`](../examples/ecosystem) through
[`compare`](compare.md), and writes this page. They run on onnx {onnx}, but ONNX Runtime's run on
Debian's builds. "Right" speaks only of the check beside it. tf2onnx is left out, since importing it
needs TensorFlow, which has no wheel for s390x.

{table}

To check your own library, copy one of those files and `stored.py`, which has the helpers
that appear below, and run:

    onnx-conformance compare --target s390x --with ./your-library -- python -m pytest test_yours.py

## Reproductions
"""


def file_of(library: str) -> str:
    return f"test_{library.replace('-', '_')}.py"


def compare(libraries: dict[str, str], options: list[str]) -> dict[str, Observation]:
    """By test. One that passes on both sides has none."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        command = [sys.executable, "-m", "onnx_conformance", "compare", "--target=s390x", *options]
        tests = ["python", "-m", "pytest", "--noconftest", "--rootdir=.", "-c/dev/null"]
        tests += ["-pno:cacheprovider", *map(file_of, libraries)]
        status = subprocess.call([*command, f"--report={report}", "--", *tests], cwd=CHECKS)
        if status not in (0, 1):
            sys.exit("A comparison had no verdict, so the page is left as it is.")
        observations = load(report).studies[0].observations
    # A library that did not import, or a test that was skipped, has shown nothing.
    for each in observations:
        if "::" not in each.subject or each.result == Result.NOT_CHECKED:
            sys.exit(f"{each.subject} was not judged, so the page is left as it is.")
    return {each.subject: each for each in observations}


def reproduction(source: str, test: ast.FunctionDef, observation: Observation) -> str:
    imports = source[: source.index("\ndef ")].strip()
    failure = observation.detail.rpartition("s390x: ")[2].splitlines()[0].partition(": ")[2]
    return f"```python\n{imports}\n\n\n{ast.get_source_segment(source, test)}\n```\n\n    {failure}"


def page(failures: dict[str, Observation]) -> str:
    rows, sections = ["| Library | Check | Verdict |", "|---|---|---|"], []
    for library, version in (FROM_THE_INDEX | FROM_DEBIAN).items():
        source = (CHECKS / file_of(library)).read_text("utf-8")
        for test in ast.parse(source).body:
            if not isinstance(test, ast.FunctionDef):
                continue
            check, verdict = ast.get_docstring(test), "Right"
            if failure := failures.get(f"{file_of(library)}::{test.name}"):
                verdict = failure.heading.replace("Tests that fail", "**Wrong") + "**"
                text = reproduction(source, test, failure)
                sections.append(f"\n### {library}: `{test.name}`\n\n{text}\n")
            rows.append(f"| {library} {version} | {check} | {verdict} |")
    return PAGE.format(onnx=ONNX, table="\n".join(rows)) + "".join(sections)


def main() -> None:
    pins = [
        f"--with={name}=={version}" for name, version in {"onnx": ONNX, **FROM_THE_INDEX}.items()
    ]
    failures = compare(FROM_THE_INDEX, pins + [f"--without={name}" for name in NO_WHEEL_FOR_S390X])
    failures |= compare(
        FROM_DEBIAN, ["--stack=debian", *(f"--with={name}" for name in FROM_DEBIAN)]
    )
    (ROOT / "docs/ecosystem.md").write_text(page(failures), "utf-8")


if __name__ == "__main__":
    main()
