"""The subjects of a run: each implementation in each environment, started and identified."""

from __future__ import annotations

import os
import platform
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..adapters.built_in import BUILT_IN
from ..common.files import PACKAGE_FOLDER
from ..common.records import Malformed, build
from ..common.versions import canonical
from ..common.wording import brief
from ..errors import CannotRun, no_such
from ..operations.table import OPERATIONS
from ..protocol.frames import PROTOCOL
from ..protocol.greeting import Greeting
from ..reports.model import Checkout
from ..targets.environments import Environment
from ..targets.table import TARGETS
from ..worker.boot import PACKAGE
from ..worker.loading import Parameters
from . import checkouts
from .launchers import Command, ForkingLauncher, Launcher
from .links import InProcess, InWorkers, Link
from .preparing import Preparation, is_python, split_command
from .settings import Settings, is_in

MOST_WORKERS = 4  # one process judges for all, and cannot keep up with more
EMULATION_ALLOWANCE = 10  # old releases unpack a large tensor in Python, which is slow and not hung
# Runs the first line of stdin. The quotes make it do so both as it stands and after one more
# pass through a shell, which is what ssh gives it.
_BOOT = "'''exec(input())#'x''';exec(input())#'"
_PARAMETERS: Parameters = {id: operation.parameters for id, operation in OPERATIONS.items()}
_SHIPPED = (
    "__init__.py",
    "errors.py",
    "adapters/**/*.py",
    "arrays/*.py",
    "protocol/*.py",
    "spec/__init__.py",
    "spec/types.py",
    "worker/*.py",
)


@dataclass(frozen=True)
class Identity:
    """What a report says of a subject."""

    target: str
    greeting: Greeting
    checkout: Checkout | None


@dataclass(frozen=True)
class Subject(Identity):
    implementation: str  # as the user named it
    settings: Settings  # those that run this subject alone
    link: Link

    def offers(self, operation: str, type: str) -> bool:
        return type in self.greeting.operations.get(operation, ())


@dataclass(frozen=True)
class _Host:
    """An interpreter to run adapters in."""

    label: str
    command: tuple[str, ...]
    settings: Settings  # those that select it alone
    environment: Environment | None = None  # None for one of --python


class Launched(NamedTuple):
    """A subject that has yet to say what it is."""

    implementation: str
    host: _Host
    link: Link


def workers_for(settings: Settings) -> int:
    """How many each subject gets. A further one is not worth starting for a few trials."""
    if settings.operation or settings.type:
        return 1
    return min(os.cpu_count() or 1, MOST_WORKERS)


def launch(
    preparation: Preparation, paths: list[str], cleanup: ExitStack, workers: int = 1
) -> list[Launched]:
    """Start every worker, and wait for none. `paths` are where users' adapters may be."""
    settings, launched = preparation.settings, []
    # A worker that is killed cannot remove its temporary files.
    scratch = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    for implementation in settings.impl or ["onnx"]:
        for host in _hosts(preparation):
            link: Link
            if settings.in_process:
                sys.path += [path for path in paths if path not in sys.path]
                link = InProcess(implementation, _PARAMETERS)
            else:
                command = _command(settings.case_timeout, host, implementation, paths, scratch)
                kind = ForkingLauncher if _can_fork(host, implementation) else Launcher
                launcher = kind(command, workers)
                cleanup.callback(launcher.close)
                launcher.start()
                link = InWorkers(launcher)
            launched.append(Launched(implementation, host, link))
    return launched


def identify(launched: list[Launched], settings: Settings) -> list[Subject]:
    subjects: list[Subject] = []
    for implementation, host, link in launched:
        try:
            subjects.append(_subject(implementation, host, link))
        except CannotRun as error:
            sound = [other.target for other in subjects if other.implementation == implementation]
            if not sound:
                raise
            raise CannotRun(f"{error}\nIt did start on {', '.join(sound)}.") from None
    for area in settings.operation:
        if not any(is_in(id, area) for each in subjects for id in each.greeting.operations):
            raise CannotRun(f"No test matches: no implementation here offers {area}.")
    return subjects


def _hosts(preparation: Preparation) -> list[_Host]:
    settings, hosts = preparation.settings, []
    for environment in preparation.environments:
        targets = [] if environment.target == "native" else [environment.target]
        alone = replace(settings, target=targets, python=[])
        hosts.append(_Host(environment.target, environment.command, alone, environment))
    for command in settings.python:
        alone = replace(settings, target=[], python=[command], requirement=[], stack="pypi")
        hosts.append(_Host(command, tuple(split_command(command)), alone))
    return hosts


def _can_fork(host: _Host, implementation: str) -> bool:
    """Another library may start threads, which a fork loses. --python may be another machine."""
    return implementation in BUILT_IN and host.environment is not None and sys.platform == "linux"


def _command(
    timeout: float, host: _Host, implementation: str, paths: list[str], scratch: str
) -> Command:
    variables = os.environ | {"TMPDIR": scratch}
    if not is_python(implementation):
        words = split_command(implementation)
        return Command(
            label=repr(implementation), words=words, timeout=timeout, variables=variables
        )
    if host.environment and host.environment.target in TARGETS:
        timeout *= EMULATION_ALLOWANCE
    if host.environment and host.command == (sys.executable,):
        paths = sys.path + paths

    def preamble(channel: int | None) -> bytes:
        return _preamble(
            implementation=implementation,
            parameters=_PARAMETERS,
            paths=paths,
            timeout=timeout,
            channel=channel,
        )

    label, words = f"{implementation} on {host.label}", [*host.command, "-c", _BOOT]
    return Command(
        label=label, words=words, timeout=timeout, variables=variables, preamble=preamble
    )


def _preamble(**arguments: object) -> bytes:
    """One line of Python that holds the worker's source and starts it."""
    files = {
        f"{PACKAGE}/{path.relative_to(PACKAGE_FOLDER).as_posix()}": path.read_text("utf-8")
        for pattern in _SHIPPED
        for path in PACKAGE_FOLDER.glob(pattern)
    }
    boot = files[f"{PACKAGE}/worker/boot.py"]
    return f"exec({boot!a}); boot({files!a}, {arguments!a})\n".encode()


def _subject(implementation: str, host: _Host, link: Link) -> Subject:
    greeting = _greeting(link.greeting(), implementation)
    _check_environment(greeting, implementation, host)
    if host.environment and is_python(implementation):
        target = host.environment.target
    elif greeting.machine.lower() == platform.machine().lower():
        target = "native"
    else:
        target = greeting.machine
    folder = checkouts.named_in(host.settings.requirement)
    if not folder and greeting.checkout:
        folder = Path(greeting.checkout)
    return Subject(
        target=target,
        greeting=greeting,
        checkout=checkouts.describe(folder) if folder else None,
        implementation=implementation,
        settings=replace(host.settings, impl=[] if implementation == "onnx" else [implementation]),
        link=link,
    )


def _greeting(frame: object, implementation: str) -> Greeting:
    if not isinstance(frame, dict) or frame.get("protocol") != PROTOCOL:
        raise CannotRun(
            f"{implementation} does not speak protocol {PROTOCOL}: it sent {brief(frame)}"
        )
    try:
        greeting = build(Greeting, frame)
    except Malformed as error:
        raise CannotRun(f"{implementation} describes itself wrongly: {error}") from error
    for id in greeting.operations:
        if id not in OPERATIONS:
            raise CannotRun(
                f"{implementation} declares {id!r}. {no_such('operation', id, OPERATIONS)}"
            )
        if implementation in BUILT_IN and id not in greeting.functions:
            raise CannotRun(f"{implementation}: {id} must be a plain function, for reproductions.")
    return greeting


def _check_environment(greeting: Greeting, implementation: str, host: _Host) -> None:
    """The process must be the one that was prepared, or the report would name another."""
    environment = host.environment
    emulated = environment is not None and environment.target in TARGETS
    possible = [environment.byteorder] if environment and emulated else ["little", "big"]
    if greeting.byteorder not in possible:
        raise CannotRun(
            f"{implementation} on {host.label} reports the byte order {greeting.byteorder!r}."
        )
    pins = environment.versions if environment else {}
    for name, version in greeting.versions.items():
        pinned = pins.get(name.replace("_", "-"), version)
        if canonical(pinned) != canonical(version):
            raise CannotRun(f"{host.label} should have {name} {pinned}, and imported {version}.")
