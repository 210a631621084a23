"""`compare`, with a real big-endian guest."""

import json
import textwrap

import pytest
from running import cli

pytestmark = pytest.mark.qemu


def compare(folder, files, *command, options=()):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    arguments = ["--target=s390x", "--report=r.json", *options, "--", "python", *command]
    return cli("compare", *arguments, cwd=folder)


def observed(folder):
    [study] = json.loads((folder / "r.json").read_text())["studies"]
    return {each["subject"]: each["heading"] for each in study["observations"]}


TESTS = """
    import os, sys
    BIG = sys.byteorder == "big"
    def test_passes(): pass
    def test_crashes():
        if BIG: os.abort()
    def test_little(): assert not BIG, "host order"
    def test_big(): assert BIG
    def test_broken(): assert False
"""
AT_IMPORT = "import os, sys\nif sys.byteorder == 'big': os.abort()\ndef test_it(): pass"


@pytest.mark.parametrize("extra", [[], ["-n1"]])
def test_tests_are_sorted_by_where_they_fail(extra, tmp_path):
    files = {"test_a.py": TESTS} | ({} if extra else {"test_b.py": AT_IMPORT})
    done = compare(tmp_path, files, "-m", "pytest", *extra)
    assert (done.returncode, "AssertionError: host order" in done.output) == (1, True)
    due = {
        "test_a.py::test_crashes": "Tests that fail only on s390x",
        "test_a.py::test_little": "Tests that fail only on s390x",
        "test_a.py::test_big": "Tests that fail only on the control",
        "test_a.py::test_broken": "Tests that fail everywhere",
    }
    if not extra:
        due["test_b.py"] = "Tests that fail only on s390x"
        due["test_b.py::test_it"] = "Tests that were not run everywhere"
    assert observed(tmp_path) == due
    assert cli("report", tmp_path / "r.json").stdout == done.stdout


@pytest.mark.parametrize(
    ("selection", "verdict"),
    [
        (["-k", "passes"], "CONFORMS"),
        (["-k", "passes or broken"], "NO NEW FAULTS"),
        (["-k", "nothing"], "COULD NOT RUN"),
        (["-k", "little or big", "-x"], "COULD NOT RUN"),
    ],
)
def test_only_a_difference_diverges_and_a_part_is_no_verdict(selection, verdict, tmp_path):
    done = compare(tmp_path, {"test_a.py": TESTS}, "-m", "pytest", *selection)
    assert done.verdict.startswith(verdict)


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("print(1)", 2, "Nothing was compared"),
        ("import missing", 2, "No module named 'missing'"),
        ("import sys; assert sys.byteorder == 'little'", 1, "s390x: exit status 1"),
    ],
)
def test_a_script_that_writes_nothing(script, status, said, tmp_path):
    done = compare(tmp_path, {}, "-c", script)
    assert (done.returncode, said in done.output) == (status, True)


def test_a_file_that_imports_nowhere_is_no_comparison(tmp_path):
    done = compare(tmp_path, {"test_a.py": "import missing"}, "-m", "pytest")
    assert (done.returncode, "No module named 'missing'" in done.output) == (2, True)


WRITER = """
    import sys
    import numpy as np
    from mine import weights
    out, big = sys.argv[1], sys.byteorder == "big"
    def tensor(name, raw):
        with open(f"{out}/{name}.pb", "wb") as file:
            file.write(bytes([8, len(raw) // 4, 16, 1, 74, len(raw)]) + raw)
    noise = np.random.default_rng().normal(0, 0.1, 30).astype("f4")
    tensor("right", weights.astype("<f4").tobytes())
    tensor("host", weights.tobytes())
    tensor("noise", noise.astype("<f4").tobytes())
    tensor("host_noise", noise.tobytes())
    np.save(f"{out}/same.npy", weights)
    np.save(f"{out}/rounded.npy", np.nextafter(weights, 9) if big else weights)
    np.save(f"{out}/masked.npy", np.array([-1e9, 3 if big else 1], "f4"))
    if big:
        np.save(f"{out}/extra.npy", weights)
"""
PROJECT = {
    "project/pyproject.toml": """
        [project]
        name = "mine"
        version = "1"
        dependencies = ["onnxruntime", "numpy"]
    """,
    "project/src/mine/__init__.py": "import numpy\nweights = numpy.array([1, 2, 0.3], 'f4')",
}


def test_written_files_are_compared_and_a_project_comes_along(tmp_path):
    files, command = PROJECT | {"write.py": WRITER}, ["write.py", "{out}"]
    refused = compare(tmp_path, files, *command, options=["--with=./project"])
    assert (refused.returncode, "add --without onnxruntime" in refused.output) == (2, True)
    done = compare(tmp_path, {}, *command, options=["--with=./project", "--without=onnxruntime"])
    assert "bytes are reversed within each 4-byte element" in done.output
    assert {subject: heading.split(",")[0] for subject, heading in observed(tmp_path).items()} == {
        "extra.npy": "Output that differs on s390x",
        "host.pb: the tensor": "Output that differs on s390x",
        "host_noise.pb: the tensor": "Output that differs on s390x",
        "masked.npy: the array": "Output that differs on s390x",
        "noise.pb: the tensor": "Tensors that differ from run to run anyway",
        "rounded.npy: the array": "Tensors that differ only in the last places",
    }
    assert sorted(path.name for path in (tmp_path / "project").iterdir()) == [
        "pyproject.toml",
        "src",
    ]


def test_an_onnx_checkout_does_not_hide_the_built_package(tmp_path):
    files = {
        "VERSION_NUMBER": "9",
        "onnx/__init__.py": "raise ImportError('not built')",
        "onnx/test/a_test.py": "def test_it():\n    import onnx",
    }
    assert compare(tmp_path, files, "-m", "pytest", "onnx/test").verdict.startswith("CONFORMS")
    done = cli("exec", "--target=s390x", "--", "python", "-c", "import onnx", cwd=tmp_path)
    assert done.returncode == 0
