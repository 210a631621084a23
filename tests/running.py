"""Runs the command line and pytest as a user does, and keeps what they said."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
IMPLEMENTATIONS = Path(__file__).with_name("implementations")
COMMAND = [sys.executable, "-m", "onnx_conformance"]


@dataclass
class Done:
    returncode: int
    stdout: str
    stderr: str
    report: dict | None = None

    @property
    def output(self):
        """With each stretch of white space as one space, since the summary wraps."""
        return " ".join((self.stdout + self.stderr).split())

    @property
    def verdict(self):
        words = ("CONFORMS", "NO NEW FAULTS", "DIVERGES", "COULD NOT RUN")
        [line] = [line for line in self.stdout.splitlines() if line.startswith(words)]
        return line

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def faults(self):
        return {finding["fault"] and finding["fault"]["id"] for finding in self.findings}

    def count(self, *outcomes):
        """Cases with these outcomes, or with any."""
        counts = [item for run in self.report["runs"] for item in run["counts"].items()]
        return sum(number for outcome, number in counts if outcome in outcomes or not outcomes)

    @property
    def judged(self):
        """The operations that had a case judged."""
        cells = (cell for run in self.report["runs"] for cell in run["cells"])
        return {c["operation"] for c in cells if c["counts"].keys() - {"unsupported", "untried"}}

    def samples(self):
        """The largest finding of each fault, operation and pattern: a small one can be luck."""
        return {
            (f["fault"] and f["fault"]["id"], f["operation"], f["patterns"][0]): f
            for f in sorted(self.findings, key=lambda finding: finding["elements"])
        }.values()


def call(*command, cwd=None, variables=None, **options):
    """The implementations of these tests can be imported, by name."""
    env = os.environ | {"PYTHONPATH": str(IMPLEMENTATIONS)} | (variables or {})
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=1800,
        **options,
    )
    return Done(done.returncode, done.stdout, done.stderr)


def cli(*arguments, **options):
    return call(*COMMAND, *arguments, **options)


def run(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        done = cli("run", f"--report={path}", *arguments, **{"cwd": folder, **options})
        done.report = json.loads(path.read_text("utf-8"))
    return done


def run_pytest(*arguments, flags=(), **options):
    command = [sys.executable, *flags, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    return call(*command, *arguments, **options)


_DRIVER = """
import ast, sys
for script in ast.literal_eval(sys.stdin.read()):
    try:
        exec(script, {})
        print()
    except Exception as error:
        print(type(error).__name__ + ":", *str(error).split())
"""


def errors_of(scripts, *environment):
    """The error that each script ends in; empty if none. `environment` has options for `exec`."""
    python = [*COMMAND, "exec", *environment, "--", "python"] if environment else [sys.executable]
    done = call(*python, "-Xutf8", "-Wignore", "-c", _DRIVER, input=ascii(list(scripts)))
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def assert_reproduce(findings, *environment):
    """Each script must fail as its case did, and not for a fault of its own."""
    findings = [finding for finding in findings if finding["outcome"] != "crashed"]
    assert findings
    errors = errors_of([finding["reproduce"] for finding in findings], *environment)
    for finding, error in zip(findings, errors, strict=True):
        assert "onnx_conformance" not in finding["reproduce"]
        refused = finding["outcome"] == "refused"
        due = " ".join(finding["detail"].split())[:40] if refused else "AssertionError"
        assert error.startswith(due.partition(" (in")[0].strip()), (error, finding["reproduce"])
