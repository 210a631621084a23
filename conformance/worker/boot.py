"""Runs first in a worker, and imports the rest from memory: nothing of ours is installed there."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "_onnx_conformance_worker"


class Sources:
    """A finder and loader of modules that came over the pipe, by their path in the package."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for path, is_package in ((f"{stem}.py", False), (f"{stem}/__init__.py", True)):
            if path in self.files:
                return ModuleSpec(name, self, origin=path, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        path = str(module.__spec__.origin)
        exec(compile(self.files[path], path, "exec"), module.__dict__)


def boot(files: dict[str, str], arguments: dict[str, object]) -> None:
    sys.meta_path.insert(0, Sources(files))
    importlib.import_module(f"{PACKAGE}.worker.serve").serve(**arguments)
