"""The cast oracle against the tables of Cast, exact fractions and struct."""

import struct
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onnx_conformance.spec.rounding import clamp_to, round_to
from onnx_conformance.spec.types import TYPES
from onnx_conformance.spec.values import largest, numbers

SMALL = [t for t in TYPES.values() if t.format and t.bits <= 8 and t.name != "FLOAT8E8M0"]


def cast(name, value, **options):
    type = TYPES[name]
    return numbers(type, round_to(type, np.array([value]), **options)).item()


@pytest.mark.parametrize(
    ("name", "top", "negative_zero", "unsaturated"),
    [
        ("FLOAT8E4M3FN", 448, "-0.0", "nan"),
        ("FLOAT8E4M3FNUZ", 240, "0.0", "nan"),
        ("FLOAT8E5M2", 57344, "-0.0", "inf"),
        ("FLOAT8E5M2FNUZ", 57344, "0.0", "nan"),
    ],
)
def test_the_float8_tables(name, top, negative_zero, unsaturated):
    assert [cast(name, value) for value in (np.inf, -np.inf, 1e9)] == [top, -top, top]
    assert repr(cast(name, -0.0)) == repr(cast(name, -1e-30)) == negative_zero
    assert repr(cast(name, 1e9, saturate=False)) == unsaturated
    assert np.isnan(cast(name, np.nan))


@given(st.sampled_from(SMALL), st.integers(0, 2**12), st.integers(-22, 6))
def test_rounding_picks_the_nearest_and_then_the_even(type, significand, exponent):
    value = Fraction(significand) * Fraction(2) ** exponent
    exact = [Fraction(number) for number in numbers(type, np.arange(largest(type) + 1))]
    nearest = min(range(len(exact)), key=lambda pattern: (abs(exact[pattern] - value), pattern % 2))
    assert round_to(type, np.array([float(value)])).item() == nearest


@given(st.floats(-65519, 65519))
def test_float16_rounds_as_struct_does(value):
    assert round_to(TYPES["FLOAT16"], np.array([value])).item() == int.from_bytes(
        struct.pack(">e", value)
    )


@pytest.mark.parametrize(
    ("mode", "rounded"), [("up", [1, 2, 2]), ("down", [1, 1, 1]), ("nearest", [1, 1, 2])]
)
def test_e8m0_modes(mode, rounded):
    assert [cast("FLOAT8E8M0", value, mode=mode) for value in (1, 1.25, 1.5)] == rounded


def test_integers_clamp_exactly():
    assert clamp_to(TYPES["INT64"], np.array([2.0**63, -np.inf, -1])).tolist() == [
        2**63 - 1,
        2**63,
        2**64 - 1,
    ]
