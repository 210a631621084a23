"""The reference evaluator, wherever an operator's definition fixes a layout of bits."""

from __future__ import annotations

import numpy as np

from ..judge.arrays import ArrayOf
from ..operations.models import EvaluateBitCast, EvaluateConstants, EvaluateDequantize, EvaluatePack
from ..rules.models import graph_holding, in_both_forms
from ..rules.rule import only, rule
from ..rules.tensors import through_host_floats
from ..spec import wire
from ..spec.messages import Attribute, model_bytes, node, tensor_message, value_infos
from ..spec.storage import divide_up, from_raw, regroup, to_raw
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, INT64, TYPES, UINT8, ElementType
from ..spec.values import from_values, numbers

SINCE = {"BitCast": 26, "Pack": 29, "Unpack": 29, "DequantizePacked": 29}  # opsets


def one_node(op_type: str, inputs: list[Tensor], output: Tensor, **attributes: Attribute) -> bytes:
    held = {f"x{index}": tensor_message(tensor) for index, tensor in enumerate(inputs)}
    nodes = [node(op_type, list(held), ["y"], **attributes)]
    outputs = value_infos({"y": output})
    main = graph_holding(output.type, "initializer", held, nodes=nodes, outputs=outputs)
    return model_bytes(main, SINCE[op_type])


def some_bytes(tensor: Tensor, count: int) -> np.ndarray:
    return np.resize(np.frombuffer(to_raw(tensor), np.uint8), count)


@rule(stated_in="Constant")
def test_a_constant_gives_its_tensor(evaluate: EvaluateConstants, tensor: Tensor) -> None:
    """The output has the same value as the tensor that is provided.

    `Constant` does not take the 6-bit types, so those are given as initializers alone.
    """
    type = tensor.type
    if type.in_operators:
        model = wire.write("ModelProto", in_both_forms(tensor))
    else:
        held = {"w": tensor_message(tensor, "raw"), "c": tensor_message(tensor, "typed")}
        outputs = value_infos({"w": tensor, "c": tensor})
        model = model_bytes(graph_holding(type, "initializer", held, outputs=outputs), type.opset)
    typed = ArrayOf(tensor, through_host_floats(type, "typed"))
    evaluate(model=model).must_return([ArrayOf(tensor), typed])


def unsigned_twin(type: ElementType) -> str:
    return f"UINT{type.bits * type.lanes}"


def has_unsigned_twin(type: ElementType) -> bool:
    return type.kind not in ("bool", "uint") and unsigned_twin(type) in TYPES


@rule(stated_in="BitCast", types=has_unsigned_twin)
def test_a_bitcast_is_little_endian(evaluate: EvaluateBitCast, tensor: Tensor) -> None:
    """Implementations must treat the underlying bytes as little-endian."""
    integers = from_raw(TYPES[unsigned_twin(tensor.type)], tensor.shape, to_raw(tensor))
    directions = {"to-integers": (tensor, integers), "from-integers": (integers, tensor)}
    for name, (given, result) in directions.items():
        model = one_node("BitCast", [given], result, to=result.type.code)
        evaluate(model=model).named(name).must_return([ArrayOf(result)])


@rule(stated_in="Pack and Unpack", types=only("UINT8", "UINT32"))
def test_codes_fill_a_word_from_its_low_bits(evaluate: EvaluatePack, tensor: Tensor) -> None:
    """Codes fill each word from its least significant bit, on any host."""
    type, octets = tensor.type, some_bytes(tensor, 13)

    def both_ways(name: str, codes: np.ndarray, stream: np.ndarray, **attributes: int) -> None:
        words = divide_up(len(stream), type.width)
        packed = from_raw(type, [words], stream.tobytes().ljust(words * type.width, b"\0"))
        loose, count = from_values(UINT8, codes), from_values(INT64, len(codes))
        packing = one_node("Pack", [loose], packed, output_type=type.code, **attributes)
        evaluate(model=packing).named(f"pack-{name}").must_return([ArrayOf(packed)])
        unpacking = one_node("Unpack", [packed, count], loose, **attributes)
        evaluate(model=unpacking).named(f"unpack-{name}").must_return([ArrayOf(loose)])

    for bits in (3, 8):
        codes = octets & ((1 << bits) - 1)
        stream = regroup(codes, bits, 8, divide_up(len(codes) * bits, 8))
        both_ways(f"{bits}-bits", codes, stream, bits=bits)
    # Five digits of base 3 make a byte, the least significant first.
    groups = octets % 3**5
    digits = (groups[:, None] // 3 ** np.arange(5)) % 3
    both_ways("ternary", digits.ravel(), groups, radix=3, group_size=5)


@rule(stated_in="DequantizePacked", types=only("FLOAT"))
def test_a_blocks_scale_is_little_endian(evaluate: EvaluateDequantize, tensor: Tensor) -> None:
    """All multibyte fields are little-endian.

    Only Q8_0 and Q4_0 are judged. A block of either is a FLOAT16 scale, and then 32 codes.
    """
    scale = Tensor.of("FLOAT16", [], [0x3E01])
    octets = some_bytes(tensor, 32)
    low, high = octets[:16] & 0xF, octets[:16] >> 4
    formats = {
        "q8_0": (octets, octets.view(np.int8)),
        "q4_0": (octets[:16], np.concatenate([low, high]).astype(int) - 8),
    }
    for name, (stored, codes) in formats.items():
        block = to_raw(scale) + stored.tobytes()
        output = from_values(FLOAT, numbers(scale.type, scale.words) * codes)
        model = one_node(
            "DequantizePacked",
            [from_raw(UINT8, [len(block)], block)],
            output,
            format=f"gguf:{name}".encode(),
            shape=[32],
            output_dtype=FLOAT.code,
        )
        evaluate(model=model).named(name).must_return([ArrayOf(output)])
