"""The settings of a run, as pytest options and as a vendored copy's conformance.toml."""

from __future__ import annotations

import tomllib

import pytest

from ..common.files import PACKAGE_FOLDER, VENDORED
from ..errors import CannotRun, one_of
from ..runner.settings import DEFAULTS, OPTIONS, Settings

PREFIX = "conformance-"
SETTINGS_FILE = PACKAGE_FOLDER.parent / "conformance.toml"
_GROUP = "onnx-conformance"


def pytest_addoption(parser: pytest.Parser) -> None:
    for option in OPTIONS:
        parser.getgroup(_GROUP).addoption(
            f"--{PREFIX}{option.name}", dest=f"conformance_{option.setting}", **option.for_argparse
        )


def add_short_options(parser: pytest.Parser) -> None:
    """Add each that is free. Call this once the other plugins have added theirs."""
    for option in OPTIONS:
        # --strict is pytest's own in some releases, and should mean one thing in all.
        if option.name != "strict" and _is_free(parser, f"--{option.name}"):
            parser.getgroup(_GROUP).addoption(
                f"--{option.name}", dest=f"conformance_{option.setting}", **option.for_argparse
            )


def _is_free(parser: pytest.Parser, flag: str) -> bool:
    try:
        _, unknown = parser.parse_known_and_unknown_args([flag])
    except pytest.UsageError:  # someone's option, which needs a value
        return False
    return flag in unknown


def typed_values(config: pytest.Config) -> dict[str, object]:
    """The settings that were given as options, not yet checked."""
    values = {o.setting: config.getoption(f"conformance_{o.setting}", None) for o in OPTIONS}
    return {setting: value for setting, value in values.items() if value is not None}


def stored_values() -> dict[str, object]:
    """The settings that a vendored copy keeps in its folder, not yet checked."""
    if not (VENDORED and SETTINGS_FILE.exists()):
        return {}
    try:
        document = tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotRun(f"Cannot read {SETTINGS_FILE}: {error}") from error
    by_name = {option.name: option.setting for option in OPTIONS}
    values = {by_name.get(key.lower(), key.lower()): value for key, value in document.items()}
    if isinstance(values.get("baseline"), str) and values["baseline"].strip():
        values["baseline"] = str(SETTINGS_FILE.parent / values["baseline"])
    return values


def settings_of(config: pytest.Config) -> Settings:
    stored = stored_values()
    try:
        for key in stored:
            one_of("setting", key, [option.setting for option in OPTIONS])
        settings = DEFAULTS.given(stored)
    except CannotRun as error:
        raise CannotRun(f"{SETTINGS_FILE}: {error}") from error
    return settings.given(typed_values(config))
