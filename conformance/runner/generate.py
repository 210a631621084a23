"""Hypothesis, used in two steps: draw every sample first, so that a worker can take them as one
batch, and go back to shrink only after a failure."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from ..arrays.array import laid_out
from ..arrays.layouts import layouts_of
from ..rules.samples import Sample
from ..spec.types import ElementType
from ..strategies.bits import BLOCK, from_block

T = TypeVar("T")


class _Failing(Exception):
    pass


def _explore(seed: int, count: int, visit: Callable[[bytes], None]) -> None:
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

    @hypothesis.seed(seed)
    @settings
    @hypothesis.given(st.binary(min_size=BLOCK, max_size=BLOCK))
    def explore(block: bytes) -> None:
        visit(block)

    explore()


@cache
def blocks(seed: int, count: int) -> list[bytes]:
    """A draw costs more than converting a tensor does, so all types share these."""
    drawn: list[bytes] = []
    _explore(seed, count, drawn.append)
    return drawn


def _sample(type: ElementType, block: bytes) -> Sample:
    """Each type reads a block from another byte on, and so gets other shapes and elements."""
    start = 2 * type.code % BLOCK
    return Sample(from_block({type: layouts_of(type)}, laid_out, block[start:] + block[:start]))


@cache
def draw(type: ElementType, seed: int, count: int) -> list[Sample]:
    return [_sample(type, block) for block in blocks(seed, count)]


def shrink(
    type: ElementType, seed: int, count: int, fails: Callable[[Sample], T | None]
) -> T | None:
    """The failure of the simplest sample that has one, starting from the same draws as `draw`."""
    last = None

    def visit(block: bytes) -> None:
        nonlocal last
        if failure := fails(_sample(type, block)):
            last = failure
            raise _Failing

    with contextlib.suppress(_Failing, Flaky):
        _explore(seed, count, visit)
    return last
