"""Casts from float32 and float64 to narrower types."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import Serialised, TensorProtoOf
from ..judge.structure import Expected, OneOf
from ..operations.tensors import CastToE8M0, MakeTypedByCast, SaturateCast
from ..rules.casts import CastInput, inputs_for
from ..rules.rule import only, rule
from ..spec.rounding import Rounding, clamp_to, round_to
from ..spec.tensor import Tensor, Words
from ..spec.types import FLOAT, ElementType
from ..spec.values import from_values, infinities, nans, numbers, sign_bit

E8M0 = only("FLOAT8E8M0")
NAME = "t\xe9"
INFINITY_TO_E8M0 = "an infinity cast to FLOAT8E8M0 with saturation"


def narrow_signed_float(type: ElementType) -> bool:
    return type.format is not None and type.bits <= 16 and sign_bit(type) != 0


def any_of(question: str, outcomes: Mapping[str, Expected]) -> Expected:
    """An open question, unless there is just one outcome."""
    first, *others = outcomes.values()
    return OneOf(question, outcomes) if others else first


def make(
    make_tensor: MakeTypedByCast,
    type: ElementType,
    given: CastInput,
    question: str,
    outcomes: Mapping[str, Words],
) -> None:
    stored = {
        label: TensorProtoOf(
            given.result(type, words), any_nan=True, cast_from=given.tensor, form="typed"
        )
        for label, words in outcomes.items()
    }
    values = Array(given.tensor)
    call = make_tensor(name=NAME, data_type=type.code, dims=given.tensor.shape, values=values)
    call.named(given.name).must_return(Serialised("TensorProto", any_of(question, stored)))


@rule(inferred_from="Cast", types=narrow_signed_float)
def test_stored_values_round_to_even(make_tensor: MakeTypedByCast, type: ElementType) -> None:
    """A value rounds to the nearest, ties to even. Types of 8 bits or fewer saturate.

    FLOAT16 and BFLOAT16 overflow to infinity. An infinity may stay one in FLOAT8E5M2. A NaN is not
    cast to a type that has none, since `Cast` leaves that unspecified.
    """
    saturate = type.bits <= 8
    for given in inputs_for(type):
        outcomes = {"saturates": round_to(type, given.values, saturate=saturate)}
        if given.kind == "infinity" and saturate and infinities(type):
            outcomes["is kept"] = round_to(type, given.values, saturate=False)
        make(make_tensor, type, given, "an infinity that is made a FLOAT8E5M2", outcomes)


def saturated_scales(type: ElementType, given: CastInput, mode: Rounding) -> dict[str, Words]:
    outcomes = {"saturates": round_to(type, given.values, mode)}
    if given.kind == "infinity":
        outcomes["becomes NaN"] = np.full(len(given.values), nans(type)[0])
    return outcomes


@rule(inferred_from="Cast, the table for FLOAT8E8M0", types=E8M0)
def test_stored_scales_round_up(make_tensor: MakeTypedByCast, type: ElementType) -> None:
    """By default, a value is rounded up and saturates."""
    for given in inputs_for(type):
        make(make_tensor, type, given, INFINITY_TO_E8M0, saturated_scales(type, given, "up"))


@rule(stated_in="saturate_cast's docs", types=lambda type: type.kind in ("int", "uint"))
def test_integers_out_of_range_are_clamped(cast: SaturateCast, type: ElementType) -> None:
    """A value outside the type's range becomes its largest or smallest."""
    for given in inputs_for(type):
        clamped = given.result(type, clamp_to(type, given.values))
        call = cast(array=Array(given.tensor), data_type=type.code).named(given.name)
        call.must_return(ArrayOf(clamped, cast_from=given.tensor))


@rule(inferred_from="saturate_cast's docs and Cast", types=narrow_signed_float)
def test_fractions_round_to_even_and_saturate(cast: SaturateCast, type: ElementType) -> None:
    """A value outside the type's range is clamped, and others round to nearest, ties to even."""
    for given in inputs_for(type):
        rounded = given.result(type, round_to(type, given.values))
        call = cast(array=Array(given.tensor), data_type=type.code).named(given.name)
        call.must_return(ArrayOf(rounded, any_nan=True, cast_from=given.tensor))


def arrays(
    type: ElementType, given: CastInput, outcomes: Mapping[str, Words]
) -> dict[str, ArrayOf]:
    return {
        label: ArrayOf(given.result(type, words), cast_from=given.tensor)
        for label, words in outcomes.items()
    }


@rule(stated_in="Cast, round_mode and saturate", types=E8M0)
def test_saturating_scales_stay_in_range(cast: CastToE8M0, type: ElementType) -> None:
    """A value is rounded as the mode says, and one out of range becomes the nearest in range.

    An infinity may become the largest value, as the table says, or NaN, as onnx's tests expect.
    Negative values are not asked, since `Cast` leaves them unspecified.
    """
    modes: tuple[Rounding, ...] = ("up", "down", "nearest")
    for mode in modes:
        for given in inputs_for(type):
            outcomes = arrays(type, given, saturated_scales(type, given, mode))
            call = cast(array=Array(given.tensor), saturate=True, round_mode=mode)
            call.named(given.name, mode, "saturating")
            call.must_return(any_of(INFINITY_TO_E8M0, outcomes))


def unsaturated_scales(type: ElementType, given: CastInput, mode: Rounding) -> dict[str, Words]:
    """The outcomes that can be defended, with that of the table last."""
    outcomes = {"is rounded first": round_to(type, given.values, mode, saturate=False)}
    if given.kind in ("underflow", "overflow", "just-past-largest"):
        outcomes["becomes NaN"] = np.full(len(given.values), nans(type)[0])
    return outcomes


@rule(stated_in="Cast, the table for FLOAT8E8M0", types=E8M0)
def test_scales_out_of_range_become_nan(cast: CastToE8M0, type: ElementType) -> None:
    """To nearest without saturation, zero and any value out of range become NaN."""
    for given in inputs_for(type):
        *_, in_table = arrays(type, given, unsaturated_scales(type, given, "nearest")).values()
        call = cast(array=Array(given.tensor), saturate=False, round_mode="nearest")
        call.named(given.name, "nearest").must_return(in_table)


@rule(stated_in="Cast, round_mode", types=E8M0)
def test_scales_round_up_or_down(cast: CastToE8M0, type: ElementType) -> None:
    """Up is away from zero, and down is toward it.

    The table leaves out these modes without saturation, so a value out of range may become NaN or
    be rounded first.
    """
    modes: tuple[Rounding, ...] = ("up", "down")
    for mode in modes:
        for given in inputs_for(type):
            outcomes = arrays(type, given, unsaturated_scales(type, given, mode))
            question = f"{given.kind} in a cast to FLOAT8E8M0 without saturation, rounding {mode}"
            call = cast(array=Array(given.tensor), saturate=False, round_mode=mode)
            call.named(given.name, mode).must_return(any_of(question, outcomes))


@rule(stated_in="Cast, round_mode and saturate", types=E8M0)
def test_the_default_is_up_and_saturating(cast: CastToE8M0, type: ElementType) -> None:
    """The mode is up by default, and saturation is on."""
    given = from_values(FLOAT, [1.25, 1.5 * 2.0**127])
    rounded = round_to(type, numbers(FLOAT, given.words), "up")
    expected = Tensor.from_words(type, given.shape, rounded)
    cast(array=Array(given)).named("defaults").must_hold(expected)


@rule(inferred_from="Cast, round_mode", types=E8M0)
def test_an_unknown_mode_is_refused(cast: CastToE8M0, type: ElementType) -> None:
    """The modes are up, down and nearest, and there is no other."""
    for mode in ("ceil", "even", "zero"):
        call = cast(array=Array(from_values(FLOAT, [1])), round_mode=mode)
        call.named(f"unknown-mode-{mode}").must_refuse()
