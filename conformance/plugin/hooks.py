"""The module that pytest loads: options, and the two halves of the plugin."""

from __future__ import annotations

import pytest

from .collecting import Collecting
from .options import pytest_addoption
from .reporting import Reporting

__all__ = ["pytest_addoption", "pytest_configure"]


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Collecting(config))
    if not hasattr(config, "workerinput"):  # under xdist, the controller reports for all
        config.pluginmanager.register(Reporting(config))
