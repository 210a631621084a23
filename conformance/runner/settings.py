"""What a run is asked to do. pytest, the command line and conformance.toml share these options."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..adapters.built_in import BUILT_IN
from ..common.grouping import unique
from ..errors import CannotRun, no_such, one_of
from ..operations.table import OPERATIONS
from ..spec.types import TYPES
from ..targets.table import TARGETS

PROFILES = {"quick": 10, "default": 100, "deep": 2000}  # generated tensors of each type
STACKS = ("pypi", "debian")
TARGET_NAMES = ("native", *TARGETS)
LONGEST_TIMEOUT = 86400  # seconds


@dataclass(frozen=True, kw_only=True)
class Settings:
    target: list[str] = field(default_factory=list)
    impl: list[str] = field(default_factory=list)
    requirement: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)
    stack: str = "pypi"
    python: list[str] = field(default_factory=list)
    profile: str = "default"
    seed: int = 0
    operation: list[str] = field(default_factory=list)
    type: list[str] = field(default_factory=list)
    report: str | None = None
    baseline: str | None = None
    update_baseline: bool = False
    strict: bool = False
    stated_only: bool = False
    in_process: bool = False
    case_timeout: float = 60.0

    def given(self, values: Mapping[str, object]) -> Settings:
        """These settings, changed by the values that a user typed. None stands for no value."""
        changes: dict[str, Any] = {}
        for option in OPTIONS:
            if (value := values.get(option.setting)) is not None:
                changes[option.setting] = option.checked(value)
        return replace(self, **changes)

    def arguments(self, prefix: str = "") -> list[str]:
        """The command-line arguments that give these settings."""
        arguments = []
        for option in OPTIONS:
            flag, value = f"--{prefix}{option.name}", getattr(self, option.setting)
            if value == getattr(DEFAULTS, option.setting):
                continue
            if option.metavar is None:
                arguments.append(flag)
            else:
                arguments += [f"{flag}={item}" for item in (value if option.repeats else [value])]
        return arguments

    def selects(self, operation: str, type: str) -> bool:
        in_area = not self.operation or any(is_in(operation, area) for area in self.operation)
        return in_area and (not self.type or type in self.type)


DEFAULTS = Settings()


def is_in(operation: str, area: str) -> bool:
    """An area such as "make_tensor" has the operation of that name, and all below it."""
    return f"{operation}.".startswith(f"{area}.")


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str
    setting: str
    help: str
    metavar: str | None = None  # None for a flag
    repeats: bool = False
    parse: Callable[[str], object] = str

    @property
    def for_argparse(self) -> dict[str, Any]:
        """argparse only collects the text, so that every source of settings is checked alike."""
        common = {"default": None, "help": self.help}
        if self.metavar is None:
            return common | {"action": "store_true"}
        return common | {"action": "append" if self.repeats else "store", "metavar": self.metavar}

    def checked(self, value: object) -> object:
        if self.metavar is None:
            if not isinstance(value, bool):
                raise CannotRun(f"{self.name} must be true or false, not {value!r}.")
            return value
        if not self.repeats:
            return self._parsed(value)
        return unique(map(self._parsed, value if isinstance(value, list) else [value]))

    def _parsed(self, value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise CannotRun(f"{self.name} takes a {self.metavar}, not {value!r}.")
        if not str(value).strip():
            raise CannotRun(f"--{self.name} is empty.")
        return self.parse(str(value))


def _choice(kind: str, names: Collection[str]) -> Callable[[str], str]:
    return lambda text: one_of(kind, text.strip(), names)


def _implementation(text: str) -> str:
    return text.lower() if text.lower() in BUILT_IN else text


def _area(text: str) -> str:
    area = text.strip().lower()
    if not any(is_in(operation, area) for operation in OPERATIONS):
        raise no_such("operation", text, OPERATIONS)
    return area


def _seed(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise CannotRun(f"The seed must be a whole number, not {text!r}.") from None


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= LONGEST_TIMEOUT:
        raise CannotRun(
            f"The case timeout must be over 0 and at most {LONGEST_TIMEOUT} seconds, not {text}."
        )
    return seconds


OPTIONS = (
    Option(
        name="target",
        setting="target",
        metavar="T",
        repeats=True,
        parse=_choice("target", TARGET_NAMES),
        help=f"where to run: {', '.join(TARGET_NAMES)} (default: native)",
    ),
    Option(
        name="impl",
        setting="impl",
        metavar="I",
        repeats=True,
        parse=_implementation,
        help=f"{', '.join(BUILT_IN)}, package.module:attribute or a command (default: onnx)",
    ),
    Option(
        name="with",
        setting="requirement",
        metavar="REQ",
        repeats=True,
        help="a pip requirement, or the path of an onnx checkout or of a pure-Python project",
    ),
    Option(
        name="without",
        setting="without",
        metavar="NAME",
        repeats=True,
        help="leave out this dependency, on the targets and on the control",
    ),
    Option(
        name="stack",
        setting="stack",
        metavar="S",
        parse=_choice("stack", STACKS),
        help=f"where the packages come from: {' or '.join(STACKS)} (default: pypi)",
    ),
    Option(
        name="python",
        setting="python",
        metavar="COMMAND",
        repeats=True,
        help="a command that starts an interpreter you already have",
    ),
    Option(
        name="profile",
        setting="profile",
        metavar="P",
        parse=_choice("profile", PROFILES),
        help=f"how much input to generate: {', '.join(PROFILES)}",
    ),
    Option(
        name="seed",
        setting="seed",
        metavar="N",
        parse=_seed,
        help="another seed explores other inputs (default: 0)",
    ),
    Option(
        name="operation",
        setting="operation",
        metavar="ID",
        repeats=True,
        parse=_area,
        help="only this operation, or this area such as make_tensor",
    ),
    Option(
        name="type",
        setting="type",
        metavar="TYPE",
        repeats=True,
        parse=_choice("type", TYPES),
        help="only this element type",
    ),
    Option(name="report", setting="report", metavar="FILE", help="write the report as JSON"),
    Option(
        name="baseline",
        setting="baseline",
        metavar="FILE",
        help="accept the faults that this TOML file lists",
    ),
    Option(
        name="update-baseline", setting="update_baseline", help="make the baseline match this run"
    ),
    Option(
        name="strict", setting="strict", help="also fail on known faults that are not fixed yet"
    ),
    Option(
        name="stated-only",
        setting="stated_only",
        help="only the rules that their sources state, and none of our inferences",
    ),
    Option(
        name="in-process",
        setting="in_process",
        help="convert inside pytest, for a debugger or coverage",
    ),
    Option(
        name="case-timeout",
        setting="case_timeout",
        metavar="SECONDS",
        parse=_seconds,
        help="a case that takes longer has hung (default: 60)",
    ),
)
