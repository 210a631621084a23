"""`compare`, with a real big-endian guest."""

import json
import textwrap

import pytest
from running import COMMAND, call, cli

pytestmark = pytest.mark.qemu


def compare(folder, files, *command, options=()):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    arguments = ["--target=s390x", "--report=r.json", *options, "--", "python", *command]
    return cli("compare", *arguments, cwd=folder)


def observed(folder):
    [study] = json.loads((folder / "r.json").read_text())["studies"]
    return {each["subject"]: each["reason"] for each in study["observations"]}


TESTS = """
    import os, sys, pytest
    BIG = sys.byteorder == "big"
    def test_passes(): pass
    def test_crashes():
        if BIG: os.abort()
    def test_little(): assert not BIG, "host order"
    def test_big(): assert BIG
    def test_broken(): assert False
    def test_skipped(): BIG and pytest.skip()
"""
AT_IMPORT = "import os, sys\nif sys.byteorder == 'big': os.abort()\ndef test_it(): pass"


@pytest.mark.parametrize("extra", [[], ["-n1"]])
def test_tests_are_sorted_by_where_they_fail(extra, tmp_path):
    files = {"test_a.py": TESTS} | ({} if extra else {"test_b.py": AT_IMPORT})
    done = compare(tmp_path, files, "-m", "pytest", *extra)
    assert (done.returncode, "AssertionError: host order" in done.output) == (1, True)
    due = {
        "test_a.py::test_crashes": "fails-on-target",
        "test_a.py::test_little": "fails-on-target",
        "test_a.py::test_big": "fails-on-control",
        "test_a.py::test_broken": "fails-everywhere",
        "test_a.py::test_skipped": "not-run",
    }
    if not extra:
        due["test_b.py"] = "fails-on-target"
        due["test_b.py::test_it"] = "not-run"
    assert observed(tmp_path) == due
    assert cli("report", tmp_path / "r.json").stdout == done.stdout


@pytest.mark.parametrize(
    ("selection", "verdict"),
    [
        (["-k", "passes"], "CONFORMS"),
        (["-k", "passes or broken"], "NO NEW FAULTS"),
        (["-k", "passes or skipped"], "NO NEW FAULTS"),
        (["-k", "skipped"], "COULD NOT RUN"),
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


@pytest.mark.parametrize(
    ("ending", "last_test", "verdict", "subjects"),
    [
        (
            "BIG and os.abort()",
            "pass",
            "DIVERGES",
            ["native: exit status 0, s390x: killed by SIGABRT"],
        ),
        (
            "BIG and os._exit(1)",
            "pass",
            "DIVERGES",
            ["native: exit status 0, s390x: exit status 1"],
        ),
        (
            "BIG and os.abort()",
            "assert False",
            "DIVERGES",
            ["native: exit status 1, s390x: killed by SIGABRT", "last"],
        ),
        ("os._exit(3)", "pass", "NO NEW FAULTS", ["native: exit status 3, s390x: exit status 3"]),
        ("None", "os.abort()", "NO NEW FAULTS", ["last"]),
    ],
)
def test_a_failure_after_the_last_test_counts(ending, last_test, verdict, subjects, tmp_path):
    tests = f"""
        import atexit, os, sys
        BIG = sys.byteorder == "big"
        atexit.register(lambda: {ending})
        def test_last(): {last_test}
    """
    done = compare(tmp_path, {"test_a.py": tests}, "-m", "pytest")
    assert done.verdict.startswith(verdict)
    assert [name.removeprefix("test_a.py::test_") for name in observed(tmp_path)] == subjects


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
    tensor("short", bytes(5))
    tensor("short_there", bytes(5 if big else 4))
    tensor("noise", noise.astype("<f4").tobytes())
    tensor("host_noise", noise.tobytes())
    np.save(f"{out}/same.npy", weights)
    np.save(f"{out}/rounded.npy", np.nextafter(weights, 9) if big else weights)
    np.save(f"{out}/short.npy", np.array([1.7 if big else 1.7000002], "f4"))
    near_one = (1 + np.arange(4, dtype="f4") * 2**-23).reshape(2, 2)
    np.save(f"{out}/turned.npy", near_one.T if big else near_one)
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
    assert observed(tmp_path) == {
        "extra.npy": "output-differs",
        "host.pb: the tensor": "output-differs",
        "host_noise.pb: the tensor": "output-differs",
        "masked.npy: the array": "output-differs",
        "noise.pb: the tensor": "varies",
        "short.npy: the array": "within-tolerance",
        "turned.npy: the array": "within-tolerance",
        "short_there.pb: the tensor": "output-differs",
        "rounded.npy: the array": "within-tolerance",
    }
    assert sorted(path.name for path in (tmp_path / "project").iterdir()) == [
        "pyproject.toml",
        "src",
    ]


COMPUTING = """
    import sys
    import numpy as np
    random = np.random.RandomState(0)
    product = random.randn(8, 768).astype("f4") @ random.randn(768, 32).astype("f4")
    np.savez(f"{sys.argv[1]}/y.npz", product=product, half=product.astype("f2"))
    open(f"{sys.argv[1]}/run.log", "w").write(sys.byteorder)
"""


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ([], "2 the same, 1 different, 0 not checked"),
        (["--ignore=*.log"], "2 the same, 0 different, 1 not checked"),
        (["--ignore=*.log", "--rtol=0", "--atol=0"], "different, 1 not checked"),
    ],
)
def test_a_real_product_passes_and_a_log_can_be_ignored(options, ending, tmp_path):
    done = compare(tmp_path, {"compute.py": COMPUTING}, "compute.py", "{out}", options=options)
    assert done.verdict.endswith(ending)
    assert done.returncode == (0 if len(options) == 1 else 1)
    assert "the largest error is" in done.output


@pytest.mark.parametrize("value", ["-1", "nan", "inf"])
def test_a_tolerance_that_would_pass_anything_is_refused(value, tmp_path):
    done = compare(tmp_path, {}, "-c", "", options=[f"--atol={value}"])
    assert (done.returncode, "--atol must be a finite number" in done.output) == (2, True)


def test_more_files_than_may_be_open_at_once(tmp_path):
    script = """if 1:
        import sys, numpy as np
        for n in range(200):
            raw = np.arange(300, dtype="f4").tobytes()
            open(f"{sys.argv[1]}/{n}.pb", "wb").write(bytes.fromhex("08ac0210014ab009") + raw)
    """
    limited = ["sh", "-c", 'ulimit -n 64; exec "$@"', "sh", *COMMAND]
    done = call(
        *limited, "compare", "--target=s390x", "--", "python", "-c", script, "{out}", cwd=tmp_path
    )
    assert done.verdict.endswith("0 the same, 200 different, 0 not checked")


CONVERTING = """
    import sys
    import onnx
    from onnx import TensorProto, helper, version_converter
    axes = helper.make_tensor("axes", TensorProto.INT64, [1], (1).to_bytes(8, "little"), raw=True)
    nodes = [
        helper.make_node("Constant", [], ["axes"], value=axes),
        helper.make_node("Unsqueeze", ["x", "axes"], ["y"]),
    ]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph(nodes, "g", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(version_converter.convert_version(model, 12), sys.argv[1])
"""


def test_an_operand_that_became_an_attribute_is_compared(tmp_path):
    command = ["convert.py", "{out}/m.onnx"]
    assert compare(tmp_path, {"convert.py": CONVERTING}, *command).verdict.startswith("CONFORMS")
    done = compare(tmp_path, {}, *command, options=["--stack=debian"])  # onnx 1.12
    assert observed(tmp_path) == {"m.onnx: axes of Unsqueeze y": "output-differs"}
    assert "bytes are reversed within each 8-byte element" in done.output


RANDOM_NAMES = """
    import sys, uuid
    import numpy as np
    from onnx import TensorProto, helper
    out, dtype, lose = sys.argv[1:]
    raw = np.random.default_rng(0).normal(0, 0.1, 30).astype(dtype).tobytes()
    names = [f"w{uuid.uuid4().hex}"] + ([] if lose and sys.byteorder == "big" else ["steady"])
    tensors = [helper.make_tensor(names[0], TensorProto.FLOAT, [30], raw, raw=True)]
    tensors += [helper.make_tensor(name, TensorProto.INT8, [], [1]) for name in names[1:]]
    model = helper.make_model(helper.make_graph([], "g", [], [], tensors))
    open(f"{out}/m.onnx", "wb").write(model.SerializeToString())
    open(f"{out}/{uuid.uuid4().hex}.pb", "wb").write(tensors[0].SerializeToString())
    open(f"{out}/{uuid.uuid4().hex}.log", "w").write("done")
"""


@pytest.mark.parametrize(
    ("dtype", "lose", "differences"), [("<f4", "", 0), ("=f4", "", 2), ("<f4", "one", 1)]
)
def test_random_names_are_no_difference_and_hide_none(dtype, lose, differences, tmp_path):
    done = compare(tmp_path, {"write.py": RANDOM_NAMES}, "write.py", "{out}", dtype, lose)
    reasons = list(observed(tmp_path).values())
    assert reasons.count("output-differs") == differences
    assert done.returncode == (1 if differences else 0)


def test_an_onnx_checkout_does_not_hide_the_built_package(tmp_path):
    files = {
        "VERSION_NUMBER": "9",
        "onnx/__init__.py": "raise ImportError('not built')",
        "onnx/test/a_test.py": "def test_it():\n    import onnx",
    }
    assert compare(tmp_path, files, "-m", "pytest", "onnx/test").verdict.startswith("CONFORMS")
    done = cli("exec", "--target=s390x", "--", "python", "-c", "import onnx", cwd=tmp_path)
    assert done.returncode == 0
