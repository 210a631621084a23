"""Mutate onnx's conversion code with Cosmic Ray, and count what this suite and onnx's tests kill.

    python benchmarks/mutation.py ONNX_SOURCE OUTPUT_FOLDER

ONNX_SOURCE is the unpacked source package of the installed onnx. Mutants exist only in the memory
of a forked test process. Results are kept in OUTPUT_FOLDER, and a second run retries only what
this suite left alive.
"""

from __future__ import annotations

import argparse
import ast
import inspect
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cosmic_ray import mutating, plugins
from onnx import helper, numpy_helper

HELPERS = ("make_tensor", "_to_bytes", "tensor_dtype_to_field", "np_dtype_to_tensor_dtype")
NOT_CONVERSIONS = ("create_random_int",)
AREAS = (
    "from_array make_tensor round_trip to_array type_map cast external.lazy sequence map optional"
)
ONNX_TESTS = ("numpy_helper_test.py", "helper_test.py", "fp6_test.py", "external_data_test.py")


def functions() -> Iterator[tuple[str, ast.FunctionDef]]:
    for module in (numpy_helper, helper):
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.FunctionDef) and (
                node.name in HELPERS if module is helper else node.name not in NOT_CONVERSIONS
            ):
                yield module.__name__, node


def mutants() -> Iterator[dict[str, str]]:
    classes = map(plugins.get_operator, sorted(plugins.operator_names()))
    operators = [operator() for operator in classes if not operator.arguments()]
    for module, node in functions():
        # Annotations and decorators change no result, so their mutants would pad the count.
        node.returns, node.decorator_list = None, []
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        source = ast.unparse(node) + "\n"
        for operator in operators:
            occurrence = 0
            while mutated := mutating.mutate_code(source, operator, occurrence):
                occurrence += 1
                pairs = zip(source.splitlines(), mutated.splitlines(), strict=True)
                for line, (old, new) in enumerate(pairs):
                    if old != new:
                        id = f"{node.name}:{line}: {old.strip()}  =>  {new.strip()}"
                        yield {"id": id, "module": module, "function": node.name, "source": mutated}


def killed(
    python: list[str], tests: list[str], chosen: list[dict[str, str]], log: Path
) -> set[str]:
    """The ids of the mutants that these tests kill."""
    log.touch()
    dead = set(log.read_text().splitlines())
    waiting = log.with_suffix(".json")
    waiting.write_text(json.dumps([mutant for mutant in chosen if mutant["id"] not in dead]))
    plugin = [
        "-p",
        "mutation_plugin",
        "-p",
        "no:cacheprovider",
        f"--mutants={waiting}",
        f"--killed={log}",
    ]
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parent.resolve())}
    subprocess.run(
        [*python, "-m", "pytest", "-qq", *plugin, *tests], env=variables, cwd=log.parent, check=True
    )
    return set(log.read_text().splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    output = options.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    every = list({mutant["id"]: mutant for mutant in mutants()}.values())
    suite = ["--pyargs", "onnx_conformance", "--in-process", "--profile=quick"]
    suite += [f"--operation={area}" for area in AREAS.split()]
    ours = killed([sys.executable], suite, every, output / "suite.txt")
    tests = [str(options.source.resolve() / "tests/python" / name) for name in ONNX_TESTS]
    if not (output / "onnx.txt").exists():
        killed([sys.executable], ["-c", os.devnull, *tests], every, output / "onnx-so-far.txt")
        (output / "onnx-so-far.txt").rename(output / "onnx.txt")
    theirs = set((output / "onnx.txt").read_text().splitlines())
    guest = [sys.executable, "-m", "onnx_conformance", "exec", "--target=s390x", "--", "python"]
    swaps = [m for m in every if m["id"] not in ours and "byteorder" in m["id"]]
    ours |= killed(guest, [*suite, "--type=INT32"], swaps, output / "suite-s390x.txt")
    survivors = [mutant["id"] for mutant in every if mutant["id"] not in ours]
    (output / "survivors.txt").write_text(
        "".join(f"onnx kills: {id}\n" if id in theirs else f"{id}\n" for id in survivors)
    )
    for name, dead in (("this suite", ours), ("onnx's tests", theirs), ("either", ours | theirs)):
        print(f"{name}: {len(dead)} of {len(every)} ({len(dead) / len(every):.1%})")


if __name__ == "__main__":
    main()
