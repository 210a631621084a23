"""A downstream project, with its own conftest.py, tests and faulty converter, vendors the suite."""

import ast
import json
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path

import pytest
from running import run_pytest

FOLDER = "tests/third party/onnx-bytes"
PROJECT = {
    "pytest.ini": "[pytest]\naddopts = --strict-markers\nfilterwarnings = error\n",
    "conftest.py": """
from hypothesis import settings
settings.register_profile("theirs", max_examples=3)
settings.load_profile("theirs")
MARK = "theirs"
def pytest_addoption(parser):
    for name in ("--seed", "--target", "--report", "--type"):
        parser.addoption(name, default="theirs")
""",
    "tests/test_own.py": """
from hypothesis import settings
def test_options(pytestconfig):
    assert pytestconfig.getoption("seed") == "theirs"
def test_settings():
    assert settings().max_examples == 3
def test_conftest():
    from conftest import MARK
    assert MARK == "theirs"
""",
    "converter.py": """
from onnx import numpy_helper
def from_array(array, name):
    tensor = numpy_helper.from_array(array, name)
    tensor.raw_data = array.astype(">f4").tobytes()
    return tensor.SerializeToString()
class Adapter:
    name, version, types, operations = "theirs", "1", ["FLOAT"], {"from_array": from_array}
""",
}
SMALL = ("--conformance-type=FLOAT", "--conformance-operation=from_array")


@pytest.fixture
def project(tmp_path, cli):
    for name, text in PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cli("vendor", FOLDER).returncode == 0
    return tmp_path


def pytest_in(project, *arguments, **options):
    return run_pytest(*arguments, cwd=project, **options)


def test_the_fault_is_found_and_a_baseline_accepts_it(project):
    (project / FOLDER / "conformance.toml").write_text('impl = ["converter:Adapter"]\n')
    done = pytest_in(project, FOLDER)
    assert done.returncode == 1
    assert "bytes are reversed within each 4-byte element" in done.stdout
    assert f"pytest '{FOLDER}' --conformance-impl=converter:Adapter" in done.stdout
    settings = '\ufeffimpl = ["converter:Adapter"]\r\n\r\nbaseline = "accepted.toml"\r\n'
    (project / FOLDER / "conformance.toml").write_bytes(settings.encode())
    assert pytest_in(project, FOLDER, "--conformance-update-baseline").returncode == 0
    assert (project / FOLDER / "accepted.toml").exists()
    assert pytest_in(project, FOLDER).returncode == 0


@pytest.mark.parametrize("how", [(), ("-n2",)])
def test_a_stale_baseline_fails_and_the_advice_can_be_followed(project, how):
    settings = 'impl = "converter:Adapter"\nbaseline = "accepted.toml"\nprofile = "quick"\n'
    (project / FOLDER / "conformance.toml").write_text(settings)
    pytest_in(project, FOLDER, "--conformance-update-baseline")
    assert pytest_in(project, *how).returncode == 0
    (project / "converter.py").write_text(PROJECT["converter.py"].replace(">f4", "<f4") + "\n")
    stale = pytest_in(project, *how)
    assert (stale.returncode, "is stale" in stale.output) == (1, True)
    advice = shlex.split(re.search("or run: pytest (.*)", stale.stdout)[1])
    assert pytest_in(project, *advice).returncode == pytest_in(project, *how).returncode == 0


@pytest.mark.parametrize(
    "how", [(), ("-n2",), ("--import-mode=importlib", "-k", "not test_conftest")]
)
def test_the_projects_own_tests_are_unchanged(project, how):
    (project / FOLDER / "conformance.toml").write_text(
        'impl = ["converter:Adapter"]\ntype = ["FLOAT"]\n'
    )
    done = pytest_in(project, "-rA", *how)
    outcomes = [
        line.split()[0] for line in done.stdout.splitlines() if " tests/test_own.py::" in line
    ]
    assert (done.returncode, set(outcomes)) == (1, {"PASSED"}), done.stdout
    assert "2 failed" in done.stdout


def test_the_installed_package_stays_out_of_other_runs(project):
    (project / "tests/test_own.py").write_text(
        "import sys\ndef test_light():\n"
        "    ours = [m for m in sys.modules if m.startswith('onnx_conformance.')]\n"
        "    assert ours == ['onnx_conformance.autoload']\n"
    )
    assert pytest_in(project, "tests/test_own.py").returncode == 0


def test_it_needs_only_pytest_numpy_and_onnx_and_takes_any_line_ends(
    project, cli, tmp_path_factory
):
    site = tmp_path_factory.mktemp("site")
    for name in "pytest pluggy iniconfig packaging pygments numpy onnx protobuf ml_dtypes".split():  # noqa: SIM905
        for top in {path.parts[0] for path in distribution(name).files} - {"..", "__pycache__"}:
            (site / top).symlink_to(distribution(name).locate_file(top))
    (project / "conftest.py").unlink()

    def cells():
        variables = {"PYTHONPATH": str(site)}
        done = pytest_in(
            project,
            FOLDER,
            *SMALL,
            "--conformance-report=r.json",
            flags=["-S"],
            variables=variables,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((project / "r.json").read_text())["runs"][0]["cells"]

    before = cells()
    bare = {"flags": ["-S"], "variables": {"PYTHONPATH": str(site)}}
    verdict = pytest_in(project, FOLDER, *SMALL, **bare).verdict
    assert verdict.endswith("generated input (Hypothesis is not installed)")
    updating = ("--conformance-baseline=b.toml", "--conformance-update-baseline")
    refused = pytest_in(project, FOLDER, *updating, **bare)
    assert (refused.returncode, "needs tomlkit" in refused.output) == (2, True)
    for path in (project / FOLDER).rglob("*.*"):
        if path.suffix != ".pyc":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert cells() == before
    assert [cell["inputs"] for cell in before] == ["golden"]
    assert cli("vendor", FOLDER, "--check").returncode == 0


def test_local_edits_are_reported_and_never_overwritten(project, cli):
    edited = project / FOLDER / "test_onnx_conformance/errors.py"
    edited.write_text("# mine\n")
    (project / FOLDER / "LICENSE").unlink()
    check = cli("vendor", FOLDER, "--check")
    assert check.returncode == 1
    assert {line.split(":")[0] for line in check.stdout.splitlines()[:-1]} == {"edited", "missing"}
    again = cli("vendor", FOLDER)
    assert (again.returncode, edited.read_text(), "errors.py" in again.stderr) == (
        2,
        "# mine\n",
        True,
    )
    edited.unlink()
    assert cli("vendor", FOLDER).returncode == cli("vendor", FOLDER, "--check").returncode == 0


def test_a_copy_of_format_1_updates_and_keeps_the_users_files(cli, tmp_path):
    copy = tmp_path / "copy"
    copy.mkdir()
    (copy / "VENDORED.json").write_bytes(
        Path(__file__).with_name("vendored-format-1.json").read_bytes()
    )
    for name in ("LICENSE", "retired.py", "mine.txt"):
        (copy / name).write_text("old\n")
    assert "outdated" in cli("vendor", copy, "--check").stdout
    assert cli("vendor", copy).returncode == 0
    assert "Apache License" in (copy / "LICENSE").read_text()
    assert ((copy / "retired.py").exists(), (copy / "mine.txt").exists()) == (False, True)


def test_a_folder_that_is_not_ours_is_left_alone(project, cli):
    done = cli("vendor", "tests")
    assert (done.returncode, "not a vendored copy" in done.stderr) == (2, True)
    assert not (project / "tests/LICENSE").exists()


def test_a_stamp_cannot_point_outside_its_folder(project, cli):
    stamp = project / FOLDER / "VENDORED.json"
    stamp.write_text(stamp.read_text().replace('"LICENSE"', '"../../test_own.py"'))
    done = cli("vendor", FOLDER)
    assert (done.returncode, "outside the folder" in done.stderr) == (2, True)


def test_the_vectors_alone(cli, tmp_path):
    assert cli("vendor", "v", "--vectors-only").returncode == cli("vendor", "v").returncode == 0
    names = {path.name for path in (tmp_path / "v").iterdir()}
    assert names == {"vectors", "vectors.schema.json", "LICENSE", "VENDORED.json", ".gitattributes"}
    assert len(list((tmp_path / "v/vectors").iterdir())) == 28


def test_a_copy_holds_only_what_it_can_reach(project):
    package = project / FOLDER / "test_onnx_conformance"
    # Workers get the adapters and the rest of `worker` as text, and reproductions quote `helpers`.
    pending = ["conftest.py", "worker/serve.py", "worker/boot.py", "reproductions/helpers.py"]
    pending = [package / name for name in pending]
    pending += [*package.glob("suite/*.py"), *package.glob("adapters/**/*.py")]
    reached = set()
    while pending:
        if (path := pending.pop()) in reached or not path.exists():
            continue
        reached.add(path)
        pending.append(path.with_name("__init__.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                for target in (module, *(module / alias.name for alias in node.names)):
                    pending += [target.with_suffix(".py"), target / "__init__.py"]
    assert set(package.rglob("*.py")) - reached == set()


def test_vendoring_works_beside_the_metadata_that_a_clone_has(cli, tmp_path):
    (tmp_path / "onnx_conformance.egg-info").mkdir()
    (tmp_path / "onnx_conformance.egg-info/PKG-INFO").write_text("Name: onnx-conformance\n")
    assert cli("vendor", "copy").returncode == 0
    assert "Apache" in (tmp_path / "copy/LICENSE").read_text()
