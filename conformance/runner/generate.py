"""Hypothesis, used in two steps: draw every sample first, so that a worker can take them as one
batch, and go back to shrink only after a failure."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import Flaky

from ..arrays.array import Array
from ..rules.samples import Sample
from ..spec.types import ElementType
from ..strategies.objects import described_arrays

T = TypeVar("T")


class _Failing(Exception):
    pass


def _explore(type: ElementType, seed: int, count: int, visit: Callable[[Sample], None]) -> None:
    # Every setting that bears on the draws is given, so that a project's own profile does not.
    settings = hypothesis.settings(
        max_examples=count,
        phases=[Phase.generate, Phase.shrink],
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )

    @hypothesis.seed(f"{seed}/{type}")
    @settings
    @hypothesis.given(described_arrays(type))
    def explore(array: Array) -> None:
        visit(Sample(array))

    explore()


@cache
def draw(type: ElementType, seed: int, count: int) -> list[Sample]:
    drawn: list[Sample] = []
    _explore(type, seed, count, drawn.append)
    return drawn


def shrink(
    type: ElementType, seed: int, count: int, fails: Callable[[Sample], T | None]
) -> T | None:
    """The failure of the simplest sample that has one, starting from the same draws as `draw`."""
    last = None

    def visit(sample: Sample) -> None:
        nonlocal last
        if failure := fails(sample):
            last = failure
            raise _Failing

    with contextlib.suppress(_Failing, Flaky):
        _explore(type, seed, count, visit)
    return last
