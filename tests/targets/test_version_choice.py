"""`--with` on the native target, with real pip and a folder of made-up releases."""

import asyncio
import os
import shutil
import socket
import subprocess
import zipfile

import pytest

from onnx_conformance.errors import CannotRun
from onnx_conformance.targets import versions
from onnx_conformance.targets.environments import prepare
from onnx_conformance.targets.pythons import CurrentPython
from onnx_conformance.targets.wheels import Unsatisfiable

INSTALLED = {"onnx": "1.24.0", "numpy": "2.4.0", "ml-dtypes": "0.7.0", "protobuf": "7.0"}
RELEASES = {
    "onnx-1.16.1": ["numpy", "protobuf"],
    "onnx-1.19.1": ["numpy", "protobuf", "ml_dtypes"],
    "onnx-1.24.0": ["numpy", "protobuf>=6", "ml_dtypes"],
    "onnx-1.30.0": ["numpy>=2.5", "protobuf", "ml_dtypes"],
    "numpy-1.26.4": [],
    "numpy-2.4.0": [],
    "numpy-2.5.0": [],
    "ml_dtypes-0.5.4": ["numpy"],
    "ml_dtypes-0.7.0": ["numpy>=2"],
    "protobuf-5.0": [],
    "protobuf-7.0": [],
    "protobuf-8.0": [],
    "Extra_One-1.0": ["leaf"],
    "leaf-1.0": [],
}


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    folder = tmp_path / "wheels"
    folder.mkdir()
    for release, needs in RELEASES.items():
        name, version = release.split("-")
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {need}" for need in needs]
        with zipfile.ZipFile(folder / f"{release}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"version = {version!r}")
            wheel.writestr(f"{release}.dist-info/METADATA", "\n".join(lines))
            wheel.writestr(f"{release}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr(f"{release}.dist-info/RECORD", "")
    monkeypatch.setenv("ONNX_CONFORMANCE_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    monkeypatch.setattr(versions, "installed", lambda: INSTALLED)
    return folder


def choose(*texts):
    requirements = [versions.parse_requirement(text) for text in texts]
    return asyncio.run(versions.choose(CurrentPython(), requirements))


@pytest.mark.parametrize(
    ("requirement", "changes"),
    [
        ("onnx", {}),
        ("onnx==1.19.1", {"onnx": "1.19.1"}),
        ("onnx==1.16.1", {"onnx": "1.16.1", "numpy": "1.26.4", "ml-dtypes": None}),
        ("onnx==1.30.0", {"onnx": "1.30.0", "numpy": "2.5.0"}),
        ("numpy==1.26.4", {"numpy": "1.26.4", "ml-dtypes": "0.5.4"}),
        ("protobuf==8.0", {"protobuf": "8.0"}),
        ("protobuf==5.0", {"protobuf": "5.0", "onnx": "1.19.1"}),
        ("extra.one", {"extra-one": "1.0", "leaf": "1.0"}),
    ],
)
def test_installed_versions_are_kept_where_they_suit(requirement, changes):
    assert choose(requirement) == {name: pin for name, pin in (INSTALLED | changes).items() if pin}


def test_a_version_that_the_user_names_overrides_our_limits():
    assert choose("onnx==1.16.1", "numpy==2.4.0")["numpy"] == "2.4.0"


def test_a_release_that_does_not_exist_is_named():
    with pytest.raises(Unsatisfiable, match=r"onnx==1\.99"):
        choose("onnx==1.99")


def test_an_environment_is_isolated_and_then_needs_no_index(wheels, tmp_path, capsys):
    (environment,) = prepare(["native"], ["onnx==1.19.1"])
    assert environment.versions == INSTALLED | {"onnx": "1.19.1"}

    (tmp_path / "onnx.py").write_text("version = 'from PYTHONPATH'")
    (tmp_path / "mine.py").touch()
    code = "import onnx, mine, importlib.util as u; print(onnx.version, u.find_spec('pytest'))"
    variables = {**os.environ, "PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([*environment.command, "-c", code], env=variables, text=True)
    assert output.split() == ["1.19.1", "None"]

    shutil.rmtree(wheels)
    capsys.readouterr()
    assert prepare(["native"], ["onnx==1.19.1"]) == [environment]
    assert capsys.readouterr() == ("", "")


def test_a_network_failure_is_not_taken_for_a_conflict(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # bound but not listening, so connections are refused
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/simple")
        monkeypatch.setenv("PIP_RETRIES", "1")
        with pytest.raises(CannotRun, match="the network") as caught:
            choose("onnx==1.99")
    assert not isinstance(caught.value, Unsatisfiable)
