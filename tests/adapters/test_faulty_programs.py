"""A program that breaks the protocol gets a clear error. It never hangs the run or passes."""

import json
import shlex
import sys

import pytest
from running import run

from onnx_conformance.protocol.frames import BYTES_LIMIT, LINE_LIMIT

GREETING = {
    "protocol": 1,
    "name": "faulty",
    "version": "1",
    "byteorder": "little",
    "platform": "Linux x86_64",
    # Its one case has no bytes, so that a request is a line.
    "operations": {"type_map": ["FLOAT"]},
}
RIGHT = {"dtype": "float32", "data_type": 1, "field": "float_data", "storage": 1}
PROGRAM = """\
import sys, time
def send(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
{greet}
for request in sys.stdin.buffer:
    {answer}
"""
HANG = "time.sleep(3600)"


def line(value):
    return f"send({json.dumps(value).encode()!r} + b'\\n')"


GREET, ANSWER = line(GREETING), line({"result": RIGHT})


def run_program(folder, greet=GREET, answer=ANSWER):
    (folder / "program.py").write_text(PROGRAM.format(greet=greet, answer=answer))
    waits = ["--case-timeout=2"] * (HANG in greet + answer)
    command = shlex.join([sys.executable, "program.py"])
    return run(f"--impl={command}", "--type=FLOAT", *waits, cwd=folder)


def assert_ends(done, status, message):
    assert (done.returncode, done.count("pass")) == (status, 0), done.output
    assert message in done.output
    assert "Traceback" not in done.output
    assert "suite itself" not in done.output


def greeting(**changes):
    return line({key: value for key, value in (GREETING | changes).items() if value is not None})


def test_the_program_passes_when_nothing_is_spoilt(tmp_path):
    done = run_program(tmp_path)
    assert (done.returncode, done.count("pass")) == (0, 1), done.output


GREETINGS = {
    "exits": ("sys.exit('no licence')", "did not start: exit status 1 no licence"),
    "silent": (HANG, "did not start: timed out"),
    "truncated": ("send(b'{\"protocol\": 1'); sys.exit()", "did not start: exit status 0"),
    "banner": ("send(b'Welcome!\\n')", "malformed reply"),
    "oversized": (f"send(b' ' * {LINE_LIMIT + 1})", "over the limit of 64 MiB"),
    "list": (line([1]), "does not speak protocol 1"),
    "newer": (greeting(protocol=2), "does not speak protocol 1"),
    "nameless": (greeting(name=None), "name is missing"),
    "numeric-version": (greeting(version=1), "version must be a string"),
    "misspelt-key": (greeting(verions={}), "did you mean 'versions'?"),
    "byte-order": (greeting(byteorder="LE"), "reports the byte order 'LE'"),
    "types-as-text": (greeting(operations={"type_map": "FLOAT"}), "must be a list"),
    "unknown-operation": (greeting(operations={"encode": ["FLOAT"]}), "declares 'encode'"),
    "no-operations": (greeting(operations={}), "No test matches"),
    "no-types": (greeting(operations={"type_map": []}), "othing was judged"),
}


@pytest.mark.parametrize(("greet", "message"), GREETINGS.values(), ids=GREETINGS)
def test_a_bad_greeting_stops_the_run(tmp_path, greet, message):
    assert_ends(run_program(tmp_path, greet=greet), 2, message)


NEITHER = 'an answer has a "result" or an "error" string'
MALFORMED = {
    "not-json": ("send(b'ok\\n')", "in b'ok\\n'"),
    "not-utf-8": ("send(b'\\xff\\n')", "utf-8"),
    "too-deep": ("send(b'[' * 200000 + b'\\n')", "recursion"),
    "endless-line": ("while True: send(b' ' * 65536)", "over the limit of 64 MiB"),
    "too-many-bytes": (line({"result": {"bytes": BYTES_LIMIT + 1}}), "0 to 512 MiB"),
    "negative-bytes": (line({"result": {"bytes": -1}}), "not -1"),
    "bytes-as-text": (line({"result": {"bytes": "4"}}), "not '4'"),
    "bare-result": (line(RIGHT), NEITHER),
    "null": (line(None), NEITHER),
    "empty": (line({}), NEITHER),
    "both": (line({"result": RIGHT, "error": "no"}), NEITHER),
    "numeric-error": (line({"error": 1}), NEITHER),
}


@pytest.mark.parametrize(("answer", "message"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_answer_stops_the_run(tmp_path, answer, message):
    done = run_program(tmp_path, answer=answer)
    assert_ends(done, 2, message)
    assert "sent a malformed reply" in done.output


FAILING = {
    "exits": ("sys.exit('out of memory')", "crashed", "exit status 1 out of memory"),
    "missing": (HANG, "crashed", "timed out"),
    "half-a-line": ("send(b'{\"result\"'); sys.exit()", "crashed", "exit status 0"),
    "half-the-bytes": (line({"result": {"bytes": 9}}) + "; sys.exit()", "crashed", "exit status 0"),
    "bytes-never-come": (line({"result": {"bytes": 9}}) + f"; {HANG}", "crashed", "timed out"),
    "no-result": (line({"result": None}), "diverged", "result should be a dict"),
    "true-for-1": (line({"result": RIGHT | {"data_type": True}}), "diverged", "data_type"),
    "changed": (line({"result": RIGHT, "changed": True}), "diverged", "changed the caller's input"),
    "lone-surrogate": (line({"error": "bad \ud800"}), "refused", "bad"),
}


@pytest.mark.parametrize(("answer", "outcome", "message"), FAILING.values(), ids=FAILING)
def test_a_missing_or_wrongly_typed_answer_fails_its_case(tmp_path, answer, outcome, message):
    done = run_program(tmp_path, answer=answer)
    assert_ends(done, 1, message)
    assert [finding["outcome"] for finding in done.findings] == [outcome]


def test_a_program_that_never_reads_cannot_block_a_large_request(tmp_path):
    greet = greeting(operations={"from_array": ["FLOAT"]}) + f"; {HANG}"
    assert_ends(run_program(tmp_path, greet=greet), 2, "hung 5 times")


def test_a_program_can_own_up_to_a_mistake(tmp_path):
    done = run_program(tmp_path, answer=line({"mistake": "no such codec"}))
    assert_ends(done, 2, "went wrong in type_map: no such codec")


def test_a_program_that_is_not_there(tmp_path):
    assert_ends(run("--impl=./absent", cwd=tmp_path), 2, "There is no implementation './absent'")
