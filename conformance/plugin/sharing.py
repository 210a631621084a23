"""What passes between the processes of a run. xdist carries only plain data, so it is pickled."""

from __future__ import annotations

import base64
import pickle

import pytest

from ..runner.preparing import UNFINISHED, Preparation, check_and_build, void_report
from .options import settings_of, stored_values, typed_values

KEY = f"{__package__}.parcel"  # in xdist's `workerinput`, and an attribute of pytest's reports
PREPARATION = pytest.StashKey[Preparation]()
NO_CONTROLLER = (
    "Under xdist there is a report only if the suite's folder is among pytest's arguments."
)


def pack(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def unpack(text: str) -> object:
    return pickle.loads(base64.b64decode(text))


def only_lists_tests(config: pytest.Config) -> bool:
    listings = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")
    return any(config.getoption(name, False) for name in listings)


def has_controller(config: pytest.Config) -> bool:
    """For an xdist worker: whether the controller has this plugin, and so builds the report."""
    return KEY in getattr(config, "workerinput", {})


def void_report_of(config: pytest.Config, reason: str) -> None:
    if only_lists_tests(config):
        return
    typed = typed_values(config)
    void_report(typed.get("report"), typed.get("baseline"), reason)  # even if the file is bad
    values = stored_values() | typed
    void_report(values.get("report"), values.get("baseline"), reason)


def preparation_of(config: pytest.Config) -> Preparation:
    """Made once in a run: by the command line, by pytest, or failing those by an xdist worker."""
    if PREPARATION not in config.stash:
        from_controller = getattr(config, "workerinput", {}).get(KEY)
        if from_controller:
            preparation = unpack(from_controller)
            assert isinstance(preparation, Preparation)
        else:
            in_worker = hasattr(config, "workerinput")
            void_report_of(config, NO_CONTROLLER if in_worker else UNFINISHED)
            preparation = check_and_build(settings_of(config))
        config.stash[PREPARATION] = preparation
    return config.stash[PREPARATION]
