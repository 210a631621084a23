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
from .types import STRING, ElementType, element_type
from .values import numbers

_CONSTANT = re.compile(rf"(\w+)(?:\[([\d, ]*)\])? ?(\w*) *=? *\{{((?:{QUOTED}|[^\"{{}}=])*)\}}")


def has_spelling(type: ElementType) -> bool:
    return type.lanes == 1 and not type.packed


def write_model(tensor: Tensor, one_number_each: bool = False) -> bytes:
    """The text of `messages.constants_model`."""
    type = tensor.type
    if type is STRING:
        items = [
            '"' + re.sub(r'["\\]', r"\\\g<0>", text.decode()) + '"' for text in tensor.patterns
        ]
    elif one_number_each:
        each = numbers(type, tensor.words) if type.kind == "int" else tensor.words
        items = [str(number) for number in each.tolist()]
    else:
        items = spell(SCHEMA["TensorProto"][type.field], to_entries(tensor))
    declared = type.name.lower() + (str(list(tensor.shape)) if tensor.shape else "")
    values = "{" + ", ".join(items) + "}"
    imports, constant = f'"" : {type.opset}', "Constant"
    if not type.in_operators:
        imports, constant = f'{imports}, "{OWN_DOMAIN}" : 1', f"{OWN_DOMAIN}.Constant"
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
        message = {
            "dims": [int(side) for side in dims.split(",") if side],
            "data_type": type.code,
            "name": name,
        }
        if type is STRING:
            quoted = re.findall(QUOTED, body)
            message[type.field] = [
                re.sub(r"(?s)\\(.)", r"\1", text[1:-1]).encode() for text in quoted
            ]
        else:
            message[type.field] = unspell(
                SCHEMA["TensorProto"][type.field], body.replace(",", " ").split()
            )
        messages.append(message)
    return messages
