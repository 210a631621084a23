"""Shape inference and the version converter, which decode tensors for themselves in C++."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..judge.messages import AttributeOf, Serialised
from ..judge.structure import Called, Expected, Fields, OneOf
from ..operations.models import ConvertOperand, ConvertVersion, InferShapes
from ..rules.models import HOLDERS, graph_holding, in_both_forms, keeps_both
from ..rules.operands import ONCE_ATTRIBUTES, SHAPED_BY_OPERANDS, readers
from ..rules.rule import only, rule
from ..rules.samples import SPECIALS_ONLY
from ..rules.tensors import checksum
from ..spec import wire
from ..spec.messages import forms, model_bytes, node, tensor_message, value_info
from ..spec.schema import Message
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, INT64, ElementType
from ..spec.values import from_values


def odd_number(tensor: Tensor) -> int:
    """Of 24 bits, so that it is exact in any 32-bit type."""
    return (checksum(tensor) >> 8) | 1


def models_with(
    operands: Mapping[str, Tensor],
    reader: Message,
    opset: int,
    *,
    inputs: Sequence[Message] = (),
    outputs: Sequence[Message],
) -> Iterator[tuple[str, bytes]]:
    """A name and a model for each way in which a node's constant inputs can be stored."""
    type = next(iter(operands.values())).type
    for form in forms(type):
        messages = {name: tensor_message(operand, form) for name, operand in operands.items()}
        for holder in HOLDERS:
            main = graph_holding(
                type, holder, messages, nodes=[reader], inputs=inputs, outputs=outputs
            )
            yield f"{holder}+{form}", model_bytes(main, opset)


def output_of_shape(dims: list[int]) -> Expected:
    shape = Fields(dim=[Fields(dim_value=side) for side in dims])
    output = Fields(type=Fields(tensor_type=Fields(shape=shape)))
    return Serialised("ModelProto", Fields(graph=Fields(output=[output])))


@rule(stated_in="ConstantOfShape", types=only("INT64"))
def test_a_constant_shape_is_inferred(infer: InferShapes, tensor: Tensor) -> None:
    """The input is the shape of the output."""
    dims = [(odd_number(tensor) << 16) | 1, 3]
    reader = node("ConstantOfShape", ["k"], ["y"])
    outputs = [value_info("y", FLOAT, [None, None])]
    for name, model in models_with({"k": from_values(INT64, dims)}, reader, 13, outputs=outputs):
        infer(model=model).named(name).must_return(output_of_shape(dims))


@rule(stated_in="Range", types=only("INT32", "FLOAT", "DOUBLE"))
def test_the_length_of_a_range_is_inferred(infer: InferShapes, tensor: Tensor) -> None:
    """The output has ceil((limit - start) / delta) elements."""
    type, length = tensor.type, odd_number(tensor)
    values = {"start": 0, "limit": length, "delta": 1}
    operands = {name: from_values(type, value) for name, value in values.items()}
    reader = node("Range", list(operands), ["y"])
    for name, model in models_with(operands, reader, 13, outputs=[value_info("y", type, [None])]):
        infer(model=model).named(name).must_return(output_of_shape([length]))


@rule(inferred_from="convert_version's docs", samples=SPECIALS_ONLY)
def test_conversion_keeps_every_tensor(convert: ConvertVersion, tensor: Tensor) -> None:
    """A converted model has the same tensors, even where no operator needed adapting."""
    model = wire.write("ModelProto", in_both_forms(tensor))
    convert(model=model, opset=tensor.type.opset).must_return(keeps_both(tensor))


@rule(stated_in="Split, opsets 11 and 13", samples=SPECIALS_ONLY, types=only("INT64"))
def test_the_lengths_of_a_split_are_kept(convert: ConvertOperand, tensor: Tensor) -> None:
    """What is an input from opset 13 on is an attribute before it."""
    lengths = [odd_number(tensor), 2]
    models = models_with(
        {"k": from_values(INT64, lengths)},
        node("Split", ["x", "k"], ["y", "z"]),
        opset=13,
        inputs=[value_info("x", FLOAT, [sum(lengths)])],
        outputs=[value_info("y", FLOAT, [None]), value_info("z", FLOAT, [None])],
    )
    for name, model in models:
        convert(model=model, opset=12).named(name).must_return([repr(n) for n in lengths])


@rule(stated_in="Upsample, opsets 7 and 9", samples=SPECIALS_ONLY, types=only("FLOAT"))
def test_the_scales_of_an_upsample_are_kept(convert: ConvertOperand, tensor: Tensor) -> None:
    """What is an input in opset 9 is an attribute before it."""
    scales = [1.0, 1 + (odd_number(tensor) >> 1) / 2**23]
    models = models_with(
        {"k": from_values(FLOAT, scales)},
        node("Upsample", ["x", "k"], ["y"]),
        opset=9,
        inputs=[value_info("x", FLOAT, [1, 2])],
        outputs=[value_info("y", FLOAT, [None, None])],
    )
    for name, model in models:
        convert(model=model, opset=8).named(name).must_return([repr(n) for n in scales])


@rule(stated_in="the definition of each operator", types=only("INT64", "INT32", "FLOAT"))
def test_an_operand_gives_the_right_shape(infer: InferShapes, type: ElementType) -> None:
    """A side of the output that a constant input decides is right, or is left unknown."""
    for reader in readers(SHAPED_BY_OPERANDS, type):
        shape = Fields(dim=[known_or_unknown(side) for side in reader.use.output])
        output = Called(reader.name, Fields(type=Fields(tensor_type=Fields(shape=shape))))
        expected = Serialised("ModelProto", Fields(graph=Fields(output=output)))
        infer(model=reader).named(reader.variant).must_return(expected)


def known_or_unknown(side: int) -> Expected:
    outcomes = {"is inferred": Fields(dim_value=side), "is left unknown": Fields(dim_value=None)}
    return OneOf("a side that an operand decides", outcomes)


@rule(stated_in="the definition of each operator, by opset", types=only("INT64", "FLOAT"))
def test_an_operand_becomes_the_same_attribute(convert: ConvertVersion, type: ElementType) -> None:
    """What is an input from some opset on is an attribute before it.

    A converter that has no way down to the older opset may refuse, as onnx's docs say. So it may
    for Reshape's operand in a Constant, which in opset 5 is not yet defined for integers.
    """
    for reader in readers(ONCE_ATTRIBUTES, type):
        [(name, numbers)] = reader.use.operands.items()
        operand = from_values(type, numbers)
        converted = Called(reader.name, Fields(attribute=Called(name, AttributeOf(operand))))
        older = reader.opset - 1
        call = convert(model=reader, opset=older).named(reader.variant)
        call.may_refuse(f"going down to opset {older}")
        call.must_return(Serialised("ModelProto", Fields(graph=Fields(node=converted))))
