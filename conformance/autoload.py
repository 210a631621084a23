"""The pytest entry point. Every pytest run imports it, so it imports and adds nothing itself."""

from __future__ import annotations

from collections.abc import Generator

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, object, None]:
    """Load the plugin only when `--pyargs` names the suite, so other runs keep their options."""
    yield  # the project's own conftest files add their options first
    named = [*args, *early_config.getini("testpaths")]
    if "--pyargs" in args and any(name.split(".")[0] == __package__ for name in named):
        from .plugin.options import add_short_options

        early_config.pluginmanager.import_plugin(f"{__package__}.plugin.hooks")
        add_short_options(parser)
