"""Operators with a constant input that shape inference or the version converter reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..spec.builder import Draft, Piece
from ..spec.messages import (
    Attribute,
    Form,
    constant_node,
    forms,
    node,
    tensor_message,
    value_info,
)
from ..spec.types import FLOAT, ElementType
from ..spec.values import from_values
from .models import HOLDERS, Holder


@dataclass(frozen=True, eq=False)
class Use:
    """One node. Each of its `inputs` is a key of `operands` or of `tensors`, or "" if left out."""

    op_type: str
    opset: int
    inputs: Sequence[str]
    operands: Mapping[str, float | Sequence[float]]
    output: Sequence[int]  # the shape of the first
    tensors: Mapping[str, Sequence[int]] = field(default_factory=dict)  # their shapes
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    operand_types: tuple[str, ...] = ("INT64",)
    more_outputs: int = 0
    label: str = ""  # where an operator has several uses


def _on(
    x: Sequence[int], op_type: str, opset: int, output: Sequence[int], **operands: Sequence[int]
) -> Use:
    """The usual form: a tensor of the shape `x`, and then the operands."""
    return Use(op_type, opset, ["x", *operands], operands, output, tensors={"x": x})


_EITHER = ("INT64", "INT32")
_REDUCTIONS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "SumSquare")

# Each operand has the name of the attribute that it was in the opset before.
# fmt: off
ONCE_ATTRIBUTES = [
    _on([2, 258], "Reshape", 5, output=[258, 2], shape=[258, 2]),
    Use("Upsample", 9, ["x", "scales"], {"scales": [1, 2.5]}, output=[3, 10],
        tensors={"x": [3, 4]}, operand_types=("FLOAT",)),
    _on([2, 1, 3], "Squeeze", 13, output=[2, 3], axes=[1]),
    _on([2, 3], "Unsqueeze", 13, output=[2, 1, 3], axes=[1]),
    _on([2, 3, 4], "ReduceSum", 13, output=[2, 1, 4], axes=[1]),
    Use("Split", 13, ["x", "split"], {"split": [258, 2]}, output=[258],
        tensors={"x": [260]}, more_outputs=1),
    *(_on([2, 3, 4], f"Reduce{kind}", 18, output=[2, 1, 4], axes=[1]) for kind in _REDUCTIONS),
    Use("DFT", 20, ["x", "", "axis"], {"axis": 1}, output=[1, 4, 8, 2], tensors={"x": [1, 6, 8, 1]},
        attributes={"onesided": 1}),
]
SHAPED_BY_OPERANDS = [
    *(use for use in ONCE_ATTRIBUTES if use.op_type != "Reshape"),
    _on([2, 258], "Reshape", 13, output=[258, 2], shape=[258, 2]),
    _on([1, 1], "Expand", 13, output=[258, 3], shape=[258, 3]),
    _on([2, 3], "Tile", 13, output=[516, 6], repeats=[258, 2]),
    _on([2, 3], "Pad", 13, output=[263, 9], pads=[258, 2, 3, 4]),
    _on([1, 2, 3], "AffineGrid", 20, output=[1, 258, 4, 2], size=[1, 3, 258, 4]),
    _on([1, 2, 257], "Col2Im", 18, output=[1, 1, 1, 258], image_shape=[1, 258], block_shape=[1, 2]),
    Use("TopK", 13, ["x", "k"], {"k": [258]}, output=[258], tensors={"x": [300]}, more_outputs=1),
    Use("Slice", 13, ["x", "starts", "ends", "axes", "steps"],
        {"starts": [3], "ends": [519], "axes": [1], "steps": [2]}, output=[2, 258],
        tensors={"x": [2, 600]}, operand_types=_EITHER),
    Use("CenterCropPad", 18, ["x", "shape"], {"shape": [258, 2]}, output=[258, 2],
        tensors={"x": [4, 4]}, operand_types=_EITHER),
    Use("Resize", 13, ["x", "", "scales"], {"scales": [1, 2.5]}, output=[3, 10],
        tensors={"x": [3, 4]}, operand_types=("FLOAT",)),
    Use("Resize", 13, ["x", "", "", "sizes"], {"sizes": [3, 258]}, output=[3, 258],
        tensors={"x": [3, 4]}),
    Use("OneHot", 13, ["x", "depth", "values"], {"depth": 258}, output=[3, 258],
        tensors={"x": [3], "values": [2]}, operand_types=(*_EITHER, "FLOAT")),
    Use("DFT", 17, ["x", "dft_length"], {"dft_length": 258}, output=[1, 258, 2],
        tensors={"x": [1, 8, 1]}, operand_types=_EITHER, label="length"),
    Use("STFT", 17, ["x", "frame_step", "", "frame_length"], {"frame_step": 2, "frame_length": 258},
        output=[1, 22, 258, 2], tensors={"x": [1, 300, 1]}, attributes={"onesided": 0},
        operand_types=_EITHER),
    Use("MelWeightMatrix", 17, ["num_mel_bins", "dft_length", "sample_rate", "low", "high"],
        {"num_mel_bins": 258, "dft_length": 16, "sample_rate": 8000}, output=[9, 258],
        tensors={"low": [], "high": []}, operand_types=_EITHER),
    *(Use(f"{kind}Window", 17, ["size"], {"size": 258}, output=[258], operand_types=_EITHER)
      for kind in ("Blackman", "Hamming", "Hann")),
]
# fmt: on


@dataclass(frozen=True)
class Reader(Piece):
    """A use, with its operands of one type and stored in one way."""

    use: Use
    type: ElementType
    holder: Holder
    form: Form

    @property
    def variant(self) -> str:
        parts = (self.use.op_type, self.use.label, self.holder, self.form)
        return "+".join(part for part in parts if part)

    @property
    def name(self) -> str:
        return self.variant.replace("+", "_")

    @property
    def opset(self) -> int:
        return self.use.opset

    @property
    def family(self) -> int:
        return self.opset  # since an operator differs from one to the next

    def add_to(self, draft: Draft) -> None:
        use = self.use
        names = {each: f"{self.name}_{each}" if each else "" for each in use.inputs}
        for each, shape in use.tensors.items():
            draft.inputs.append(value_info(names[each], FLOAT, shape))
        for each, numbers in use.operands.items():
            message = tensor_message(from_values(self.type, numbers), self.form, names[each])
            if self.holder == "constant":
                draft.nodes.append(constant_node(self.type, names[each], message))
            else:
                draft.initializers.append(message)
        outputs = [self.name, *(f"{self.name}_{n}" for n in range(use.more_outputs))]
        inputs = [names[each] for each in use.inputs]
        draft.nodes.append(node(use.op_type, inputs, outputs, **use.attributes))
        draft.outputs.append(value_info(self.name, FLOAT, [None] * len(use.output)))


def readers(uses: Sequence[Use], type: ElementType) -> Iterator[Reader]:
    for use in uses:
        if type.name in use.operand_types:
            for form in forms(type):
                for holder in HOLDERS:
                    yield Reader(use, type, holder, form)
