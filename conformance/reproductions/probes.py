"""A probe as Python."""

from __future__ import annotations

from ..judge.places import Place, Probe, Step

_TEMPLATES: dict[Step, str] = {
    "item": "{at}[{0!a}]",
    "member": "{at}.{0}",
    "external": "external_bytes({at}, result)",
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


def expression(place: Place) -> str:
    """In terms of `result`, and of the functions in `helpers`."""
    if place.parent is None:
        return "result"
    at = expression(place.parent)
    if place.step == "is":
        return f"isinstance({at}, {_CLASSES[str(place.details[0])]})"
    if place.step in ("parsed", "parses"):
        kind, format = place.details
        parsed = _PARSERS[str(format)].format(kind=kind, at=at)
        return parsed if place.step == "parsed" else f"succeeds(lambda: {parsed})"
    if place.step == "bits":
        lane, width, mask = place.details
        bits = f"int(np.ravel({at}).view('u{width}')[{lane}])"
        return f"hex({bits} & {mask})" if mask else f"hex({bits})"
    return _TEMPLATES[place.step].format(*place.details, at=at)


def assertion(probes: tuple[Probe, ...]) -> list[str]:
    """Lines that fail unless one of the probes passes."""
    *others, last = probes
    if not others:
        return [f"actual = {expression(last.place)}", f"assert {_test('actual', last)}, actual"]
    tests = [f"passes(lambda: {_test(expression(probe.place), probe)})" for probe in probes]
    return ["assert " + " or ".join(tests)]


def _test(value: str, probe: Probe) -> str:
    return f"{value} {'==' if probe.equal else '!='} {probe.value!a}"
