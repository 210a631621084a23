"""The kinds of wrong answer, in words. The ids are permanent: reports and baselines store them."""

from __future__ import annotations

from ..spec.types import ElementType

UNEXPLAINED = "unexplained"

# Each of these says what every wrong bit is, so a large case cannot fit it by chance.
PREDICTIONS = {
    "host-order": "bytes are reversed within each {width}-byte {unit}: {verb} in host order",
    "array-order": "bytes are reversed within each {width}-byte {unit}: copied as in memory",
    "byte-swap": "bytes are reversed within each {width}-byte {unit}",
    "swap-2": "swapped as 2-byte elements, which is the wrong width",
    "swap-4": "swapped as 4-byte elements, which is the wrong width",
    "swap-8": "swapped as 8-byte elements, which is the wrong width",
    "swap-16": "swapped as 16-byte elements, which is the wrong width",
    "halves": "the two 4-byte halves of each 8-byte {unit} are exchanged",
    "complex-parts": "the real and imaginary parts are exchanged",
    "bit-order": "the {bits}-bit groups are in the wrong order: the first belongs in the low bits",
    "column-major": "elements are in column-major order",
    "zeros": "every element is zero",
    "padding": "the elements are right, but the padding after them is not",
    "unpacked": "each {bits}-bit element has a byte or an entry to itself, instead of being packed",
    "truncated": "the payload stops short",
    "sign-extension": "a sign bit is extended where it should not be, or is not where it should",
    "value-cast": "a value is cast where its bits were meant",
    "through-double": "integers past 2^53 are rounded, as by passing through a double",
    "digits-lost": "values keep only 6 significant digits",
    "nul-cut": "a string is cut at a NUL",
    "repr": "bytes are turned into the text of their Python literal",
    "double-rounding": "float64 is rounded to float32 first, and so rounded twice",
    "toward-zero": "values are rounded toward zero, not to the nearest",
    "ties-away": "ties are rounded away from zero, not to even",
    "negative-zero-nan": "a negative value that rounds to zero gets the bits of -0, which are NaN",
    "rounded-first": "a value out of range is rounded into the range, where NaN is due",
}
# These say only which elements are wrong. A case with no other elements fits whatever the fault.
DESCRIPTIONS = {
    "nan-payload": "a NaN lost its payload or its sign",
    "zero-sign": "a zero has the wrong sign",
    "run-on": "a string runs on past its end, or is cut at a NUL",
    "not-saturated": "only values out of range are wrong: they are not clamped",
    UNEXPLAINED: "the bits differ, and no known pattern explains them in more than a few cases",
}
WRONG_BITS = PREDICTIONS | DESCRIPTIONS
PATTERNS = WRONG_BITS | {
    "changed-input": "the call changed the caller's input",
    "shape": "the shape is wrong",
    "type": "the element type is wrong",
    "name": "the name is wrong",
    "field": "the payload is not in the one right field",
    "value": "the answer is not the one that the spec gives",
    "dropped": "the tensor is gone from the model",
    "doubled": "the model has the tensor twice",
    "dangling": "the tensor points at a file that is not there, or at other bytes",
    "overrun": "memory outside the buffer is written",
    "garbled": "the answer is not of the form that was asked for",
    "accepted": "malformed input is accepted",
    "refused": "valid input is refused",
    "crashed": "the process crashed or hung",
}

# These break a clause of their own, whichever rule meets them.
CLAUSES = {
    "shape": "onnx.proto, dims: They are the shape of the tensor.",
    "type": "onnx.proto, data_type: It is the type of the tensor's elements.",
    "name": "onnx.proto, name: It is the name of the tensor.",
    "field": "onnx.proto, TensorProto: Exactly one of the fields ending in _data has the elements.",
    "changed-input": "our inference: A conversion leaves what it was given as it was.",
}


def family(pattern: str) -> str:
    """One missing or surplus swap gets several names, by the byte order of each case's array."""
    return "byte-swap" if pattern in ("host-order", "array-order") else pattern


def in_words(pattern: str, type: ElementType, verb: str) -> str:
    unit = "part" if type.lanes == 2 else "element"
    return PATTERNS[pattern].format(width=type.width, bits=type.bits, unit=unit, verb=verb)
