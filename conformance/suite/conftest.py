"""Loads the plugin where nothing else has, as under PYTEST_DISABLE_PLUGIN_AUTOLOAD."""

import pytest

PLUGIN = "onnx_conformance.plugin.hooks"


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.import_plugin(PLUGIN)
