"""Adapters that once drew a wrong verdict, and their neighbours."""

import json
import os
import sys
import time
import unittest
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from right import OPERATIONS as RIGHT
from right import from_array


def offering(operations, types=("FLOAT",), **more):
    return SimpleNamespace(
        name="demo", version="1", types=list(types), operations=operations, **more
    )


def writer(function, *types):
    return offering({"from_array": function}, types or ["FLOAT"])


def spoiling(spoil, *types):
    return writer(lambda array, name: from_array(spoil(array), name), *types)


def refusing(when, error=ValueError):
    def spoil(array):
        if when(array):
            raise error("not supported")
        return array

    return spoil


def abort_or_swap(array):
    if array.shape == (1,):
        os.abort()
    return array.byteswap()


def skip_doubles(skip):
    return spoiling(lambda array: skip() if array.itemsize == 8 else array, "FLOAT", "DOUBLE")


def skip_as_unittest_does():
    raise unittest.SkipTest("no doubles")


def slow(array):
    time.sleep(0.02)
    return array


def refuse_empty_in_two_ways(array):
    return refusing(lambda a: a.size == 0, ValueError if array.ndim == 1 else IndexError)(array)


sound = writer(from_array, "FLOAT", "INT8", "INT16", "INT32", "UINT64")
sound_int32 = writer(from_array, "INT32")
aborts_and_swaps = spoiling(abort_or_swap, "INT32")
slow_and_sound = spoiling(slow, "FLOAT", "INT8", "INT16", "INT32", "UINT64")
skips = skip_doubles(lambda: pytest.importorskip("a_module_that_is_missing"))
skips_by_unittest = skip_doubles(skip_as_unittest_does)
exits = skip_doubles(lambda: sys.exit(0))

refuses_empty = spoiling(refusing(lambda array: array.size == 0))
refuses_in_two_ways = spoiling(refuse_empty_in_two_ways)
refuses_all = spoiling(refusing(lambda array: True))
refuses_by_attribute_error = spoiling(refusing(lambda array: True, AttributeError))
zeros = spoiling(np.zeros_like, "FLOAT", "FLOAT16")
negates = spoiling(np.negative, "FLOAT", "FLOAT16")
nans = spoiling(lambda array: np.full_like(array, np.nan), "FLOAT", "FLOAT16")
counts_up = spoiling(lambda a: ((a.view("u1") + 1) % 4).view(a.dtype), "UINT2", "UINT4")
swaps = spoiling(lambda array: array.byteswap())
flattens = spoiling(np.ravel)
flattens_and_swaps = spoiling(
    lambda array: np.ravel(array).byteswap() if array.ndim > 1 else np.ravel(array)
)
swaps_both_ways = offering(
    {
        "from_array": swaps.operations["from_array"],
        "to_array.raw": lambda message: RIGHT["to_array.raw"](message).byteswap(),
    }
)
only_round_trips = offering({"round_trip": lambda array: array.copy()})
commands_the_runner = spoiling(
    lambda array: refusing(lambda _: True, lambda _: ValueError("x\n  ::error::y\n##[error]z"))(
        array
    )
)

# Slips in the adapter itself. These operations must refuse, so an error would pass for one.
undefined_name = offering({"make_tensor.raw_strings": lambda **_: undefined}, ["STRING"])  # noqa: F821
missing_function = offering({"make_tensor.raw_strings": lambda **_: onnx.no_such()}, ["STRING"])
missing_module = offering({"from_array.malformed": lambda dtype: __import__("nothing")}, ["INT64"])
newer_keyword = offering({"from_array.malformed": lambda dtype: onnx.load("m", new=1)}, ["INT64"])
# And those that show at start-up.
wrong_parameter = writer(lambda arr, name: b"")
extra_parameter = writer(lambda array, name, more: b"")
needs_an_optional = offering({"optional.write": lambda value, elem_type: b""})
not_callable = writer("from_array")
misspelt_lacks = offering({"from_array": from_array}, lacks={"from_aray": ["FLOAT"]})
lacks_as_text = offering({"from_array": from_array}, lacks={"from_array": "FLOAT"})
lacks_a_misspelt_type = offering({"from_array": from_array}, lacks={"from_array": ["FLAOT"]})
lower_case_type = writer(from_array, "float")
nameless = SimpleNamespace(version="1", types=["FLOAT"], operations={})


def floods(array, name):
    sys.stderr.write("x" * 2**23)
    return bytes(2**25)


flooding = writer(floods)


def misbehave(array, name):
    """Does what PLAN says to each case, which it knows by its shape and first byte."""
    plan = json.loads(os.environ["PLAN"])
    key = (array.size + array.ndim + sum(from_array(array, "")[-1:])) % len(plan)
    if plan[key] == "crash":
        os.abort()
    if plan[key] == "hang":
        time.sleep(600)
    if plan[key] == "skip":
        pytest.skip("not today")
    if plan[key] == "stop":
        os.kill(os.getppid(), 2)
    if plan[key] == "wrong":
        with open("wrong-answers", "a") as log:
            log.write("one\n")
        return from_array(array, name + "x")
    return from_array(array, name)


unreliable = writer(misbehave, "INT8", "INT16")
