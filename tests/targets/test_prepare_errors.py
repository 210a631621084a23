"""What `prepare` says when it cannot go on, and how little the plain native target needs."""

import shutil
import subprocess
import sys

import pytest

from onnx_conformance.errors import CannotRun
from onnx_conformance.targets import debian
from onnx_conformance.targets.environments import prepare

needs_mmdebstrap = pytest.mark.skipif(not shutil.which("mmdebstrap"), reason="needs mmdebstrap")


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("ONNX_CONFORMANCE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def without_helper_packages(call):
    code = (
        "import sys; sys.modules.update(filelock=None, packaging=None, pip=None, unearth=None)\n"
        f"from onnx_conformance.targets.environments import prepare; print({call})"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_plain_native_is_this_interpreter_and_needs_no_cache_or_helper_package(root):
    assert (
        without_helper_packages("*prepare(['native'])[0].command").stdout.strip() == sys.executable
    )
    assert not root.exists()


def test_other_targets_name_the_missing_helper_packages():
    last = without_helper_packages("prepare(['s390x'])").stderr.splitlines()[-1]
    assert "CannotRun" in last
    assert "-m pip install filelock packaging pip unearth" in last


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["s390"],), "no target 's390'. Did you mean 's390x'.*native, s390x, i386"),
        ((["native"], [], "conda"), "no stack 'conda'.*pypi, debian"),
        ((["native"], ["onnx=1.19"]), "onnx=1.19: expected a requirement"),
        ((["native"], ["./no/such/folder"]), "folder of an onnx checkout"),
        ((["native"], ["onnx-1.0-py3-none-any.whl"]), "PIP_FIND_LINKS"),
        ((["native"], ["onnx @ file:///onnx"]), "PIP_FIND_LINKS"),
        ((["s390x"], ["onnx==1.19.1"], "debian"), "takes only names"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_fetched(arguments, message, root):
    with pytest.raises(CannotRun, match=message):
        prepare(*arguments)
    assert not root.exists()


def test_a_folder_must_be_a_checkout_and_the_only_onnx(tmp_path):
    with pytest.raises(CannotRun, match="not an onnx checkout"):
        prepare(["native"], [str(tmp_path)])
    (tmp_path / "onnx").mkdir()
    for file in ("VERSION_NUMBER", "CMakeLists.txt", "onnx/cpp2py_export.cc"):
        (tmp_path / file).touch()
    with pytest.raises(CannotRun, match="more than one onnx"):
        prepare(["native"], [str(tmp_path), "onnx==1.19.1"])
    with pytest.raises(CannotRun, match="does not hold a version"):
        prepare(["native"], [str(tmp_path)])


def test_a_host_that_is_not_linux_is_pointed_to_its_own_interpreter(monkeypatch):
    monkeypatch.setattr(debian.platform, "machine", lambda: "AMD64")
    with pytest.raises(CannotRun, match=r"need Linux.*--python"):
        prepare(["s390x"])


@needs_mmdebstrap
def test_a_missing_mmdebstrap_is_named_with_its_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CannotRun, match="apt-get install mmdebstrap"):
        prepare(["s390x"])


@needs_mmdebstrap
def test_a_failed_download_names_the_setting_and_the_log(monkeypatch, tmp_path, root):
    monkeypatch.setenv("ONNX_CONFORMANCE_DEBIAN_MIRROR", f"copy://{tmp_path}/no-mirror")
    with pytest.raises(CannotRun, match=r"(?s)no-mirror.*_DEBIAN_MIRROR.*Log: .*\.log"):
        prepare(["s390x"])
    assert not any(path.is_dir() for path in root.iterdir())


@needs_mmdebstrap
@pytest.mark.parametrize(
    ("name", "message"), [("a:b", "cannot handle the :"), ("file/cache", "writable folder")]
)
def test_an_unusable_cache_folder_is_refused(name, message, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ONNX_CONFORMANCE_CACHE", str(tmp_path / name))
    with pytest.raises(CannotRun, match=message):
        prepare(["s390x"])


@needs_mmdebstrap
def test_the_users_apt_settings_are_passed_on(monkeypatch, tmp_path):
    (tmp_path / "apt.conf").write_text('Acquire::http::Timeout "71"; Dir::Etc::netrc "/a b/c";')
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    settings = debian.apt_settings()
    assert 'Acquire::http::Timeout "71";' in settings
    assert 'Dir::Etc::netrc "/a b/c";' in settings
