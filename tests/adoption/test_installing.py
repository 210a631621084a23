"""The package works once installed from a wheel, a source package or a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
SMALL = ("--type=FLOAT", "--operation=from_array")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    copy = shutil.copytree(CHECKOUT, folder / "copy", ignore=ignored)
    git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "."], ["commit", "-m", "copy"]):
        call(*git, *step)
    call(sys.executable, "-m", "build", "--outdir", folder, copy)
    return {
        "wheel": next(folder.glob("*.whl")),
        "sdist": next(folder.glob("*.tar.gz")),
        "git": f"git+{copy.as_uri()}",
    }


@pytest.mark.qemu
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_both_ways_to_run_work_outside_the_checkout(sources, kind, tmp_path):
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    programs, [packages] = tmp_path / "venv/bin", tmp_path.glob("venv/lib/*/site-packages")
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        programs / "python",
        "install",
        "--no-deps",
        sources[kind],
    )
    assert {path.name for path in packages.iterdir() if path.suffix != ".dist-info"} == {
        "onnx_conformance"
    }
    # The dependencies are this environment's. A path line leaves its editable install out.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    outside = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    where = call(
        programs / "python", "-c", "import onnx_conformance.golden as g; print(g.FOLDER)", **outside
    )
    assert where.startswith(str(packages))
    summary = call(programs / "onnx-conformance", "run", "--target=s390x", *SMALL, **outside)
    assert "s390x (big-endian)" in summary
    assert "warning" not in summary
    assert "2 passed" in call(
        programs / "python",
        "-m",
        "pytest",
        "--pyargs",
        "onnx_conformance",
        "-n2",
        *SMALL,
        **outside,
    )
    call(programs / "onnx-conformance", "vendor", "copy", **outside)
    assert "2 passed" in call(
        programs / "python",
        "-m",
        "pytest",
        "copy",
        *(f"--conformance-{s[2:]}" for s in SMALL),
        **outside,
    )


def lowest_versions():
    """Debian 12 has pytest 7.2 with pluggy 1.0."""
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [each.replace(">=", "==") for each in declared] + ["pluggy==1.0.0"]


def test_the_lowest_versions_that_we_declare_work(sources, tmp_path):
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        sources["wheel"],
        *lowest_versions(),
    )
    outside = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    ours, small = [python, "-m", "onnx_conformance"], ["--type=INT16", "--operation=round_trip"]
    assert "CONFORMS" in call(
        *ours, "run", *small, "--with=onnx==1.24.0", "--report=r.json", **outside
    )
    assert "CONFORMS" in call(*ours, "report", "r.json", "--format=html", **outside)
    suite = [python, "-m", "pytest", "--pyargs", "onnx_conformance", "-n1", *small]
    assert "2 passed" in call(*suite, "--baseline=b.toml", "--update-baseline", **outside)
    call(*ours, "vectors", "models", "models", **outside)
    assert (
        "shows damage in"
        in subprocess.run(
            [*ours, "inspect", "models"], capture_output=True, text=True, **outside
        ).stdout
    )
