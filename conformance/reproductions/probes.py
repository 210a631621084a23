"""A probe as Python."""

from __future__ import annotations

from ..judge.positions import Position, Probe, Step

_TEMPLATES: dict[Step, str] = {
    "item": "{at}[{0!a}]",
    "member": "{at}.{0}",
    "external": "external_bytes({at}, result)",
    "named": "tensors_named({at}, {0!r})",
    "called": "called({at}, {0!r})",
    "names": "succeeds(lambda: called({at}, {0!r}))",
    "contains": "(bytes.fromhex({0!r}) in {at})",
    "has": "({0!a} in {at})",
    "length": "len({at})",
    "shape": "list({at}.shape)",
    "dtype": "str({at}.dtype)",
    "hex": "bytes({at}[{0}:{1}]).hex(' ')",
    "entries": "repr({at}[{0}:{1}])",
    "number": "repr(float(np.ravel({at})[{0}]))",
    "string": "utf8(np.ravel({at})[{0}])",
    "present": "{at}.HasField({0!r})",
    "payloads": "payloads({at})",
    "points": "(external_bytes({at}, result) is not None)",
    "defines": "({0!a} in defined_names({at}))",
    "computed": "computed({at}, {0!r}, {1})",
    "stores": "stores_tensors({at})",
}
_CLASSES = {
    "array": "(np.ndarray, np.generic)",
    "bytes": "(bytes, bytearray, memoryview)",
    "list": "(list, tuple)",
    "dict": "dict",
}
_PARSERS = {
    "protobuf": "onnx.{kind}.FromString({at})",
    "json": "onnx.load_model_from_string({at}, 'json')",
    "textproto": "onnx.load_model_from_string({at}, 'textproto')",
    "onnx": "onnx.parser.parse_model({at}.decode())",
}


def expression(position: Position) -> str:
    """In terms of `result`, and of the functions in `helpers`."""
    if position.parent is None:
        return "result"
    at = expression(position.parent)
    if position.step == "is":
        return f"isinstance({at}, {_CLASSES[str(position.details[0])]})"
    if position.step in ("parsed", "parses"):
        kind, format = position.details
        parsed = _PARSERS[str(format)].format(kind=kind, at=at)
        return parsed if position.step == "parsed" else f"succeeds(lambda: {parsed})"
    if position.step == "bits":
        lane, width, mask = position.details
        bits = f"int(np.ravel({at}).view('u{width}')[{lane}])"
        return f"hex({bits} & {mask})" if mask else f"hex({bits})"
    return _TEMPLATES[position.step].format(*position.details, at=at)


def assertion(probes: tuple[Probe, ...]) -> list[str]:
    """Lines that fail unless one of the probes passes."""
    *others, last = probes
    if not others:
        return [f"actual = {expression(last.position)}", f"assert {_test('actual', last)}, actual"]
    tests = [f"passes(lambda: {_test(expression(probe.position), probe)})" for probe in probes]
    return ["assert " + " or ".join(dict.fromkeys(tests))]


def _test(value: str, probe: Probe) -> str:
    return f"{value} {'==' if probe.equal else '!='} {probe.value!a}"
