"""Source packages and the search for wheels obey pip's settings, against a made-up index."""

import asyncio
import base64
import hashlib
import io
import os
import shutil
import ssl
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from onnx_conformance.errors import CannotRun
from onnx_conformance.targets import index, packages
from onnx_conformance.targets.jobs import Job
from onnx_conformance.targets.pythons import CurrentPython

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux builds from source")

ARCHIVE = "thing-1.0.tar.gz"
SETUP_PY = b"raise SystemExit('the source was run')"


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """Leave pip with no settings but an empty index."""
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "empty").as_uri())
    monkeypatch.setenv("ONNX_CONFORMANCE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def project(tmp_path):
    """The folder of `thing` in the index at `simple`, with one source package."""
    folder = tmp_path / "simple/thing"
    folder.mkdir(parents=True)
    member = tarfile.TarInfo("thing-1.0/setup.py")
    member.size = len(SETUP_PY)
    with tarfile.open(folder / ARCHIVE, "w:gz") as archive:
        archive.addfile(member, io.BytesIO(SETUP_PY))
    digest = hashlib.sha256((folder / ARCHIVE).read_bytes()).hexdigest()
    (folder / "index.html").write_text(f'<a href="{ARCHIVE}#sha256={digest}">thing</a>')
    return folder


@pytest.fixture
def job(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    return Job(title="thing", folder=scratch / "entry", scratch=scratch, log=tmp_path / "log")


def fetch_setup_py(job):
    source = asyncio.run(index.unpack_source(job, CurrentPython(), "thing", "1.0"))
    return (source / "setup.py").read_bytes()


@contextmanager
def serve(folder, *, login=None, tls=None):
    """Serve a folder on loopback. Give its address, and the list of the requests' paths."""
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def do_GET(self):
            requested.append(self.path)
            self.path = urlsplit(self.path).path  # a proxy is sent the whole URL
            if (
                login
                and self.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}"
            ):
                self.send_error(401)
            else:
                super().do_GET()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}", requested
        finally:
            server.shutdown()


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"])
def test_a_source_comes_from_either_index_and_is_not_run(
    variable, project, job, monkeypatch, capfd
):
    monkeypatch.setenv(variable, project.parent.as_uri())
    assert fetch_setup_py(job) == SETUP_PY
    assert capfd.readouterr() == ("", "")


def test_find_links_may_name_a_missing_folder(project, job, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", f"{project}/missing {project}")
    assert fetch_setup_py(job) == SETUP_PY


def test_no_index_means_that_no_index_is_asked(project, job, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", project.parent.as_uri())
    monkeypatch.setenv("PIP_NO_INDEX", "yes")
    with pytest.raises(CannotRun, match=r"no source package of thing 1\.0"):
        fetch_setup_py(job)


def test_a_source_that_differs_from_the_indexs_hash_is_refused(project, job, tmp_path, monkeypatch):
    with (project / ARCHIVE).open("ab") as archive:
        archive.write(b"\0")
    with serve(tmp_path) as (address, _):
        monkeypatch.setenv("PIP_INDEX_URL", f"http://{address}/simple")
        with pytest.raises(CannotRun, match="Hash mismatch"):
            fetch_setup_py(job)
    assert not (job.scratch / "source").exists()


def test_a_login_in_the_index_url_is_used(project, job, tmp_path, monkeypatch):
    with serve(tmp_path, login=b"me:secret") as (address, _):
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:secret@{address}/simple")
        assert fetch_setup_py(job) == SETUP_PY
    assert "secret" not in job.log.read_text()


def test_requests_go_through_pips_proxy(project, job, tmp_path, monkeypatch):
    with serve(tmp_path) as (address, direct), serve(tmp_path) as (proxy, proxied):
        monkeypatch.setenv("PIP_INDEX_URL", f"http://{address}/simple")
        monkeypatch.setenv("PIP_PROXY", f"http://{proxy}")
        assert fetch_setup_py(job) == SETUP_PY
    assert direct == []
    assert f"http://{address}/simple/thing/{ARCHIVE}" in proxied


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_private_certificate_is_trusted_only_if_pip_is_told_to(
    project, job, tmp_path, monkeypatch
):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=index"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serve(tmp_path, tls=tls) as (address, _):
        monkeypatch.setenv("PIP_INDEX_URL", f"https://{address}/simple")
        with pytest.raises(CannotRun, match="CERTIFICATE_VERIFY_FAILED"):
            fetch_setup_py(job)
        monkeypatch.setenv("PIP_CERT", str(certificate))
        assert fetch_setup_py(job) == SETUP_PY


def test_settings_override_one_another_as_in_pip(tmp_path, monkeypatch):
    # Named so that the order of the paths is the reverse of their precedence.
    system, chosen = tmp_path / "z/pip/pip.conf", tmp_path / "a.conf"
    system.parent.mkdir(parents=True)
    system.write_text("[global]\nproxy = system\n")
    chosen.write_text(
        "[global]\nproxy = chosen\nquiet = 1\ncert = global\ntimeout = 1\n"
        "[install]\ncert = install\ntimeout = 2\n"
        "[wheel]\ncert = wheel\n"
    )
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "z"))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(chosen))
    monkeypatch.setenv("PIP_TIMEOUT", "3")
    settings = index.pip_settings()
    assert (settings["proxy"], settings["cert"], settings["timeout"]) == ("chosen", "install", "3")


@pytest.mark.parametrize(
    ("wheel", "suits"),
    [
        ("thing-1.0-py3-none-any.whl", True),
        ("thing-1.1-py3-none-any.whl", False),
        ("thing-1.0-py3-none-win32.whl", False),
        ("thing-1.0-py2-none-any.whl", False),
    ],
)
def test_a_wheel_must_suit_the_version_and_the_interpreter(wheel, suits, project, job, monkeypatch):
    (project / wheel).touch()
    monkeypatch.setenv("PIP_FIND_LINKS", str(project))
    assert index.has_wheel(job, CurrentPython(), "thing", "1.0") == suits


def test_a_broken_wheel_is_not_reported_as_a_missing_one(project, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(project))
    with pytest.raises(packages.NoWheel, match=r"no wheel of thing==1\.0"):
        asyncio.run(packages.provide(CurrentPython(), {"thing": "1.0"}))

    (project / "thing-1.0-py3-none-any.whl").write_text("not a zip file")
    with pytest.raises(CannotRun, match="Could not prepare wheels"):
        asyncio.run(packages.provide(CurrentPython(), {"thing": "1.0"}))
