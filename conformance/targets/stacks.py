"""Put interpreters and packages together, for each of the two stacks."""

import asyncio
import shutil
import sys
from collections.abc import Collection, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..common import progress
from ..errors import CannotRun
from . import build_onnx, cache, checkouts, debian, packages, projects, pythons, versions, wheels
from .jobs import Job
from .prepared import CURRENT_ENVIRONMENT, Environment
from .pythons import CurrentPython, Python
from .table import TARGETS, Target


async def from_pypi(
    targets: Sequence[str],
    with_values: Sequence[str],
    without: Sequence[str],
    *,
    control: bool,
    pytest: bool,
) -> list[Environment]:
    """Prepare packages from the index, or a checkout, at the same versions everywhere."""
    checkout, own, requirements = await _split_with_values(with_values)
    left_out = set(map(canonicalize_name, without))
    requirements = [each for each in requirements if each.name not in left_out]
    # A project's need of onnx is met by the checkout, and one of another project by its tree.
    met = {*left_out, *(project.name for project in own), *(["onnx"] if checkout else [])}
    requirements += _needs_of(own, met)
    own_folders = [project.folder for project in own]
    checkout_version = None
    if checkout:
        checkout_version = build_onnx.source_version(checkout)
        requirements += checkouts.requirements(checkout)
    elif set(targets) == {"native"} and await _suits_current_python(requirements):
        current = CurrentPython()
        pins = _without(await versions.choose(current, requirements), left_out)
        folders = own_folders + await _provide("native", current, pins)
        return [await _assemble("native", current, folders, pins, pytest=pytest)]

    names = _targets_to_prepare(targets, control=control)
    interpreters = await asyncio.gather(
        *(pythons.for_building(_architecture(name)) for name in names)
    )
    pins = _without(
        await versions.choose(interpreters[0], requirements, checkout_version), left_out
    )
    # Without --with, a `native` that the user named means the current environment as it is.
    current_is_native = not with_values and ("native" in targets or _match_installed(pins))
    from_index = dict(pins)
    if checkout:
        del from_index["onnx"]

    environments = []
    # One after another, since each build uses every core.
    for name, python in zip(names, interpreters, strict=True):
        if name == "native" and current_is_native:
            environments.append(CURRENT_ENVIRONMENT)
            continue
        folders = own_folders + await _provide(name, python, from_index)
        if checkout:
            folders.insert(0, await checkouts.provide(python, checkout))
        environments.append(await _assemble(name, python, folders, pins, pytest=pytest))
    return environments


async def from_debian(
    targets: Sequence[str], with_values: Sequence[str], *, control: bool, pytest: bool
) -> list[Environment]:
    """Prepare Debian's own packages, with nothing to compile."""
    checkout, own, requirements = await _split_with_values(with_values)
    if checkout or any(requirement.specifier for requirement in requirements):
        raise CannotRun(
            "--stack debian has one version of each package, so --with takes only names, such as "
            "onnxruntime. Use --stack pypi for other versions and for checkouts."
        )
    package_names = sorted({"onnx"} | {requirement.name for requirement in requirements})

    async def prepare(target: str) -> Environment:
        python = await pythons.with_debian_packages(_architecture(target), package_names)
        folder = python.root.path / "usr/lib/python3/dist-packages"
        pins = {}
        for name in (*versions.CORE_PACKAGES, *package_names):
            for distribution in metadata.distributions(name=name, path=[str(folder)]):
                pins[name] = distribution.version
        return await _assemble(
            target, python, [*(each.folder for each in own), folder], pins, pytest=pytest
        )

    names = _targets_to_prepare(targets, control=control)
    return await asyncio.gather(*(prepare(name) for name in names))


async def _split_with_values(
    with_values: Sequence[str],
) -> tuple[Path | None, list[projects.Project], list[Requirement]]:
    """Return the checkout that `--with` names, if any, the projects, and the requirements."""
    paths = set()
    own = []
    requirements = []
    for value in with_values:
        if checkout := checkouts.find(value):
            paths.add(checkout)
        elif tree_and_extras := projects.find(value):
            own.append(await projects.provide(*tree_and_extras))
        else:
            requirements.append(versions.parse_requirement(value))
    if len(paths) > 1 or (paths and any(each.name == "onnx" for each in requirements)):
        raise CannotRun("--with names more than one onnx. Give one checkout or one version.")
    return next(iter(paths), None), own, requirements


def _needs_of(own: list[projects.Project], met: Collection[str]) -> list[Requirement]:
    needs = [need for project in own for need in project.requirements if need.name not in met]
    for need in needs:
        if need.url:  # what it holds can change under the same cache key
            raise CannotRun(
                f"A project takes {need.name} from a URL. Add --with and a folder that has it, "
                f"or --without {need.name}."
            )
    return needs


def _without(pins: dict[str, str], left_out: Collection[str]) -> dict[str, str]:
    if needed := sorted({"onnx", "numpy"}.intersection(left_out)):
        raise CannotRun(f"--without cannot leave out {' or '.join(needed)}.")
    return {name: version for name, version in pins.items() if name not in left_out}


def _targets_to_prepare(targets: Sequence[str], *, control: bool) -> list[str]:
    names = ["native", *targets] if control else targets
    return list(dict.fromkeys(names))  # each once, in order


def _architecture(target: str) -> Target:
    return debian.host() if target == "native" else TARGETS[target]


def _match_installed(pins: dict[str, str]) -> bool:
    installed = versions.installed()
    return all(pins[name] == installed[name] for name in pins if name in installed)


async def _suits_current_python(requirements: Sequence[Requirement]) -> bool:
    """Tell whether to use the suite's own Python. Old packages have no wheels for a new one."""
    if sys.version_info < (3, 12) or not shutil.which("mmdebstrap"):
        return True  # Debian's is no older, or not to be had

    async def build(job: Job) -> None:
        try:
            await versions.choose(CurrentPython(), requirements)
        except wheels.Unsatisfiable:
            progress.say("found no wheels for this Python, so trying Debian's")
            (job.folder / "unsuited").touch()

    # Cached, because a warm run must not ask the index again.
    key = (CurrentPython.cache_key, sorted(str(requirement) for requirement in requirements))
    folder = await cache.entry("choice of Python", key, build)
    return not (folder / "unsuited").exists()


async def _provide(target: str, python: Python, pins: dict[str, str]) -> list[Path]:
    """Return the folders of these packages, or say where else to get one that has no wheel."""
    try:
        return await packages.provide(python, pins)
    except packages.NoWheel as error:
        if error.name == "onnxruntime":
            remedy = (
                "To try Debian's build of it:\n"
                f"  onnx-conformance run --impl onnxruntime --target {target} --stack debian"
            )
        else:
            remedy = (
                "--python can supply an interpreter that has it, and --stack debian has what "
                "Debian packages."
            )
        do_without = f"If your code can do without it, add --without {error.name}."
        raise CannotRun(f"{error} {do_without} {remedy}") from error


async def _assemble(
    target: str, python: Python, folders: list[Path], pins: dict[str, str], *, pytest: bool
) -> Environment:
    """Make a virtual environment of an interpreter and some folders of packages."""
    if pytest:
        folders = [*folders, await packages.pytest_and_plugins(python)]

    async def build(job: Job) -> None:
        python.make_venv(job.folder, folders)

    key = (python.cache_key, python.launcher, [str(folder) for folder in folders])
    venv = await cache.entry(f"environment for {python.name}", key, build)
    return Environment(
        target=target,
        command=(str(python.venv_executable(venv)),),
        byteorder=python.byteorder,
        versions=pins,
    )
