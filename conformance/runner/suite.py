"""Finds the rules of the suite, whatever their files and functions are called."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

from .. import suite
from ..common.files import PACKAGE_FOLDER
from ..rules.rule import Rule

FOLDER = PACKAGE_FOLDER / "suite"


@cache
def rules_by_module() -> dict[str, list[Rule]]:
    found = {}
    for module in pkgutil.iter_modules([str(FOLDER)]):
        if module.name != "conftest":
            contents = vars(importlib.import_module(f"{suite.__name__}.{module.name}")).values()
            found[module.name] = [value for value in contents if isinstance(value, Rule)]
    return found


@cache
def rules() -> list[Rule]:
    """In the order of the files. Every process of a run knows a rule by its place here."""
    return [rule for members in rules_by_module().values() for rule in members]
