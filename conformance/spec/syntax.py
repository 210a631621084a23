"""Tensor constants in ONNX's own text syntax (docs/Syntax.md), such as `float[2] w = {1.0, 2.0}`.

The grammar does not say what the numbers mean. In onnx's parser they are the entries of the typed
field: bit patterns for the narrow floats, and two numbers for a complex element.
"""

from __future__ import annotations

import re

from .messages import OWN_DOMAIN
from .schema import SCHEMA, Message
from .storage import to_entries
from .tensor import Tensor
from .text import QUOTED, spell, unspell
from .types import STRING, element_type
from .values import numbers

_CONSTANT = re.compile(
    rf"""(?P<type>\w+) (?:\[ (?P<dims>[\d, ]*) \])? [ ]? (?P<name>\w*) [ ]* =? [ ]*
    \{{ (?P<body>(?: {QUOTED} | [^"{{}}=] )*) \}}""",
    re.VERBOSE,
)


def spell_entries(tensor: Tensor) -> list[str]:
    """One literal for each entry of the typed field."""
    if tensor.type is STRING:
        return ['"' + re.sub(r'["\\]', r"\\\g<0>", text.decode()) + '"' for text in tensor.strings]
    return spell(SCHEMA["TensorProto"][tensor.type.field], to_entries(tensor))


def spell_elements(tensor: Tensor) -> list[str]:
    """One literal for each element of a sub-byte type, where an entry would hold several."""
    type = tensor.type
    each = numbers(type, tensor.words) if type.kind == "int" else tensor.words
    return [str(number) for number in each.tolist()]


def write_model(tensor: Tensor, literals: list[str]) -> bytes:
    """A model whose outputs are the tensor as the initializer `w` and as the Constant `c`."""
    type = tensor.type
    declared = type.name.lower()
    if tensor.shape:
        declared += str(list(tensor.shape))
    values = "{" + ", ".join(literals) + "}"
    imports = f'"" : {type.opset}'
    constant = "Constant"
    if not type.in_operators:
        imports += f', "{OWN_DOMAIN}" : 1'
        constant = f"{OWN_DOMAIN}.Constant"
    return (
        f"<ir_version: {type.ir_version}, opset_import: [{imports}]>\n"
        f"g () => ({declared} w, {declared} c) <{declared} w = {values}>\n"
        f"{{ c = {constant} <value = {declared} {values}> () }}"
    ).encode()


def read_constants(data: bytes) -> list[Message]:
    """Each tensor constant in a printed model, in order."""
    messages = []
    for type_name, dims, name, body in _CONSTANT.findall(data.decode()):
        type = element_type(type_name)
        message: Message = {
            "dims": [int(side) for side in dims.split(",") if side],
            "data_type": type.code,
            "name": name,
        }
        if type is STRING:
            message[type.field] = [_unquote(quoted) for quoted in re.findall(QUOTED, body)]
        else:
            literals = body.replace(",", " ").split()
            message[type.field] = unspell(SCHEMA["TensorProto"][type.field], literals)
        messages.append(message)
    return messages


def read_model(data: bytes) -> Message:
    """The tensors of a printed model that has the form of `write_model`'s."""
    constants = read_constants(data)
    if len(constants) != 2:
        raise ValueError(f"no constant in {data.partition(b' w = ')[2][:20]!r}")
    initializer, constant = constants
    return {"graph": {"initializer": [initializer], "node": [{"attribute": [{"t": constant}]}]}}


def _unquote(quoted: str) -> bytes:
    return re.sub(r"(?s)\\(.)", r"\1", quoted[1:-1]).encode()
