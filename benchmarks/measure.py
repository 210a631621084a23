"""Measure the suite beside the plain one, and print the tables of docs/performance.md."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from throughput import arrays_per_second

from onnx_conformance import strategies
from onnx_conformance.targets.environments import prepare

HERE = Path(__file__).parent.resolve()
COMMAND = [sys.executable, "-m", "onnx_conformance"]
RUN = [*COMMAND, "run", "--target=s390x"]
PLAIN_ARRAYS = 14 * 100


def seconds(*command: object, cwd: Path = HERE.parent, **variables: str) -> float:
    began = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    may_diverge = "run" in command or "report" in command  # as old releases do
    if done.returncode not in ((0, 1) if may_diverge else (0,)):
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - began


def compare(name: str, unit: str, plain: Callable[[], float], ours: Callable[[], float]) -> None:
    """Medians of three, taken in turns so that a change in the machine's load hits both."""
    theirs, mine = map(statistics.median, zip(*[(plain(), ours()) for _ in range(3)], strict=True))
    print(
        f"| {name} | {theirs:.1f} {unit} | {mine:.1f} {unit} | {mine / theirs:.2f}x |", flush=True
    )


def warm(scratch: Path) -> None:
    [guest] = prepare(["s390x"], control=False, pytest=True)
    pytest, junit = ["-m", "pytest", "-p", "no:cacheprovider"], scratch / "plain.xml"

    def plain(*python: str, more: str = "-n0") -> float:
        return seconds(
            *python, *pytest, more, cwd=HERE / "plain", HYPOTHESIS_STORAGE_DIRECTORY=str(scratch)
        )

    def plain_rate() -> float:
        plain(*guest.command, more=f"--junitxml={junit}")
        cases = ElementTree.parse(junit).iter("testcase")
        return PLAIN_ARRAYS / sum(float(case.attrib["time"]) for case in cases)

    seeds = iter(range(100, 200))
    seconds(*RUN, "--type=BOOL")
    print("| | Plain suite | This suite | Ratio |\n|---|---|---|---|")
    compare(
        "Generated arrays judged on s390x", "/s", plain_rate, lambda: arrays_per_second(next(seeds))
    )
    compare(
        "Warm `run --target s390x`, against plain `-n2`",
        "s",
        lambda: plain(*guest.command, more="-n2"),
        lambda: seconds(*RUN),
    )
    compare(
        "Native `pytest -n2`, against plain natively",
        "s",
        lambda: plain(sys.executable),
        lambda: seconds(sys.executable, *pytest, "-n2"),
    )
    compare(
        "One failing operation and type on s390x, against `import onnx` there",
        "s",
        lambda: seconds(*guest.command, "-c", "import onnx"),
        lambda: seconds(*RUN, "--operation=transform.inline", "--type=FLOAT"),
    )
    for shape in ((3, 4), (256, 256)):
        compare(
            f"Drawing FLOAT arrays of shape {shape}, against `hypothesis.extra.numpy`",
            "/s",
            lambda shape=shape: draws_per_second(npst.arrays("f4", shape)),
            lambda shape=shape: draws_per_second(strategies.arrays(types="FLOAT", shape=shape)),
        )


def draws_per_second(strategy: st.SearchStrategy[object]) -> float:
    drawn: list[object] = []

    @settings(max_examples=300, database=None, deadline=None)
    @given(strategy)
    def draw(value: object) -> None:
        drawn.append(None)

    began = time.perf_counter()
    draw()
    return len(drawn) / (time.perf_counter() - began)


def large(scratch: Path) -> None:
    print("| Tensor on s390x | Time | Peak memory: host | worker |\n|---|---|---|---|")
    for name, size in ((name, size) for name in ("FLOAT", "INT4") for size in ("4", "40")):
        taken, host, worker = json.loads(
            subprocess.check_output([sys.executable, HERE / "large.py", "s390x", name, size])
        )
        print(f"| {size} MiB of {name} | {taken:.2f} s | {host} MiB | {worker} MiB |", flush=True)


def other_ways(scratch: Path) -> None:
    """One run of each."""
    [guest] = prepare(["s390x"], control=False, pytest=True)
    old, report = "--with=onnx==1.16.1", scratch / "old.json"
    seconds(*RUN, old, "--type=BOOL", "--operation=type_map")
    seconds(*COMMAND, "vendor", scratch / "copy")
    in_guest = ["exec", "--target=s390x", "--", "pytest", "-n2", "--pyargs", "onnx_conformance"]
    commands = {
        "onnx 1.16.1 on s390x and its control": [*RUN, old, f"--report={report}"],
        "`report` on that, as text": [*COMMAND, "report", report],
        "`report` on that, as HTML": [*COMMAND, "report", report, "--format=html"],
        "Native `run`": [*COMMAND, "run"],
        "A vendored copy, natively, without xdist": [sys.executable, "-m", "pytest", "copy"],
        "`run --python` with the s390x guest": [*COMMAND, "run", f"--python={guest.command[0]}"],
        "`pytest -n2` wholly in the guest": [*COMMAND, *in_guest],
    }
    print("| | Time |\n|---|---|")
    for name, command in commands.items():
        print(f"| {name} | {seconds(*command, cwd=scratch):.1f} s |", flush=True)


def comparison(source: Path) -> None:
    tests = [next(source.rglob(name)) for name in ("helper_test.py", "numpy_helper_test.py")]
    command = ["--target=s390x", "--", "python", "-m", "pytest", "-p", "no:cacheprovider", *tests]
    seconds(*COMMAND, "compare", *command, cwd=source)
    print("| | On s390x alone | `compare` | Ratio |\n|---|---|---|---|")
    compare(
        "onnx's helper tests",
        "s",
        lambda: seconds(*COMMAND, "exec", *command, cwd=source),
        lambda: seconds(*COMMAND, "compare", *command, cwd=source),
    )


def inspection(scratch: Path, models: list[Path]) -> None:
    for nodes in (2000, 20_000):
        models.append(scratch / f"{nodes}-nodes.onnx")
        seconds(sys.executable, HERE / "many_nodes.py", nodes, models[-1])
    print("| | A script on onnx | `inspect --against` | Ratio |\n|---|---|---|---|")
    for model in models:
        pair = model, shutil.copy(model, scratch / "copy.onnx")
        compare(
            f"{model.stem}, {model.stat().st_size / 1e6:.0f} MB",
            "ms",
            lambda pair=pair: 1000 * seconds(sys.executable, HERE / "plain_against.py", *pair),
            lambda pair=pair: 1000 * seconds(*COMMAND, "inspect", pair[0], "--against", pair[1]),
        )


def cold(scratch: Path) -> None:
    fresh = {
        "ONNX_CONFORMANCE_CACHE": str(scratch / "cache"),
        "PIP_CACHE_DIR": str(scratch / "pip"),
    }
    build = [
        sys.executable,
        "-c",
        "from onnx_conformance.targets.environments import prepare;"
        "prepare(['s390x'], ['onnx==1.19.1'])",
    ]
    debian = seconds(*RUN, "--stack=debian", **fresh)
    print("| From | Time |\n|---|---|")
    print(
        f"| An empty cache to a verdict, `--stack debian` | {debian:.0f} s |",
        flush=True,
    )
    for folder in fresh.values():
        shutil.rmtree(folder, ignore_errors=True)
    print(f"| An empty cache to a verdict on s390x | {seconds(*RUN, **fresh):.0f} s |", flush=True)
    print(
        f"| That cache to a build of onnx 1.19.1 | {seconds(*build, **fresh):.0f} s |", flush=True
    )


def checkout(scratch: Path, source: Path) -> None:
    copy = shutil.copytree(source, scratch / "onnx")
    seconds(*RUN, f"--with={copy}", "--type=BOOL")

    def edited() -> float:
        with (copy / "onnx/numpy_helper.py").open("a") as file:
            file.write("# edited\n")
        return seconds(*RUN, f"--with={copy}")

    print("| | Warm run | After the edit | Ratio |\n|---|---|---|---|")
    compare("A Python-only edit in a checkout", "s", lambda: seconds(*RUN), edited)


def main() -> None:
    parts = {"warm": warm, "large": large, "other-ways": other_ways, "cold": cold}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=[*parts, "checkout", "compare", "inspect"]
    )
    parser.add_argument("--model", type=Path, action="append", help="a model to time `inspect` on")
    parser.add_argument(
        "--checkout",
        type=Path,
        help="onnx's source, to time its tests, and an edit in a copy of it",
    )
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each side would recompile at each start
    if options.checkout:
        parts["checkout"] = lambda scratch: checkout(scratch, options.checkout)
        parts["compare"] = lambda scratch: comparison(options.checkout.resolve())
    if options.model:
        parts["inspect"] = lambda scratch: inspection(scratch, [m.resolve() for m in options.model])
    for name, part in parts.items():
        if name in (options.only or parts):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
            print()


if __name__ == "__main__":
    main()
