"""From settings to environments: what goes together, and what must be built for it."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from ..adapters.built_in import BUILT_IN
from ..baselines import entries
from ..errors import CannotRun
from ..reports import storage
from ..targets.environments import Environment, prepare
from .settings import Settings

UNFINISHED = "The run did not finish."


@dataclass(frozen=True)
class Preparation:
    """All that the processes of one run share."""

    settings: Settings
    environments: list[Environment]  # for the targets; those of --python need no preparing
    baseline: entries.Baseline


def void_report(report: object, baseline: object = None, reason: str = UNFINISHED) -> None:
    """The first step of a run, and so given the two settings before they are checked."""
    if not isinstance(report, str) or not report.strip():
        return
    if isinstance(baseline, str) and os.path.realpath(report) == os.path.realpath(baseline):
        raise CannotRun(f"{report} is the baseline, and would be lost. Choose another --report.")
    storage.void(report, reason)


def is_python(implementation: str) -> bool:
    return implementation in BUILT_IN or bool(re.fullmatch(r"[\w.]+:\w+", implementation))


def split_command(command: str) -> list[str]:
    """Split a command as a shell would, keeping the backslashes of a Windows path."""
    if os.path.isfile(command):
        return [command]
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise CannotRun(f"Cannot read the command {command!r}: {error}.") from error


def check_and_build(settings: Settings) -> Preparation:
    """Refuse bad settings before any slow work, and then build whatever they need."""
    baseline = _baseline(settings)
    _check_combination(settings)
    if settings.python and not settings.target:
        return Preparation(settings, [], baseline)
    requirements = settings.requirement + (_extras(settings) if _builds(settings) else [])
    environments = prepare(
        settings.target or ["native"], requirements, settings.stack, without=settings.without
    )
    return Preparation(settings, environments, baseline)


def _builds(settings: Settings) -> bool:
    foreign = any(target != "native" for target in settings.target)
    return foreign or bool(settings.requirement) or settings.stack != "pypi"


def _baseline(settings: Settings) -> entries.Baseline:
    if settings.update_baseline:
        if not settings.baseline:
            raise CannotRun("--update-baseline needs --baseline FILE.")
        if not importlib.util.find_spec("tomlkit"):
            raise CannotRun("--update-baseline needs tomlkit. Install it: pip install tomlkit")
        if not Path(settings.baseline).exists():
            return entries.Baseline()
    return entries.load(settings.baseline) if settings.baseline else entries.Baseline()


def _check_combination(settings: Settings) -> None:
    elsewhere = _builds(settings) or bool(settings.python)
    for command in settings.impl:
        if is_python(command):
            continue
        if not shutil.which(split_command(command)[0]):
            raise CannotRun(
                f"There is no implementation {command!r}. Choose from: {', '.join(BUILT_IN)}, "
                "package.module:attribute, or a command that can be run."
            )
        if elsewhere or settings.in_process:
            raise CannotRun(
                "A command runs as it is, without --target, --with, --stack, --python or "
                "--in-process. To emulate it, put QEMU in the command."
            )
    if settings.in_process and elsewhere:
        raise CannotRun(
            "--in-process tests this interpreter, so drop --target, --with, --stack and --python."
        )
    if settings.python and not settings.target and _builds(settings):
        raise CannotRun(
            "--python is used as it is, so drop --with and --stack, or add a --target for them."
        )


def _extras(settings: Settings) -> list[str]:
    """The packages of the other built-in implementations, at the versions installed here."""
    named = {canonicalize_name(re.split(r"[^\w.-]", text)[0]) for text in settings.requirement}
    extras: list[str] = []
    for name in sorted(BUILT_IN.keys() & set(settings.impl) - {"onnx"}):
        if name in named:
            extras += BUILT_IN[name].also_needs
            continue
        installed = next(iter(importlib.metadata.distributions(name=name)), None)
        if installed and settings.stack == "pypi":
            extras.append(f"{name}=={installed.version}")
        else:
            extras.append(name)
    return extras
