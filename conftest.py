"""Lets `pytest` run the suite of this checkout, whether or not some release is installed."""

import importlib.util
import sys
from pathlib import Path

root = Path(__file__).parent
spec = importlib.util.spec_from_file_location(
    "onnx_conformance",
    root / "conformance/__init__.py",
    submodule_search_locations=[str(root / "conformance"), str(root)],
)
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])

pytest_plugins = ["onnx_conformance.plugin.hooks"]


def pytest_addoption(parser):
    from onnx_conformance.plugin.options import add_short_options

    add_short_options(parser)
