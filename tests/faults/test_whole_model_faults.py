"""Published faults in whole models and runtimes, each on a release with it and on one without."""

import pytest
from running import run

ORT = "onnxruntime"
CONVERTER = "transform.version_converter"
UPDATE = "runtime.input.update_inplace"


def run_release(name, release, operation, type):
    return run(
        f"--impl={name}", f"--with={name}=={release}", f"--operation={operation}", f"--type={type}"
    )


@pytest.mark.parametrize(
    ("fault", "name", "faulty", "fixed", "operation", "type"),
    [
        ("converter-drops-pointers", "onnx", "1.18.0", "1.19.1", CONVERTER, "FLOAT"),
        ("load-skips-functions", "onnx", "1.16.1", "1.17.0", "transform.load_save", "INT32"),
        ("load-skips-tensors", "onnx", "1.24.0", None, "transform.load_save", "FLOAT"),
        ("ir-drops-sparse-initializers", "onnx-ir", "1.2.0", None, "transform", "FLOAT"),
        ("ir-skips-attributes", "onnx-ir", "1.1.0", "1.2.0", "transform.load_save", "INT32"),
        ("ort-array-byte-order", ORT, "1.32.0", None, "runtime.input.feed", "FLOAT"),
        ("ort-feeds-bytes-as-repr", ORT, "1.32.0", None, "runtime.input.feed", "STRING"),
        ("ort-feeds-c-strings", ORT, "1.32.0", None, "runtime.input.feed", "STRING"),
        ("ort-cast-copies-too-much", ORT, "1.24.3", "1.32.0", "runtime.input.binding", "INT4"),
        ("ort-update-ignores-strides", ORT, "1.24.3", "1.32.0", UPDATE, "INT32"),
        ("ort-inlines-branch-weights", ORT, "1.26.0", "1.32.0", "runtime.rewritten", "FLOAT16"),
    ],
)  # fmt: skip
def test_a_fault_is_found_until_it_is_fixed(fault, name, faulty, fixed, operation, type):
    done = run_release(name, faulty, operation, type)
    assert all(finding["known"] for finding in done.findings)
    cases = {f["case"] for f in done.findings if f["fault"]["id"] == fault}
    assert cases
    if fixed:
        later = run_release(name, fixed, operation, type)
        assert later.judged == {operation}
        assert not cases & {finding["case"] for finding in later.findings}


@pytest.mark.parametrize(
    ("operation", "question", "answer"),
    [
        ("external.save", "the data file after a second save", "keeps the old bytes too"),
        ("make_tensor.raw_array", "what becomes of its elements", "relabels the bits"),
    ],
)
def test_what_the_spec_leaves_open_is_reported_and_does_not_fail(operation, question, answer):
    done = run(f"--operation={operation}", "--type=FLOAT")
    assert done.verdict.startswith("CONFORMS")
    assert [c["answers"] for c in done.report["choices"] if c["question"] == question] == [[answer]]


def test_onnx_infers_every_side_that_an_operand_decides():
    """Or the rule, which lets a side stay unknown, would check nothing."""
    choices = run("--operation=shape_inference").report["choices"]
    assert {answer for choice in choices for answer in choice["answers"]} == {"is inferred"}


@pytest.mark.qemu
def test_each_operand_that_onnx_1_12_reads_in_host_order_is_found():
    done = run("--stack=debian", "--target=s390x", "--operation=version_converter", "--type=INT64")
    swapped = [f for f in done.findings if f["patterns"][0] == "host-order"]
    operators = {finding["case"].split("/")[1].split("+")[0] for finding in swapped}
    assert operators == {"Reshape", "Squeeze", "Unsqueeze", "ReduceSum", "Split"}


@pytest.mark.qemu
def test_onnxruntime_on_s390x_has_three_causes_that_its_control_lacks():
    environment = ["--target=s390x", "--stack=debian"]
    areas = [f"--operation=runtime.{area}" for area in ("external", "sparse", "saved")]
    done = run(f"--impl={ORT}", *environment, *areas, "--type=FLOAT", "--profile=quick")
    on = {
        t: {f["fault"]["id"] for f in done.findings if f["target"] == t}
        for t in ("native", "s390x")
    }
    assert on["s390x"] - on["native"] == {
        "ort-reads-files-in-host-order",
        "ort-sparse-host-order",
        "ort-writes-files-in-host-order",
    }


@pytest.mark.releases
@pytest.mark.parametrize("name", ["onnx", "onnx-ir", ORT])
def test_the_deep_profile_judges_a_tensor_past_2_gib(name):
    done = run(f"--impl={name}", "--operation=external.large", "--profile=deep")
    assert done.verdict.startswith("CONFORMS: 2 cases")
    assert [choice["answers"] for choice in done.report["choices"]] == [["accepts"]]
