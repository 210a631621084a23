"""Narrowing casts: every representable value, every midpoint, their neighbours, and the edges."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ..judge.elements import Holds
from ..judge.messages import Serialised, Stored
from ..judge.structure import OneOf
from ..judge.verdict import REFUSAL, Case
from ..spec.rounding import clamp_to, ladder, midpoints, round_to
from ..spec.tensor import Tensor, Words
from ..spec.types import DOUBLE, FLOAT, ElementType
from ..spec.values import holding, largest, nans, numbers, sign_bit
from .operation import Operation, array, only
from .writing import make_tensor_case

CAST_RULE = "Cast: round to nearest, ties to even; float8 saturates as its first table says"
INFINITY_QUESTION = "an infinity cast to FLOAT8E8M0 with saturation"


def narrow_float(type: ElementType) -> bool:
    return bool(type.format) and type.bits <= 16


def _float_groups(type: ElementType, dtype: np.dtype[Any]) -> dict[str, Words]:
    """Inputs by kind, all positive. The source dtype holds each midpoint exactly."""
    exact, halves = ladder(type)[:-1].astype(dtype), midpoints(type).astype(dtype)
    info, inner = np.finfo(dtype), halves[:-1]
    zero, infinity = dtype.type(0), dtype.type(np.inf)
    smallest = exact[exact > 0][0]
    groups = {
        "exact": exact,
        "midpoints": inner,
        "below-midpoints": np.nextafter(halves, zero),
        "above-midpoints": np.nextafter(inner, infinity),
        "overflow": np.array([halves[-1], np.nextafter(halves[-1], infinity), info.max], dtype),
        "underflow": np.array(
            [0, info.smallest_subnormal, smallest / 4, np.nextafter(smallest, zero)], dtype
        ),
        "infinity": np.array([np.inf], dtype),
    }
    if not sign_bit(type):
        # Rounding up or down turns at the exact values, and not between them.
        groups["below-midpoints"] = groups["below-midpoints"][:-1]
        groups["below-exact"] = np.nextafter(exact[1:], zero)
        groups["above-exact"] = np.nextafter(exact[:-1], infinity)
        groups["just-past-largest"] = np.array(
            [np.nextafter(exact[-1], infinity), 1.25 * exact[-1]], dtype
        )
    # Cast does not say what a NaN becomes in a type that has none.
    return groups | ({"nan": np.array([np.nan], dtype)} if nans(type) else {})


def _integer_groups(type: ElementType, dtype: np.dtype[Any]) -> dict[str, Words]:
    top = largest(type)
    powers = [2**power for power in range(top.bit_length())]
    return {
        "exact": np.array([0, *powers, *[top][: top < 2**24]], dtype),
        "overflow": np.array([top + 1, 2 * top + 2, 1e30, np.inf], dtype),
    }


@lru_cache(maxsize=1)
def _sources(type: ElementType) -> list[tuple[str, Tensor, Words]]:
    """Each group from float32 and from float64: its name, its tensor and its exact values."""
    sources = []
    for wide in (FLOAT, DOUBLE):
        make = _float_groups if type.format else _integer_groups
        for name, values in make(type, np.dtype(wide.dtype)).items():
            # Casting a negative value to FLOAT8E8M0 is unspecified.
            if sign_bit(type) or not type.format:
                values = np.concatenate([values, -values])
            sources.append(
                (f"{wide.dtype}-{name}", holding(wide, values), values.astype(np.float64))
            )
    return sources


def _scale_outcomes(
    type: ElementType, name: str, values: Words, mode: str, saturate: bool
) -> tuple[str, dict[str, Words]]:
    """The open question, if any, and the patterns allowed for a cast to FLOAT8E8M0."""
    rounded = round_to(type, values, mode, saturate)
    nan = np.full(len(values), nans(type)[0])
    edge = name.split("-", 1)[1]
    if saturate and edge == "infinity":
        # The table says the largest value, and onnx's own tests expect NaN.
        return INFINITY_QUESTION, {"saturates": rounded, "becomes NaN": nan}
    if saturate or edge not in ("underflow", "overflow", "just-past-largest"):
        return "", {"": rounded}
    if mode == "nearest":
        return "", {"": nan}
    # The table leaves these modes out.
    question = f"{edge} in a cast to FLOAT8E8M0 without saturation, rounding {mode}"
    return question, {"is rounded first": rounded, "becomes NaN": nan}


def _any_of(question: str, outcomes: dict[str, Any]) -> Any:
    return OneOf(question, outcomes) if question else outcomes[""]


def make_tensor(type: ElementType) -> Iterator[Case]:
    for name, source, values in _sources(type):
        if sign_bit(type):
            question, patterns = "", {"": round_to(type, values, saturate=type.bits <= 8)}
        else:
            question, patterns = _scale_outcomes(type, name, values, "up", saturate=True)
        stored = {
            label: Stored(Tensor.from_words(type, source.shape, words), True, source, form="typed")
            for label, words in patterns.items()
        }
        arguments = make_tensor_case(next(iter(stored.values())), array(source)).arguments
        yield Case(name, arguments, Serialised("TensorProto", _any_of(question, stored)))


def saturate_cast(type: ElementType) -> Iterator[Case]:
    for name, source, values in _sources(type):
        words = round_to(type, values) if type.format else clamp_to(type, values)
        expected = Holds(Tensor.from_words(type, source.shape, words), True, source)
        yield Case(name, {"array": array(source), "data_type": type.code}, expected)


def to_float8e8m0(type: ElementType) -> Iterator[Case]:
    modes = itertools.product(("up", "down", "nearest"), (True, False), _sources(type))
    for mode, saturate, (name, source, values) in modes:
        question, patterns = _scale_outcomes(type, name, values, mode, saturate)
        outcomes = {
            label: Holds(Tensor.from_words(type, source.shape, words), source=source)
            for label, words in patterns.items()
        }
        variant = f"{name}+{mode}{'+saturating' * saturate}"
        arguments = {"array": array(source), "saturate": saturate, "round_mode": mode}
        yield Case(variant, arguments, _any_of(question, outcomes))
    one = array(holding(FLOAT, np.ones(1)))
    for mode in ("ceil", "even", "zero"):
        yield Case(f"unknown-mode-{mode}", {"array": one, "round_mode": mode}, REFUSAL)
    # As in Cast: up, and saturating.
    source = holding(FLOAT, np.array([1.25, 1.5 * 2.0**127]))
    rounded = round_to(type, numbers(FLOAT, source.words), "up")
    yield Case("defaults", {"array": array(source)}, Holds(Tensor.from_words(type, [2], rounded)))


OPERATIONS = [
    Operation("cast.make_tensor", CAST_RULE, fixed=make_tensor, applies=narrow_float),
    Operation(
        "cast.saturate",
        "saturate_cast's docs: values out of range are clamped; Cast: others round to nearest even",
        fixed=saturate_cast,
        applies=lambda type: (
            type.kind in ("int", "uint") or (narrow_float(type) and bool(sign_bit(type)))
        ),
    ),
    Operation(
        "cast.e8m0",
        "Cast, round_mode and the table for FLOAT8E8M0",
        fixed=to_float8e8m0,
        applies=only("FLOAT8E8M0"),
    ),
]
