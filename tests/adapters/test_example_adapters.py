"""The examples conform, and stop conforming when a swap is taken out of them."""

import pytest
from running import CHECKOUT, run

EXAMPLES = CHECKOUT / "examples"
CONVERTER = (EXAMPLES / "struct_converter.py").read_text("utf-8")
BOTH_WAYS = {"from_array", "to_array.raw"}


def edited(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


@pytest.mark.parametrize("impl", ["struct_converter:adapter", "node worker.js"])
def test_an_example_conforms(impl):
    done = run(f"--impl={impl}", "--strict", cwd=EXAMPLES)
    assert done.returncode == 0, done.output
    assert done.judged == BOTH_WAYS
    assert {"FLOAT16", "DOUBLE", "INT8", "UINT64"} <= set(done.report["runs"][0]["types"])


def test_a_worker_that_agrees_with_itself_on_the_wrong_order_diverges_both_ways(tmp_path):
    source = (EXAMPLES / "worker.js").read_text("utf-8")
    source = edited(edited(source, "elements, true", "elements, false"), "raw, true", "raw, false")
    (tmp_path / "worker.js").write_text(source)
    done = run("--impl=node worker.js", "--type=INT16", "--profile=quick", cwd=tmp_path)
    assert done.returncode == 1
    assert {f["operation"] for f in done.findings if f["case"] == "INT16/one"} == BOTH_WAYS


@pytest.mark.qemu
def test_host_order_in_the_python_example_shows_only_on_s390x(tmp_path):
    (tmp_path / "sound.py").write_text(CONVERTER)
    wrong = edited(edited(CONVERTER, 'f"<{', 'f"={'), '"struct-converter"', '"wrong"')
    (tmp_path / "spoilt.py").write_text(wrong)
    impls = ("--impl=sound:adapter", "--impl=spoilt:adapter")
    done = run(*impls, "--target=s390x", "--type=INT32", "--profile=quick", cwd=tmp_path)
    assert done.returncode == 1
    assert {(f["implementation"], f["target"], f["operation"]) for f in done.findings} == {
        ("wrong", "s390x", operation) for operation in BOTH_WAYS
    }


@pytest.mark.parametrize("kept", sorted(BOTH_WAYS))
def test_one_direction_is_enough(tmp_path, kept):
    [dropped] = BOTH_WAYS - {kept}
    (tmp_path / "half.py").write_text(f"{CONVERTER}\ndel adapter.operations[{dropped!r}]\n")
    done = run("--impl=half:adapter", "--type=FLOAT", "--profile=quick", cwd=tmp_path)
    assert (done.returncode, done.judged) == (0, {kept})
    nothing = run("--impl=half:adapter", f"--operation={dropped}", cwd=tmp_path)
    assert nothing.returncode == 2
    assert "No test matches" in nothing.output


def test_a_type_that_is_declared_and_not_handled_is_no_skip(tmp_path):
    (tmp_path / "boastful.py").write_text(f"{CONVERTER}\nadapter.types.append('BOOL')\n")
    done = run("--impl=boastful:adapter", "--type=BOOL", "--profile=quick", cwd=tmp_path)
    assert done.returncode == 1
    assert {finding["outcome"] for finding in done.findings} == {"refused"}
