"""A pytest plugin that collects once, and then runs the tests in a fork for each mutant."""

from __future__ import annotations

import importlib
import inspect
import json
import mmap
import os
import resource
import signal
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

SECONDS = 120
MEMORY = 4 * 2**30


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mutants", type=Path)
    parser.addoption("--killed", type=Path)


def _install(mutant: dict[str, str]) -> None:
    """Swap the function's code, since tests may already hold the function itself."""
    module, made = importlib.import_module(mutant["module"]), {}
    exec(mutant["source"], vars(module), made)
    function, new = getattr(module, mutant["function"]), made[mutant["function"]]
    if hasattr(function, "cache_clear"):
        function.cache_clear()
    inner = inspect.unwrap(function)
    inner.__code__, inner.__defaults__ = new.__code__, new.__defaults__


def _passes(items: list[pytest.Item], running: mmap.mmap) -> bool:
    for index, (item, following) in enumerate(zip(items, [*items[1:], None], strict=True)):
        running[:] = index.to_bytes(4)
        if any(report.failed for report in runtestprotocol(item, False, following)):
            return False
    return True


def _kills(items: list[pytest.Item], mutant: dict[str, str] | None, running: mmap.mmap) -> bool:
    """Whether a test fails, crashes or hangs. `running` is left with its index."""
    if (child := os.fork()) == 0:
        passed = False
        try:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
            signal.alarm(SECONDS)
            if mutant:
                _install(mutant)
            passed = _passes(items, running)
        finally:
            os._exit(not passed)
    return bool(os.waitpid(child, 0)[1])


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    items, options, running = list(session.items), session.config.option, mmap.mmap(-1, 4)
    options.tbstyle = "no"
    # The first run warms every cache; the second shows that a fork alone kills nothing.
    if session.testsfailed or not _passes(items, running) or _kills(items, None, running):
        pytest.exit("the tests fail with no mutant", 1)
    with options.killed.open("a", buffering=1) as log:
        for mutant in json.loads(options.mutants.read_text()):
            if _kills(items, mutant, running):
                items.insert(0, items.pop(int.from_bytes(running[:])))  # it may kill the next too
                print(mutant["id"], file=log)
    if _kills(items, None, running):
        pytest.exit("the tests now fail with no mutant, so the count is void", 1)
    return True
