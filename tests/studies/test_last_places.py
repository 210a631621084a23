"""Which differences `compare` puts down to rounding."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onnx_conformance.comparing.rounding import differ_by_rounding
from onnx_conformance.spec.types import TYPES

LOWEST = float(np.finfo("f4").min)


@pytest.mark.parametrize(
    ("type", "due", "found", "is_rounding"),
    [
        ("FLOAT", [100, 0], [100, 1e-6], True),  # a sum that cancels
        ("FLOAT", [1e9, 0], [1e9 + 64, 8], True),
        ("FLOAT", [LOWEST, 1], [LOWEST, 1 + 2**-23], True),
        ("FLOAT", [np.inf, np.nan, 1], [np.inf, np.nan, 1 + 2**-23], True),
        ("FLOAT", [1, 2], [1, 2.001], False),
        ("FLOAT", [LOWEST, 0], [LOWEST, 1], False),
        ("FLOAT", [-1e9, 1], [-1e9, 3], False),
        ("FLOAT", [LOWEST, 1], [0, 1], False),
        ("FLOAT", [np.inf, 1], [np.inf, 2], False),
        ("FLOAT", [1], [np.nan], False),
        ("FLOAT16", [-65504, 1], [-65504, 2], False),
        ("BFLOAT16", [-9984, 1], [-9984, 2], False),  # as near as it gets to -1e4
    ],
)
def test_a_mask_excuses_no_other_element(type, due, found, is_rounding):
    assert differ_by_rounding(TYPES[type].format, np.array(due), np.array(found)) == is_rounding


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.floats(2**-100, 2**100, width=32), st.booleans()), min_size=1))
def test_a_neighbouring_float_is_rounding_at_any_size(elements):
    due = np.array([value for value, _ in elements], "f4")
    found = np.where([moves for _, moves in elements], np.nextafter(due, 0), due)
    assert differ_by_rounding(TYPES["FLOAT"].format, due.astype(float), found.astype(float))
