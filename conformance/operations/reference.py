"""The reference evaluator, wherever an operator's definition fixes a bit layout."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..judge.elements import Holds
from ..judge.verdict import Case
from ..spec import wire
from ..spec.messages import model, node, tensor_message, value_info
from ..spec.storage import from_raw, regroup, to_raw
from ..spec.tensor import Tensor, Words
from ..spec.types import FLOAT, INT64, TYPES, UINT8, ElementType
from ..spec.values import holding, numbers
from .models import read_model
from .operation import Operation, Sample, only


def _running(
    variant: str, op_type: str, since: int, inputs: list[Tensor], output: Tensor, **attributes: Any
) -> Case:
    names = [f"x{index}" for index in range(len(inputs))]
    message = model(
        output.type,
        since,
        node=[node(op_type, names, "y", **attributes)],
        initializer=[
            tensor_message(tensor, name=name) for name, tensor in zip(names, inputs, strict=True)
        ],
        output=[value_info("y", output.type, output.shape)],
    )
    return Case(variant, {"model": wire.write("ModelProto", message)}, [Holds(output)])


def _integer_twin(type: ElementType) -> ElementType | None:
    name = f"UINT{type.bits * type.lanes}"
    return None if type.kind == "bool" or type.name == name else TYPES.get(name)


def bitcast(sample: Sample) -> Iterator[Case]:
    tensor, twin = sample.tensor, _integer_twin(sample.tensor.type)
    assert twin
    as_integers = from_raw(twin, tensor.shape, to_raw(tensor))
    yield _running("to-integers", "BitCast", 26, [tensor], as_integers, to=twin.code)
    yield _running("from-integers", "BitCast", 26, [as_integers], tensor, to=tensor.type.code)


def _octets(sample: Sample, count: int) -> Words:
    return np.resize(np.frombuffer(to_raw(sample.tensor), np.uint8), count)


def pack(sample: Sample) -> Iterator[Case]:
    type, octets = sample.tensor.type, _octets(sample, 13)
    streams: list[tuple[str, dict[str, int], Words, Words]] = []
    for bits in (3, 8):
        codes = octets & (1 << bits) - 1
        streams.append(
            (f"{bits}-bits", {"bits": bits}, codes, regroup(codes, bits, 8, -(-13 * bits // 8)))
        )
    digits = (octets[:, None] % 243 // 3 ** np.arange(5) % 3).ravel()
    streams.append(("ternary", {"radix": 3, "group_size": 5}, digits, octets % 243))
    for name, attributes, codes, stream in streams:
        count = -(-len(stream) // type.width)
        packed = from_raw(type, [count], stream.tobytes().ljust(count * type.width, b"\0"))
        loose, length = holding(UINT8, codes), holding(INT64, np.array(len(codes)))
        yield _running(
            f"pack-{name}", "Pack", 29, [loose], packed, output_type=type.code, **attributes
        )
        yield _running(f"unpack-{name}", "Unpack", 29, [packed, length], loose, **attributes)


def dequantize(sample: Sample) -> Iterator[Case]:
    """A block is a little-endian FLOAT16 scale, and then its codes."""
    scale = Tensor.of("FLOAT16", [], [0x3E01])
    octets = _octets(sample, 32)
    nibbles = np.concatenate([octets[:16] & 15, octets[:16] >> 4]).astype(int) - 8
    for name, payload, codes in (
        ("q8_0", octets, octets.view(np.int8)),
        ("q4_0", octets[:16], nibbles),
    ):
        block = to_raw(scale) + payload.tobytes()
        output = holding(FLOAT, numbers(scale.type, scale.words) * codes)
        attributes: dict[str, Any] = {
            "format": f"gguf:{name}".encode(),
            "shape": [32],
            "output_dtype": FLOAT.code,
        }
        yield _running(
            name,
            "DequantizePacked",
            29,
            [from_raw(UINT8, [len(block)], block)],
            output,
            **attributes,
        )


OPERATIONS = [
    Operation(
        "reference.constant",
        "Constant: the output is the tensor that it holds",
        read_model,
        applies=lambda type: type.in_operators,
    ),
    Operation(
        "reference.bitcast",
        "BitCast: implementations must treat the underlying bytes as little-endian",
        bitcast,
        applies=lambda type: bool(_integer_twin(type)),
    ),
    Operation(
        "reference.pack",
        "Pack and Unpack: codes fill each word from its least significant bit, on any host",
        pack,
        applies=only("UINT8", "UINT32"),
    ),
    Operation(
        "reference.dequantize",
        "DequantizePacked: all multibyte fields are little-endian",
        dequantize,
        applies=only("FLOAT"),
    ),
]
