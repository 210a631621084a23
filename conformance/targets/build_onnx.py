"""Compile onnx, from a source package or from a copy of a checkout."""

import json
import shutil
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from ..errors import CannotRun
from . import wheels
from .jobs import Job
from .toolchain import BuildInputs, Toolchain, cmake_key

CMAKE_FILE = Path(__file__).with_name("onnx.cmake")
PYBIND11 = "pybind11==2.13.6"
NANOBIND = "nanobind==2.10.2"  # for a source that does not name its own
# These compile faster with many files to a unit. In another, two files may define the same name.
UNITY_RELEASES = ">=1.23,<=1.24.0"
CACHE_KEY = (cmake_key(CMAKE_FILE), PYBIND11, NANOBIND)


async def build(job: Job, inputs: BuildInputs) -> None:
    """Put the `onnx` package in the job's folder."""
    unity = source_version(inputs.source) in SpecifierSet(UNITY_RELEASES)
    built_files = await compile_source(
        job, inputs.toolchain, inputs.source, job.scratch / "build", unity=unity
    )
    shutil.move(inputs.source / "onnx", job.folder)
    for name, file in built_files.items():
        shutil.move(file, job.folder / name)


async def compile_source(
    job: Job, toolchain: Toolchain, source: Path, build_folder: Path, *, unity: bool = False
) -> dict[str, Path]:
    """Bring a build folder up to date. Return the files that it adds, by path in the package."""
    python = toolchain.python
    variables: dict[str, str | Path] = {
        "SOURCE": source,
        "BINDINGS": await wheels.cached("bindings", python.native, _bindings_needed(source)),
        "GUEST": python.root.path,
        "LIBRARIES": python.root.libraries,
        "COMMANDS": toolchain.commands,
        "ONNX_USE_UNITY_BUILD": "ON" if unity else "OFF",
    }
    extension = await toolchain.cmake(job, CMAKE_FILE, build_folder, variables)

    generated = build_folder / "generated"
    protos = sorted(generated.glob("onnx/*.proto"))
    await toolchain.run(
        job, "generating", "protoc", f"-I{generated}", f"--python_out={generated}", *protos
    )
    # Older versions import this module, which their setup.py writes.
    version_module = f"version = {source_version(source)!r}\ngit_version = ''\n"
    (generated / "onnx/version.py").write_text(version_module)

    built_files = {f"onnx/{file.name}": file for file in generated.glob("onnx/*.py")}
    built_files["onnx/onnx_cpp2py_export.so"] = extension
    return built_files


def source_version(source: Path) -> str:
    """Return the version that a source tree gives itself."""
    file = source / "VERSION_NUMBER"
    try:
        return str(Version(file.read_text()))
    except InvalidVersion:
        raise CannotRun(f"{file} does not hold a version.") from None


def _bindings_needed(source: Path) -> str:
    """Return the requirement for the library that joins this source's C++ to Python."""
    if b"<nanobind/" not in (source / "onnx/cpp2py_export.cc").read_bytes():
        return PYBIND11
    bill_of_materials = source / "sbom.cdx.json"
    if bill_of_materials.exists():
        for component in json.loads(bill_of_materials.read_bytes()).get("components", []):
            if component["name"] == "nanobind":
                return f"nanobind=={component['version']}"
    return NANOBIND
