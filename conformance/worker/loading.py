"""Loads an adapter, and checks it against the contract before any case is asked."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable, Collection, Mapping
from types import ModuleType
from typing import Any, cast

from ..adapters.built_in import BUILT_IN
from ..adapters.protocol import Adapter
from ..errors import CannotRun, no_such
from ..spec.types import TYPES

# For each operation: the arguments of every call, and those of only some.
Parameters = Mapping[str, "tuple[list[str], list[str]]"]


def load(implementation: str, parameters: Parameters) -> tuple[Adapter, ModuleType]:
    """The adapter, and the module that defines it."""
    if implementation in BUILT_IN:
        module = importlib.import_module(
            f"..adapters.{BUILT_IN[implementation].module}", __package__
        )
        attribute = "adapter"
    else:
        name, attribute = implementation.split(":")
        module = importlib.import_module(name)
    found = getattr(module, attribute)
    adapter = found() if isinstance(found, type) else found
    _check_attributes(adapter)
    for operation, function in adapter.operations.items():
        _check_function(operation, function, parameters)
    _check_lacks(adapter)
    return cast(Adapter, adapter), module


def _check_attributes(adapter: Any) -> None:
    for name in ("name", "version"):
        if not isinstance(getattr(adapter, name, None), str):
            raise CannotRun(f"the adapter's `{name}` must be a string")
    _check_type_names("`types`", getattr(adapter, "types", None))
    if not isinstance(getattr(adapter, "operations", None), Mapping):
        raise CannotRun("the adapter's `operations` must be a dict of functions")
    for name in ("lacks", "dtypes"):
        if not isinstance(getattr(adapter, name, {}), Mapping):
            raise CannotRun(f"the adapter's `{name}` must be a dict")
    for name in getattr(adapter, "dtypes", {}):
        if name not in TYPES and name not in adapter.types:
            raise CannotRun(f"in the adapter's `dtypes`: {no_such('type', str(name), TYPES)}")


def _check_type_names(where: str, names: object) -> None:
    """A name that the table lacks may be a new type, so only what cannot be one is refused."""
    if isinstance(names, str) or not isinstance(names, Collection):
        raise CannotRun(f"the adapter's {where} must be a list of type names")
    for name in names:
        if not isinstance(name, str) or not name.isupper():
            raise CannotRun(f"in the adapter's {where}: {no_such('type', str(name), TYPES)}")


def _check_function(operation: str, function: object, parameters: Parameters) -> None:
    if operation not in parameters:
        unknown = no_such("operation", str(operation), parameters)
        raise CannotRun(f"the adapter declares {operation!r}. {unknown}")
    if not callable(function):
        raise CannotRun(f"the adapter's {operation} is {function!r}, which cannot be called")
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled code need not have one
        return
    if takes_paths(operation, function):
        return
    always, sometimes = parameters[operation]
    try:
        signature.bind(**dict.fromkeys(always))
        signature.bind(**dict.fromkeys([*always, *sometimes]))
    except TypeError as error:
        due = ", ".join([*always, *(f"{name}=..." for name in sometimes)])
        raise CannotRun(
            f"the adapter's {operation} takes {signature}, but is called by keyword with ({due}): "
            f"{error}"
        ) from None


def takes_paths(operation: str, function: Callable[..., object]) -> bool:
    """A function for `transform` takes `files`, or else the paths of the old and the new model."""

    def binds(*arguments: str, **keywords: object) -> bool:
        try:
            inspect.signature(function).bind(*arguments, **keywords)
        except (TypeError, ValueError):
            return False
        return True

    return operation == "transform" and not binds(files={}) and binds("source", "target")


def _check_lacks(adapter: Any) -> None:
    for operation, names in getattr(adapter, "lacks", {}).items():
        if operation not in adapter.operations:
            unknown = no_such("offered operation", str(operation), adapter.operations)
            raise CannotRun(f"in the adapter's `lacks`: {unknown}")
        _check_type_names(f"`lacks` for {operation}", names)
        for name in names:
            if name not in TYPES and name not in adapter.types:
                raise CannotRun(f"in the adapter's `lacks`: {no_such('type', name, TYPES)}")
