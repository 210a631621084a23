"""Put interpreters and packages together, for each of the two stacks."""

import asyncio
import shutil
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from ..errors import CannotRun
from . import build_onnx, cache, checkouts, debian, downloads, packages, pythons, versions
from .jobs import CommandFailed, Job, progress
from .prepared import CURRENT_ENVIRONMENT, Environment
from .pythons import Python
from .table import TARGETS


async def from_pypi(
    targets: Sequence[str], texts: Sequence[str], control: bool, pytest: bool
) -> list[Environment]:
    """Prepare releases from the package index, or a checkout, at the same versions everywhere."""
    checkout, requirements = _read(texts)
    version = build_onnx.version(checkout) if checkout else None
    if checkout:
        requirements += checkouts.requirements(checkout)
    if set(targets) == {"native"} and not checkout and await _suits_this_python(requirements):
        pins = await versions.choose(Python(), requirements)
        return [await _from_pins("native", Python(), pins, None, pytest)]

    names = _with_control(targets, control)
    found = await asyncio.gather(*(_debian_python(name) for name in names))
    pins = await versions.choose(found[0], requirements, version)
    same = all(pins.get(name, have) == have for name, have in versions.installed().items())
    as_it_is = not texts and (same or "native" in targets)
    # One after another, since each build uses every core.
    return [
        CURRENT_ENVIRONMENT
        if name == "native" and as_it_is
        else await _from_pins(name, python, pins, checkout, pytest)
        for name, python in zip(names, found, strict=True)
    ]


async def from_debian(
    targets: Sequence[str], texts: Sequence[str], control: bool, pytest: bool
) -> list[Environment]:
    """Prepare Debian's own packages, with nothing to compile."""
    checkout, requirements = _read(texts)
    if checkout or any(requirement.specifier for requirement in requirements):
        raise CannotRun(
            "--stack debian has one version of each package, so --with takes only names, such as "
            "onnxruntime. Use --stack pypi for other versions and for checkouts."
        )
    names = sorted({"onnx", *(requirement.name for requirement in requirements)})

    async def prepare(target: str) -> Environment:
        python = await _debian_python(target, ["python3", *(f"python3-{name}" for name in names)])
        assert python.root
        folder = python.root.path / "usr/lib/python3/dist-packages"
        pins = {
            name: found.version
            for name in (*versions.STACK, *names)
            for found in metadata.distributions(name=name, path=[str(folder)])
        }
        return await _assemble(target, python, [folder], pins, pytest)

    return await asyncio.gather(*map(prepare, _with_control(targets, control)))


def _read(texts: Sequence[str]) -> tuple[Path | None, list[Requirement]]:
    """Split `--with` values into a checkout and requirements."""
    paths = {text: checkouts.find(text) for text in texts}
    requirements = [versions.parse(text) for text, path in paths.items() if not path]
    found = {path for path in paths.values() if path}
    if len(found) + any(requirement.name == "onnx" for requirement in requirements) > 1:
        raise CannotRun("--with names more than one onnx. Give one checkout or one release.")
    return next(iter(found), None), requirements


async def _suits_this_python(requirements: Sequence[Requirement]) -> bool:
    """Tell whether to use the suite's own Python. Old releases have no wheels for a new one."""
    if sys.version_info < (3, 12) or not shutil.which("mmdebstrap"):
        return True  # Debian's is no older, or not to be had

    async def build(job: Job) -> None:
        try:
            await versions.choose(Python(), requirements)
        except CommandFailed as error:
            if not downloads.found_no_wheel(error):
                raise
            progress("found no wheels for this Python, so trying Debian's")
            (job.folder / "unsuited").touch()

    # Cached, because a warm run must not ask the index again.
    key = (Python().key, sorted(map(str, requirements)))
    return not (await cache.entry("choice of Python", key, build) / "unsuited").exists()


def _with_control(targets: Sequence[str], control: bool) -> list[str]:
    return list(dict.fromkeys(["native", *targets] if control else targets))


async def _debian_python(name: str, extra: Sequence[str] = ()) -> Python:
    return await pythons.from_debian(debian.host() if name == "native" else TARGETS[name], extra)


async def _from_pins(
    target: str, python: Python, pins: dict[str, str], checkout: Path | None, pytest: bool
) -> Environment:
    released = {name: pin for name, pin in pins.items() if not (checkout and name == "onnx")}
    folders = await packages.provide(python, released)
    if checkout:
        folders.insert(0, await checkouts.provide(python, checkout))
    return await _assemble(target, python, folders, pins, pytest)


async def _assemble(
    target: str, python: Python, folders: list[Path], pins: dict[str, str], pytest: bool
) -> Environment:
    if pytest:
        folders = [*folders, await packages.pytest_and_plugins(python)]

    async def build(job: Job) -> None:
        python.make_venv(job.folder, folders)

    key = (python.key, python.root and python.root.loader, [str(folder) for folder in folders])
    folder = await cache.entry(f"environment for {python.name}", key, build)
    byteorder = python.root.target.byteorder if python.root else sys.byteorder
    return Environment(target, (str(python.executable(folder)),), byteorder, pins)
