"""Which differences `compare` puts down to rounding."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onnx_conformance.spec.types import TYPES
from onnx_conformance.tensor_files.tolerance import Tolerance, largest_errors, usual_tolerance

LOWEST = float(np.finfo("f4").min)
FLOATS = [name for name, type in TYPES.items() if type.format]


def stored(name, values):
    """As the type holds them."""
    type = TYPES[name]
    dtype = type.dtype if type.in_numpy else getattr(ml_dtypes, type.dtype)
    return np.asarray(values).ravel().astype(dtype).astype(complex if type.lanes == 2 else float)


def passes(name, expected, actual):
    pair = stored(name, expected), stored(name, actual)
    return usual_tolerance(TYPES[name], [pair]).allows(*pair).all()


def product(seed, backwards=False):
    """A FLOAT matrix product. Processors differ in the order in which they add."""
    random = np.random.default_rng(seed)
    terms = random.normal(size=(8, 1, 768)).astype("f4") * random.normal(size=(32, 768)).astype(
        "f4"
    )
    return np.cumsum(terms[..., ::-1] if backwards else terms, axis=-1)[..., -1].ravel()


@pytest.mark.parametrize(
    ("type", "expected", "actual", "is_rounding"),
    [
        ("FLOAT", [100, 99, 98, 0], [100.00001, 99, 98, 1e-6], True),  # a sum that cancels
        ("FLOAT", [0.3, 0.2, 0.1, 1e-17], [0.3, 0.2, 0.1, -2e-17], False),  # too few to tell
        ("FLOAT", [*np.linspace(0.1, 1, 40), 1e-17], [*np.linspace(0.1, 1, 40), -2e-17], True),
        ("FLOAT", [100, 0], [100, 1e-6], False),
        ("FLOAT", [1e9, 0], [1e9 + 64, 8], False),
        ("FLOAT", [LOWEST, 1], [LOWEST, 1 + 2**-23], True),
        ("FLOAT", [np.inf, np.nan, 1], [np.inf, np.nan, 1 + 2**-23], True),
        ("FLOAT", [1, 2], [1, 2.001], False),
        ("FLOAT", [LOWEST, 0], [LOWEST, 1], False),
        ("FLOAT", [-1e9, 1], [-1e9, 3], False),
        ("FLOAT", [-1e9] * 999 + [1], [-1e9] * 999 + [3], False),
        ("FLOAT", [LOWEST, 1], [0, 1], False),
        ("FLOAT", [np.inf, 1], [np.inf, 2], False),
        ("FLOAT", [np.inf, 1], [-np.inf, 1], False),
        ("FLOAT", [1], [np.nan], False),
        ("FLOAT", [6000] + [1e-3, 2e-3, -1e-3] * 5, [6000] + [0] * 15, False),
        ("FLOAT", [*range(1000, 2000), 0.01], [*range(1000, 2000), 0], False),
        ("FLOAT", [50_000, 50_001], [50_001, 50_000], False),
        ("FLOAT", [1, 1 + 2**-23], [1 + 2**-23, 1], True),  # as in a symmetric matrix
        ("FLOAT16", [-65504, 1], [-65504, 2], False),
        ("FLOAT16", [1, 2, 3, 512], [2, 1, 3, 512], False),
        ("FLOAT16", [1000, *np.linspace(-1, 1, 64)], [1000, *np.linspace(1, -1, 64)], False),
        ("FLOAT16", [2**-24], [2**-23], True),
        ("FLOAT16", [2**-24], [0], False),
        ("BFLOAT16", [-9984, 1], [-9984, 2], False),  # as near as it gets to -1e4
        ("BFLOAT16", [128, 129], [129, 128], False),
        ("FLOAT8E4M3FN", [np.nan, 1], [-np.nan, 1], True),
        ("FLOAT8E4M3FN", [1], [1.125], False),
    ],
)
def test_each_element_is_judged_alone(type, expected, actual, is_rounding):
    assert passes(type, expected, actual) == is_rounding


@given(st.lists(st.tuples(st.floats(2**-100, 2**100, width=32), st.booleans()), min_size=1))
def test_a_neighbouring_float_is_rounding_at_any_size(elements):
    expected = np.array([value for value, _ in elements], "f4")
    actual = np.where([moves for _, moves in elements], np.nextafter(expected, 0), expected)
    assert passes("FLOAT", expected, actual)


@pytest.mark.parametrize("type", ["FLOAT", "FLOAT16", "BFLOAT16", "DOUBLE", "COMPLEX64"])
@pytest.mark.parametrize(
    "after", [lambda y: y, lambda y: np.maximum(y, 0), lambda y: np.tanh(y / 20)]
)
def test_a_product_that_is_added_in_another_order_passes(type, after):
    for seed in range(10):
        assert passes(type, after(product(seed)), after(product(seed, backwards=True)))


def test_rounding_hides_no_wrong_element_beside_it():
    expected, actual = product(0), product(0, backwards=True)
    for index in range(len(actual)):
        for wrong in (0, -actual[index]):
            assert not passes("FLOAT", expected, np.where(actual == actual[index], wrong, actual))


def test_the_noise_of_float16_layers_passes_and_a_bias_of_its_size_does_not():
    random = np.random.default_rng(0)
    values, noise = random.normal(0, 0.4, 9000), random.normal(0, 8e-5, 9000)
    assert passes("FLOAT", values, values + noise)
    assert not passes("FLOAT", values, values + 1e-4)
    assert not passes("FLOAT", values, values * 1.0005)
    assert not passes("FLOAT", values, values + noise * 10)
    assert not passes("FLOAT", values, values.astype("f2"))


@given(st.sampled_from(FLOATS), st.integers(2, 500), st.integers(-3, 3), st.integers(0, 2**32))
def test_a_wrong_sign_an_exchange_and_a_lost_value_fail_in_any_type(name, size, power, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=size) * (10.0**power if TYPES[name].bits > 8 else 1)
    values = stored(name, np.abs(values) if name == "FLOAT8E8M0" else values)
    first, second = random.choice(size, 2, replace=False)
    for changes in (
        {first: -values[first]},
        {first: 0},
        {first: values[second], second: values[first]},
    ):
        changed = values.copy()
        changed[[*changes]] = [*changes.values()]
        assert passes(name, values, changed) == np.array_equal(values, changed)


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1), st.floats(0, 9), st.floats(0, 9))
def test_given_tolerances_are_numpys(pairs, rtol, atol):
    expected, actual = np.array(pairs).T
    with np.errstate(all="ignore"):
        close = np.isclose(actual, expected, rtol, atol, equal_nan=True)
    assert Tolerance(rtol, atol).allows(expected, actual).tolist() == close.tolist()


def test_the_largest_errors():
    expected, actual = np.array([[100, 0.5, np.nan, np.inf], [101, 0.25, np.nan, np.inf]])
    assert largest_errors(expected, actual) == (1, 0.5)
    assert largest_errors(np.ones(1), np.array([np.nan])) == (np.inf, np.inf)
