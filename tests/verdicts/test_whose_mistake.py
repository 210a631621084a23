"""An adapter's own mistake is exit 2, and never a refusal, right or wrong."""

import pytest
from running import run


@pytest.mark.parametrize("how", [[], ["--in-process"]], ids=["worker", "in process"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("undefined_name", "NameError: name 'undefined' is not defined"),
        ("missing_function", "AttributeError: module 'onnx' has no attribute 'no_such'"),
        ("missing_module", "No module named 'nothing'"),
        ("newer_keyword", "unexpected keyword argument 'new'"),
    ],
)
def test_a_slip_does_not_pass_for_a_refusal(name, words, how):
    done = run(f"--impl=mistaken:{name}", *how)
    assert (done.returncode, done.count("pass"), done.findings) == (2, 0, [])
    assert words in done.output
    assert "mistaken.py, line" in done.output


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "wrong_parameter",
            "from_array takes (arr, name), but is called by keyword with (array, name)",
        ),
        ("extra_parameter", "missing a required argument: 'more'"),
        ("needs_an_optional", "is called by keyword with (value, elem_type=...)"),
        ("not_callable", "cannot be called"),
        ("misspelt_lacks", "Did you mean 'from_array'?"),
        ("lacks_as_text", "must be a list of type names"),
        ("lacks_a_misspelt_type", "Did you mean 'FLOAT'?"),
        ("lower_case_type", "Did you mean 'FLOAT'?"),
        ("nameless", "`name` must be a string"),
    ],
)
def test_an_adapter_is_checked_before_any_case(name, words):
    done = run(f"--impl=mistaken:{name}", "--type=FLOAT")
    assert (done.returncode, done.report["runs"]) == (2, [])
    assert words in done.output
    assert "Traceback" not in done.output


def test_any_error_that_is_raised_on_purpose_is_a_refusal():
    done = run("--impl=mistaken:refuses_by_attribute_error", "--type=FLOAT", "--profile=quick")
    assert (done.returncode, {finding["outcome"] for finding in done.findings}) == (1, {"refused"})


def test_an_operation_that_is_asked_for_and_not_offered_is_an_error():
    done = run("--operation=type_map", "--operation=to_bytes", "--type=FLOAT")
    assert done.returncode == 2
    assert "no implementation here offers to_bytes" in done.output


@pytest.mark.parametrize(
    ("name", "release", "more"),
    [("onnx-ir", "0.1.3", []), ("onnxruntime", "1.16.0", ["--with=numpy<2"])],
)
def test_a_release_that_is_too_old_is_refused_by_name(name, release, more):
    done = run(f"--impl={name}", f"--with={name}=={release}", *more, "--type=FLOAT")
    assert done.returncode == 2
    assert f"{name} {release} is not supported" in done.output


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_an_older_onnx_ir_is_judged_on_what_it_offers(release):
    chosen = ("--operation=external.save", "--operation=model_container", "--type=FLOAT")
    done = run("--impl=onnx-ir", f"--with=onnx-ir=={release}", *chosen)
    assert done.verdict.startswith("CONFORMS"), done.output
    assert done.judged == {"model_container.save", "model_container.load"}


def test_a_death_at_start_up_names_the_import(tmp_path):
    (tmp_path / "google/protobuf").mkdir(parents=True)
    (tmp_path / "google/protobuf/crash.py").write_text("import ctypes\nctypes.string_at(0)\n")
    (tmp_path / "dies.py").write_text("import runpy\nrunpy.run_path('google/protobuf/crash.py')\n")
    done = run("--impl=dies:adapter", "--type=FLOAT", cwd=tmp_path)
    assert "did not start: it died importing protobuf, killed by SIGSEGV" in done.output


@pytest.mark.qemu
def test_it_says_that_the_control_started():
    done = run("--target=s390x", "--with=protobuf==6.33.0", "--type=FLOAT")
    assert done.returncode == 2
    assert "onnx on s390x did not start: it died importing protobuf" in done.output
    assert "It did start on native." in done.output
