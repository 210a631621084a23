"""An adapter, loaded and ready to answer requests with plain data."""

from __future__ import annotations

import inspect
import os
import platform
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..adapters.built_in import BUILT_IN
from ..adapters.files import through_paths
from ..protocol.frames import PROTOCOL
from .bridge import Bridge
from .loading import Parameters, load, takes_paths
from .mistakes import mistake_in

_LIBRARIES = ("onnx", "numpy", "ml_dtypes", "google.protobuf")
_BUILT_IN_FOLDER = os.path.dirname(os.path.dirname(load.__code__.co_filename))


class Testee:
    def __init__(self, implementation: str, parameters: Parameters) -> None:
        self._is_built_in = implementation in BUILT_IN
        self._adapter, module = load(implementation, parameters)
        self._files = {getattr(module, "__file__", None)}
        for function in self._adapter.operations.values():
            if inspect.isfunction(function) or inspect.ismethod(function):
                self._files.add(function.__code__.co_filename)
        self._functions = dict(self._adapter.operations)
        self._by_path = [id for id, each in self._functions.items() if takes_paths(id, each)]
        for id in self._by_path:
            self._functions[id] = partial(through_paths, self._functions[id])
        self._bridge = Bridge(self._adapter.types, getattr(self._adapter, "dtypes", {}))
        self._bridge.prove()

    def warm_up(self) -> None:
        """Have a built-in adapter do now what its library would do at its first use."""
        if hasattr(self._adapter, "warm_up"):
            self._adapter.warm_up()

    def greeting(self) -> dict[str, object]:
        adapter = self._adapter
        lacks = getattr(adapter, "lacks", {})
        versions = {"python": platform.python_version()}
        for name in _LIBRARIES:
            if name in sys.modules:
                versions[name.rpartition(".")[2]] = sys.modules[name].__version__
        return {
            "protocol": PROTOCOL,
            "name": adapter.name,
            "version": adapter.version,
            "versions": versions,
            "byteorder": sys.byteorder,
            "platform": f"{platform.system()} {platform.machine()}",
            "operations": {
                operation: [name for name in adapter.types if name not in lacks.get(operation, ())]
                for operation in adapter.operations
            },
            "widened": sorted(self._bridge.widened),
            "checkout": _onnx_checkout(),
            # For reproductions.
            "functions": {
                operation: [function.__module__, function.__name__]
                for operation, function in adapter.operations.items()
                if self._is_built_in and inspect.isfunction(function)
            },
            "by_path": self._by_path,
            "dtypes": {
                name: repr(dtype) for name, dtype in self._bridge.dtypes.items() if dtype.names
            },
        }

    def answers(self, request: dict[str, Any]) -> Iterator[dict[str, object]]:
        function = self._functions[request["operation"]]
        # Only the answer is judged, whatever the user's warning filters would make of a warning.
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            for case in request["cases"]:
                yield self._answer(function, case)

    def _answer(self, function: Callable[..., object], case: dict[str, Any]) -> dict[str, object]:
        inputs: list[object] = []
        arguments = self._built(case, inputs)
        before = list(map(_state, inputs))
        answer: dict[str, object]
        try:
            result = function(**arguments)
        except BaseException as error:
            if mistake := mistake_in(error, self._is_adapter_file):
                return {"mistake": mistake}
            if not isinstance(error, Exception):
                raise
            answer = {"error": f"{type(error).__name__}: {error}"}
        else:
            answer = {"result": self._plain(result)}
        if inputs and list(map(_state, inputs)) != before:
            answer["changed"] = True
        return answer

    def _is_adapter_file(self, path: str) -> bool:
        return path in self._files or path.startswith(_BUILT_IN_FOLDER)

    def _built(self, value: Any, inputs: list[object]) -> Any:
        """A request's list or dict, with real arrays put into it. Each is added to `inputs`."""
        is_dict = type(value) is dict
        if is_dict and "bits" in value:
            inputs.append(self._bridge.build(value))
            return inputs[-1]
        for key, item in value.items() if is_dict else enumerate(value):
            if type(item) in (dict, list):
                value[key] = self._built(item, inputs)
        return value

    def _plain(self, value: object) -> object:
        if isinstance(value, bytes):
            return value
        if isinstance(value, (np.ndarray, np.generic)):
            return self._bridge.describe(value)
        if isinstance(value, (str, int, type(None))):
            return value
        if isinstance(value, (list, tuple)):
            return [self._plain(item) for item in value]
        if isinstance(value, dict):
            return {str(key): self._plain(item) for key, item in value.items()}
        if isinstance(value, (bytearray, memoryview)):
            return bytes(value)
        return f"<{type(value).__name__}>"


def _state(given: Any) -> object:
    """All that a call could change in an array or a list."""
    if isinstance(given, list):
        return list(given)
    content = given.tolist() if given.dtype.hasobject else given.tobytes()
    return given.shape, given.dtype, content


def _onnx_checkout() -> str | None:
    """The source tree that onnx is imported from, as after `pip install -e`."""
    file = getattr(sys.modules.get("onnx"), "__file__", None) or ""
    folder = os.path.dirname(os.path.dirname(file))
    return folder if file and os.path.exists(os.path.join(folder, "VERSION_NUMBER")) else None
