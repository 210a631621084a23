"""A checkout is copied by content, built where it changed, and never written to."""

import asyncio
import os
import py_compile
import re
import shutil
import subprocess

import pytest

from onnx_conformance.errors import CannotRun
from onnx_conformance.targets import cache, checkouts, debian, index, pythons
from onnx_conformance.targets.environments import prepare


def test_the_copy_follows_edits_and_leaves_the_rest_alone(tmp_path):
    checkouts.sync_folder(tmp_path, {"same.cc": b"1", "a/edit.py": b"x = 1", "b/gone.py": b""})
    os.utime(tmp_path / "same.cc", (0, 0))
    bytecode = py_compile.compile(tmp_path / "a/edit.py")

    checkouts.sync_folder(tmp_path, {"same.cc": b"1", "a/edit.py": b"x = 2", "new.h": b""})
    assert sorted(os.listdir(tmp_path)) == ["a", "new.h", "same.cc"]
    assert (tmp_path / "same.cc").stat().st_mtime == 0
    assert (tmp_path / "a/edit.py").read_bytes() == b"x = 2"
    assert not os.path.exists(bytecode)


def test_history_test_data_and_old_build_products_are_not_read(tmp_path):
    wanted = ["CMakeLists.txt", "cmake/Utils.cmake", "onnx/defs/schema.cc", "onnx/helper.py"]
    others = [".git/HEAD", "build/x.o", "onnx/x.abi3.so", "onnx/backend/test/data/x.pb"]
    checkouts.sync_folder(tmp_path, dict.fromkeys(wanted + others, b""))
    assert list(checkouts.read(tmp_path)) == wanted


@pytest.mark.releases
@pytest.mark.parametrize("target", ["native", "s390x"])
def test_edits_reach_the_guest_and_compile_only_what_changed(target, tmp_path, request):
    checkout = tmp_path / "my onnx"

    async def fetch(job):
        python = await pythons.for_building(debian.host())
        shutil.move(await index.unpack_source(job, python, "onnx", "1.24.0"), job.folder / "onnx")

    shutil.copytree(asyncio.run(cache.entry("onnx source", "1.24.0", fetch)) / "onnx", checkout)
    before = {entry.name for entry in cache.entries()}

    def ours():
        return [
            path
            for path in cache.root().glob("checkout-my-onnx-*")
            if path.name.split(".")[0] not in before
        ]

    request.addfinalizer(lambda: subprocess.run(["rm", "-rf", *ours()], check=True))

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in checkout.rglob("*")}

    def edit(name, old, new):
        file = checkout / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, (0, 0))  # as after unpacking an archive: time says nothing

    def run(code):
        """Return what the code prints, and the files that were compiled for it."""
        untouched = snapshot()
        (environment,) = prepare([target], [str(checkout)], control=False)
        done = subprocess.run([*environment.command, "-c", code], capture_output=True, text=True)
        assert snapshot() == untouched
        (log,) = (path for path in ours() if path.suffix == ".log")
        return done.stdout + done.stderr, re.findall(r"Building CXX .*/(.*)\.o", log.read_text())

    check = "import onnx; print(onnx.__version__); onnx.checker.check_model(onnx.ModelProto())"
    output, compiled = run(check)
    assert output.startswith("1.24.0")
    assert "does not have an ir_version" in output
    assert "checker.cc" in compiled

    edit("onnx/helper.py", "def make_node(", "EDITED = 'yes'\ndef make_node(")
    assert run("import onnx; print(onnx.helper.EDITED)") == ("yes\n", [])

    edit("onnx/checker.cc", '"onnx/checker.h"', '"onnx/mistyped.h"')
    with pytest.raises(CannotRun, match=r"onnx/checker\.cc:.*mistyped\.h"):
        run(check)
    edit("onnx/checker.cc", "mistyped.h", "checker.h")
    edit("onnx/checker.cc", "does not have an ir_version", "was edited")
    output, compiled = run(check)
    assert "was edited" in output
    assert compiled == ["checker.cc"]
