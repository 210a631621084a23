"""docs/adapters.md and docs/protocol.md say what the code does."""

import json
import re
import shlex
import shutil
import subprocess
from dataclasses import fields

import pytest
from running import CHECKOUT, run

from onnx_conformance.common.records import build
from onnx_conformance.protocol.frames import BYTES_LIMIT, LINE_LIMIT, PROTOCOL
from onnx_conformance.protocol.greeting import Greeting

ADAPTERS = (CHECKOUT / "docs/adapters.md").read_text("utf-8")
PROTOCOL_PAGE = (CHECKOUT / "docs/protocol.md").read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def rows(page, heading):
    """For each row of the section's tables, the code in each cell."""
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = (line for line in section.splitlines() if line.startswith("| `"))
    return [[re.findall("`(.+?)`", cell) for cell in line.split("|")[1:]] for line in lines]


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(line, marks=[pytest.mark.qemu] if "s390x" in line else [])
        for block in blocks(ADAPTERS + PROTOCOL_PAGE, "sh")
        for line in block.splitlines()
    ],
)
def test_a_command_conforms(tmp_path, command):
    [reader] = blocks(ADAPTERS, "python")
    (tmp_path / "my_reader.py").write_text(reader)
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    done = run(*shlex.split(command.removeprefix("onnx-conformance run ")), cwd=tmp_path)
    assert done.returncode == 0, done.output
    assert done.count("pass")


def test_the_exchange_is_what_the_example_worker_does():
    [exchange] = blocks(PROTOCOL_PAGE, "text")
    sent = {">": b"", "<": b""}
    for side, line, octets in re.findall(r"^([<>]) (.*)\n((?:  .*\n)?)", exchange, re.MULTILINE):
        compact = json.dumps(json.loads(line), separators=(",", ":"))
        sent[side] += f"{compact}\n".encode() + bytes.fromhex(octets)
    output = subprocess.check_output(["node", CHECKOUT / "examples/worker.js"], input=sent[">"])
    assert output.split(b"\n", 1)[1] == sent["<"] != b""


def test_the_greeting_and_the_limits_are_those_of_the_code():
    [greeting] = blocks(PROTOCOL_PAGE, "json")
    assert build(Greeting, json.loads(greeting)).protocol == PROTOCOL
    keys = {key for row in rows(PROTOCOL_PAGE, "The greeting") for key in row[0]}
    assert keys == {field.name for field in fields(Greeting)}
    assert f"| A frame's line | under {LINE_LIMIT >> 20} MiB |" in PROTOCOL_PAGE
    assert f"| A frame's bytes | {BYTES_LIMIT >> 20} MiB |" in PROTOCOL_PAGE
