"""Real environments, in the user's own cache."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

from onnx_conformance.errors import CannotRun
from onnx_conformance.targets.environments import prepare
from onnx_conformance.targets.table import TARGETS

# Goes through NumPy, protobuf and onnx's C++ parser, checker and shape inference.
PROBE = """
import json, platform, sys, numpy
import onnx.numpy_helper, onnx.parser, onnx.shape_inference
from importlib.metadata import version

model = onnx.parser.parse_model('''
    <ir_version: 7, opset_import: ["" : 13]>
    g (float[2, 3] x) => (float[?, ?] y) { y = Transpose(x) }
''')
onnx.checker.check_model(model)
shape = onnx.shape_inference.infer_shapes(model).graph.output[0].type.tensor_type.shape
print(json.dumps({
    "byteorder": sys.byteorder,
    "machine": platform.machine(),
    "one": numpy.array([1], "u2").tobytes().hex(),
    "length": len(onnx.numpy_helper.from_array(numpy.ones(3, "f4")).raw_data),
    "shape": [dim.dim_value for dim in shape.dim],
    "modules": [onnx.__version__, numpy.__version__],
    "versions": {name: version(name) for name in sys.argv[1:]},
}))
"""

RUN_A_MODEL = """
import sys, numpy, onnx.parser, onnxruntime

model = onnx.parser.parse_model('''
    <ir_version: 7, opset_import: ["" : 13]>
    g (float[2] x) => (float[2] y) { y = Add(x, x) }
''')
session = onnxruntime.InferenceSession(model.SerializeToString())
(y,) = session.run(None, {"x": numpy.array([1, 2.5], "f4")})
print(sys.byteorder, onnxruntime.__version__, *y)
"""

USE_BASE_LIBRARIES = """
import hashlib, lzma, zlib
from xml.etree import ElementTree

packed = lzma.compress(zlib.compress(b"<a>text</a>"))
document = zlib.decompress(lzma.decompress(packed))
print(ElementTree.fromstring(document).text, hashlib.sha256(document).hexdigest())
"""

GUEST_TESTS = """
import importlib.util, os, subprocess, sys
from hypothesis import given, settings, strategies

@settings(deadline=None, database=None, max_examples=5)
@given(strategies.just(sys.byteorder))
def test_worker_is_big_endian(order):
    assert order == "big" and os.environ["PYTEST_XDIST_WORKER"]

def test_so_is_a_subprocess_with_no_variables():
    code = "import sys, numpy; print(sys.byteorder)"
    assert subprocess.check_output([sys.executable, "-c", code], env={}) == b"big\\n"

def test_pythonpath_comes_after_the_environment_and_the_host_is_unseen():
    import mine, numpy, site
    assert numpy.ndarray
    assert not importlib.util.find_spec("filelock") and not site.ENABLE_USER_SITE
"""


def check(environment):
    command = [*environment.command, "-c", PROBE, *environment.versions]
    seen = json.loads(subprocess.check_output(command))
    assert seen["byteorder"] == environment.byteorder
    assert seen["one"] == {"big": "0001", "little": "0100"}[environment.byteorder]
    assert (seen["length"], seen["shape"]) == (12, [3, 2])
    assert seen["versions"] == environment.versions
    assert seen["modules"] == [environment.versions["onnx"], environment.versions["numpy"]]
    if environment.target != "native":
        assert seen["machine"] == TARGETS[environment.target].machine


@pytest.mark.qemu
def test_s390x_is_big_endian_and_comes_after_its_control():
    control, guest = prepare(["s390x"])
    assert (control.target, control.byteorder) == ("native", sys.byteorder)
    assert (guest.target, guest.byteorder) == ("s390x", "big")
    check(guest)
    assert prepare(["s390x"], control=False) == [guest]


@pytest.mark.qemu
def test_debians_stack_has_a_control_at_the_same_versions():
    control, guest = prepare(["s390x"], stack="debian")
    assert control.versions == guest.versions
    assert guest.versions["onnx"] == "1.12.0"
    check(control)
    check(guest)


@pytest.mark.qemu
@pytest.mark.parametrize(
    ("stack", "requirements"), [("pypi", []), ("debian", []), ("debian", ["onnxruntime"])]
)
def test_pytest_with_xdist_runs_in_the_guest(stack, requirements, tmp_path):
    (guest,) = prepare(["s390x"], requirements, stack, control=False, pytest=True)
    (tmp_path / "test_guest.py").write_text(GUEST_TESTS)
    (tmp_path / "path").mkdir()
    (tmp_path / "path/mine.py").touch()
    (tmp_path / "path/numpy.py").touch()
    done = subprocess.run(
        [*guest.command, "-m", "pytest", "-n2"],
        cwd=tmp_path,
        env={"PATH": os.defpath, "PYTHONPATH": str(tmp_path / "path")},
        capture_output=True,
        text=True,
    )
    assert "3 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.qemu
def test_an_extra_package_brings_its_dependencies():
    (guest,) = prepare(["s390x"], ["onnx-ir==1.2.0"], control=False)
    code = "import onnx_ir, sympy; print(onnx_ir.__version__)"
    assert subprocess.check_output([*guest.command, "-c", code]) == b"1.2.0\n"


@pytest.mark.qemu
def test_onnxruntime_has_no_wheel_and_the_error_names_the_command_that_works():
    with pytest.raises(CannotRun, match=r"no wheel of onnxruntime\S* for s390x") as caught:
        prepare(["s390x"], ["onnxruntime"], control=False)
    command = "onnx-conformance run --impl onnxruntime --target s390x --stack debian"
    assert str(caught.value).splitlines()[-1].strip() == command


@pytest.mark.qemu
def test_onnxruntime_runs_a_model_on_s390x_and_in_a_control_at_the_same_versions():
    control, guest = prepare(["s390x"], ["onnxruntime"], "debian")
    assert control.versions == guest.versions
    assert guest.versions["onnxruntime"] == "1.21"
    for environment, byteorder in ((control, sys.byteorder), (guest, "big")):
        check(environment)
        output = subprocess.check_output([*environment.command, "-c", RUN_A_MODEL], text=True)
        assert output.split() == [byteorder, "1.21", "2.0", "5.0"]


@pytest.mark.qemu
def test_the_libraries_from_debian_12_serve_debian_13s_python():
    (guest,) = prepare(["s390x"], ["onnxruntime"], "debian", control=False)
    output = subprocess.check_output([*guest.command, "-c", USE_BASE_LIBRARIES], text=True)
    assert output.split() == ["text", hashlib.sha256(b"<a>text</a>").hexdigest()]


@pytest.mark.releases
@pytest.mark.parametrize("target", [name for name in TARGETS if name != "s390x"])
def test_every_other_architecture(target):
    (guest,) = prepare([target], control=False, pytest=True)
    check(guest)
    subprocess.run([*guest.command, "-c", "import pytest, xdist, hypothesis"], check=True)


@pytest.mark.releases
@pytest.mark.parametrize(
    "requirement",
    [
        *(f"onnx==1.{minor}" for minor in ("14.1", "15.0", "16.1", "17.0", "18.0", "19.1")),
        *(f"onnx==1.{minor}" for minor in ("20.1", "21.0", "22.0", "23.2")),
        "numpy==1.26.4",
        "ml-dtypes==0.5.3",
        "protobuf==6.31.1",
    ],
)
def test_other_releases_on_s390x_and_natively(requirement):
    name, version = requirement.split("==")
    for environment in prepare(["s390x"], [requirement]):
        assert environment.versions[name] == version
        check(environment)


@pytest.mark.releases
@pytest.mark.parametrize("target", ["aarch64", "i386"], ids=["from wheels", "cross-compiled"])
def test_debian_13_can_take_the_place_of_debian_12(run, target):
    variables = {"ONNX_CONFORMANCE_DEBIAN_RELEASE": "trixie"}
    done = run(f"--target={target}", "--type=FLOAT", "--profile=quick", variables=variables)
    assert done.returncode == 0, done.output
    assert done.report["runs"][-1]["versions"]["python"].startswith("3.13.")
