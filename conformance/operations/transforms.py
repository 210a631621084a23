"""Tools that take a whole model and must keep its tensors. Files go in, and files come out."""

from __future__ import annotations

from typing import Protocol

from ..spec.builder import Piece
from .call import Call
from .operation import Files, operation

_LOADING = ("transform.load_save",)


@operation("transform")
class Transform(Protocol):
    """Your own tool: read `model.onnx` and its data files, and return those that it writes. The
    function may instead take two paths: that of the model, and that to write the new one to.
    """

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.load_save", builds_on=("external.load",))
class LoadAndSave(Protocol):
    """Load the model with its data, and save it in another folder."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.external", builds_on=_LOADING)
class SaveWithExternalData(Protocol):
    """Load the model with its data, and save it with each tensor of `threshold` bytes or more in
    the file `location`. With `same_folder`, save it over the files that it came from.
    """

    def __call__(
        self, *, files: Files | Piece, location: str, threshold: int, same_folder: bool
    ) -> Call[Files]: ...


@operation("transform.version_converter", builds_on=("version_converter",))
class ConvertWhole(Protocol):
    """Convert the model to its own opset, with its data files left as they are."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.shape_inference")
class InferWhole(Protocol):
    """Infer the model's shapes, with its data files left as they are."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.inline")
class Inline(Protocol):
    """Inline the model's functions, with its data files left as they are."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.compose", builds_on=_LOADING)
class Compose(Protocol):
    """Load the model with its data, give its names a prefix, and merge it with an empty one."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.extract", builds_on=_LOADING)
class Extract(Protocol):
    """Load the model with its data, and extract the part that gives all of its outputs."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.textproto", builds_on=("text.textproto.read",))
class ThroughTextproto(Protocol):
    """Write the model in protobuf's text format and read that, with its data files left."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.json", builds_on=("text.json.read",))
class ThroughJson(Protocol):
    """Write the model in protobuf's JSON format and read that, with its data files left."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.onnx_text", builds_on=("text.onnx.round_trip",))
class ThroughOnnxText(Protocol):
    """Print the model in ONNX's own syntax and parse that, with its data files left."""

    def __call__(self, *, files: Files | Piece) -> Call[Files]: ...


@operation("transform.runtime", builds_on=("runtime.saved.constant", "runtime.model"))
class ThroughRuntime(Protocol):
    """Load the model in a runtime, and save it elsewhere, with a data file if `external`."""

    def __call__(self, *, files: Files | Piece, external: bool) -> Call[Files]: ...
