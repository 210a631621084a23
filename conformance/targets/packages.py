"""Pinned packages for one interpreter: wheels where there are any, and our own builds if not."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import CannotRun
from . import build_ml_dtypes, build_numpy, build_onnx, cache, index, toolchain, versions, wheels
from .jobs import Job
from .pythons import DebianPython, Python
from .toolchain import BuildInputs


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to compile a package that has no wheel for a target."""

    build: Callable[[Job, BuildInputs], Awaitable[None]]
    cache_key: object  # all the options that decide what `build` makes
    needs: tuple[str, ...] = ()  # the earlier rows whose headers it includes


# Each of these packages has a cache entry to itself, so that environments share it.
RECIPES = {
    "numpy": Recipe(build=build_numpy.build, cache_key=build_numpy.CACHE_KEY),
    "onnx": Recipe(build=build_onnx.build, cache_key=build_onnx.CACHE_KEY),
    "ml-dtypes": Recipe(
        build=build_ml_dtypes.build, cache_key=build_ml_dtypes.CACHE_KEY, needs=("numpy",)
    ),
}

TEST_PACKAGES = ("pytest", "pytest-xdist", "hypothesis")


class NoWheel(CannotRun):
    """A package has neither a wheel for the interpreter nor a recipe."""

    def __init__(self, name: str, version: str, python: Python) -> None:
        super().__init__(f"There is no wheel of {name}=={version} for {python.name}.")
        self.name = name


async def provide(python: Python, pins: Mapping[str, str]) -> list[Path]:
    """Return folders that together hold these packages."""
    # These come first, so that a missing wheel is reported before minutes of compiling.
    without_recipe = {name: version for name, version in pins.items() if name not in RECIPES}
    other_packages = await _wheels_only(python, without_recipe)

    tasks: dict[str, asyncio.Task[Path]] = {}
    for name, recipe in RECIPES.items():
        if name in pins:
            needed = {need: tasks[need] for need in recipe.needs}
            tasks[name] = asyncio.create_task(_wheel_or_build(python, name, pins, needed))
    folders = await asyncio.gather(*tasks.values())
    return [*folders, other_packages]


async def pytest_and_plugins(python: Python) -> Path:
    """Return a folder with the test packages, as near the installed versions as wheels allow."""
    installed = versions.installed(TEST_PACKAGES)
    requirements = []
    for name in TEST_PACKAGES:
        requirements.append(f"{name}<={installed[name]}" if name in installed else name)
    return await wheels.cached("pytest", python, *requirements)


def write_metadata(folder: Path, name: str, version: str) -> None:
    """Let `importlib.metadata` find a package that pip did not install."""
    dist_info = folder / f"{name.replace('-', '_')}-{version}.dist-info"
    dist_info.mkdir(exist_ok=True)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    (dist_info / "METADATA").write_text(metadata)


async def _wheels_only(python: Python, pins: Mapping[str, str]) -> Path:
    async def build(job: Job) -> None:
        await _install_wheels(job, python, pins)

    key = (python.cache_key, _pip_arguments(pins))
    return await cache.entry(f"wheels for {python.name}", key, build)


async def _wheel_or_build(
    python: Python, name: str, pins: Mapping[str, str], needed: Mapping[str, Awaitable[Path]]
) -> Path:
    recipe = RECIPES[name]
    version = pins[name]

    async def compile_package(job: Job, python: DebianPython) -> None:
        inputs = BuildInputs(
            toolchain=await toolchain.for_python(python),
            source=await index.unpack_source(job, python, name, version),
            packages={need: await folder for need, folder in needed.items()},
        )
        await recipe.build(job, inputs)
        write_metadata(job.folder, name, version)
        await python.compile_bytecode(job, job.folder)

    async def build(job: Job) -> None:
        try:
            await _install_wheels(job, python, {name: version})
        except NoWheel:
            if not isinstance(python, DebianPython):
                raise  # we have a compiler for Debian's Python only
            await compile_package(job, python)

    needed_versions = [pins[need] for need in needed]
    key = (python.cache_key, (recipe.cache_key, toolchain.CACHE_KEY, needed_versions))
    return await cache.entry(f"{name} {version} for {python.name}", key, build)


async def _install_wheels(job: Job, python: Python, pins: Mapping[str, str]) -> None:
    """Install exactly these packages into the job's folder, or say which one has no wheel."""
    try:
        await wheels.install(job, python, *_pip_arguments(pins))
    except CannotRun as error:
        for name, version in pins.items():
            if not index.has_wheel(job, python, name, version):
                raise NoWheel(name, version, python) from error
        raise


def _pip_arguments(pins: Mapping[str, str]) -> tuple[str, ...]:
    requirements = [f"{name}=={version}" for name, version in pins.items()]
    return ("--no-deps", *requirements)
