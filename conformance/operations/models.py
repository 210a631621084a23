"""Operations on models, and the tools that read them."""

from __future__ import annotations

from typing import Protocol

from ..arrays.array import Array
from ..spec.builder import Piece
from .call import Call
from .operation import (
    Files,
    ModelProto,
    SparseTensorProto,
    TensorProto,
    operation,
)


@operation("model.write", builds_on=("from_array",))
class WriteModel(Protocol):
    """Save a model with the array as the initializer `w`, and in one `Constant` node."""

    def __call__(self, *, array: Array) -> Call[ModelProto]: ...


@operation("model.read", builds_on=("to_array.raw", "to_array.typed"))
class ReadModel(Protocol):
    """Read the model's initializer, and then the attribute of its one node."""

    def __call__(self, *, model: ModelProto) -> Call[list[Array]]: ...


@operation("text.textproto.write")
class WriteTextproto(Protocol):
    """Save the model in protobuf's text format, as UTF-8."""

    def __call__(self, *, model: ModelProto) -> Call[bytes]: ...


@operation("text.textproto.read")
class ReadTextproto(Protocol):
    """Load a model from protobuf's text format."""

    def __call__(self, *, text: bytes) -> Call[ModelProto]: ...


@operation("text.json.write")
class WriteJson(Protocol):
    """Save the model in protobuf's JSON format, as UTF-8."""

    def __call__(self, *, model: ModelProto) -> Call[bytes]: ...


@operation("text.json.read")
class ReadJson(Protocol):
    """Load a model from protobuf's JSON format."""

    def __call__(self, *, text: bytes) -> Call[ModelProto]: ...


@operation("text.onnx.write")
class PrintModel(Protocol):
    """Print the model in ONNX's own syntax, as UTF-8."""

    def __call__(self, *, model: ModelProto) -> Call[bytes]: ...


@operation("text.onnx.read")
class ParseModel(Protocol):
    """Parse a model in ONNX's own syntax."""

    def __call__(self, *, text: bytes) -> Call[ModelProto]: ...


@operation("text.onnx.round_trip", builds_on=("text.onnx.read",))
class PrintAndParse(Protocol):
    """Print the model in ONNX's own syntax, and parse that."""

    def __call__(self, *, model: ModelProto) -> Call[ModelProto]: ...


@operation("checker", checks_stored_bytes=False)
class CheckTensor(Protocol):
    """Refuse a tensor that is not valid."""

    def __call__(self, *, message: TensorProto) -> Call[None]: ...


@operation("checker.sparse")
class CheckSparse(Protocol):
    """Refuse a sparse tensor that is not valid."""

    def __call__(self, *, message: SparseTensorProto) -> Call[None]: ...


@operation("checker.external", checks_stored_bytes=False)
class CheckFiles(Protocol):
    """Refuse a model whose external data is not valid."""

    def __call__(self, *, files: Files) -> Call[None]: ...


@operation("shape_inference")
class InferShapes(Protocol):
    """Infer the shapes of the model's outputs."""

    def __call__(self, *, model: ModelProto | Piece) -> Call[ModelProto]: ...


@operation("version_converter")
class ConvertVersion(Protocol):
    """Convert the model to this opset."""

    def __call__(self, *, model: ModelProto | Piece, opset: int) -> Call[ModelProto]: ...


@operation("version_converter.operand")
class ConvertOperand(Protocol):
    """Convert the model, and return the `repr` of each number in its last node's attributes."""

    def __call__(self, *, model: ModelProto, opset: int) -> Call[list[str]]: ...


@operation("reference.constant", builds_on=("to_array.raw", "to_array.typed"))
class EvaluateConstants(Protocol):
    """Evaluate a model whose outputs are constants."""

    def __call__(self, *, model: ModelProto) -> Call[list[Array]]: ...


@operation("reference.bitcast", builds_on=("to_array.raw", "to_array.typed"))
class EvaluateBitCast(Protocol):
    """Evaluate a `BitCast`."""

    def __call__(self, *, model: ModelProto) -> Call[list[Array]]: ...


@operation("reference.pack", builds_on=("to_array.raw", "to_array.typed"))
class EvaluatePack(Protocol):
    """Evaluate a `Pack` or an `Unpack`."""

    def __call__(self, *, model: ModelProto) -> Call[list[Array]]: ...


@operation("reference.dequantize", builds_on=("to_array.raw", "to_array.typed"))
class EvaluateDequantize(Protocol):
    """Evaluate a `DequantizePacked`."""

    def __call__(self, *, model: ModelProto) -> Call[list[Array]]: ...


@operation("reference.model", builds_on=("reference.constant",))
class EvaluateModel(Protocol):
    """Evaluate a model that has no inputs, and return its outputs by name."""

    def __call__(self, *, files: Files | Piece) -> Call[dict[str, Array]]: ...
