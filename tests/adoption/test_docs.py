"""The manual's examples run, and its tables say what the code does."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from onnx_conformance import golden
from onnx_conformance.arrays.layouts import LAYOUTS
from onnx_conformance.judge.patterns import PATTERNS
from onnx_conformance.runner.settings import OPTIONS

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def page(name):
    return (CHECKOUT / name).read_text()


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def shell(line, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        line,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_options_exist(path, cli):
    for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text()):
        assert (path.parent / target).exists(), target
    for command, rest in re.findall(r"^onnx-conformance (\w+)(.*)", path.read_text(), re.MULTILINE):
        used = set(re.findall(r" (--[a-z-]+)", re.sub(r'".*?"', "", rest).split(" -- ")[0]))
        assert used <= set(re.findall(r"--[a-z-]+", cli(command, "--help").stdout)), rest


def test_the_strategies_examples(tmp_path):
    (tmp_path / "test_examples.py").write_text("\n".join(blocks("docs/strategies.md", "python")))
    assert "2 passed" in shell("pytest", tmp_path).stdout


@pytest.mark.parametrize("name", ["docs/vendoring.md", "docs/vectors.md", "docs/running.md"])
def test_the_native_commands(name, tmp_path):
    lines = [line for block in blocks(name, "sh") for line in block.splitlines()]
    native = [line for line in lines if "--target" not in line and "--python" not in line]
    assert native
    for line in native:
        done = shell(line, tmp_path)
        assert done.returncode == 0, line + done.stdout + done.stderr


@pytest.mark.qemu
def test_the_readme_shows_real_output(cli):
    command, *shown = blocks("README.md", "console")[0].splitlines()
    printed = cli(*shlex.split(command)[2:]).stdout.splitlines()
    assert [line for line in shown if line not in [*printed, "..."]] == []


def test_the_sample_vector_is_a_committed_one():
    [sample] = blocks("docs/vectors.md", "json")
    assert json.loads(sample) in json.loads((golden.FOLDER / "FLOAT.json").read_text())["vectors"]


@pytest.mark.parametrize("name", ["docs/rules.md", "docs/operations.md"])
def test_a_generated_page_is_up_to_date(name):
    pages = runpy.run_path(str(CHECKOUT / "scripts/reference.py"))["pages"]()
    assert pages[name] == page(name), "run scripts/reference.py"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("docs/findings.md", [f"`{pattern}`" for pattern in PATTERNS]),
        ("docs/running.md", [f"`--{option.name}" for option in OPTIONS]),
        (
            "docs/strategies.md",
            [f"`{name}`" for name in LAYOUTS.keys() - {"list", "scalar", "fixed-bytes"}],
        ),
    ],
)
def test_a_table_is_complete(name, words):
    assert [word for word in words if word not in page(name)] == []
