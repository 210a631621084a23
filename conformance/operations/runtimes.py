"""Operations of a runtime."""

from __future__ import annotations

from typing import Protocol

from ..arrays.array import Array
from ..spec.builder import Piece
from .call import Call
from .operation import (
    Files,
    ModelProto,
    operation,
)


@operation("runtime.initializer")
class RunInitializers(Protocol):
    """Run a model that has no inputs, with graph optimisation on or off. It has initializers."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.constant", builds_on=("runtime.initializer",))
class RunConstants(Protocol):
    """Run a model that has `Constant` nodes."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.external.initializer")
class RunExternalInitializers(Protocol):
    """Run a model that has external initializers."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.external.constant", builds_on=("runtime.external.initializer",))
class RunExternalConstants(Protocol):
    """Run a model that has external `Constant` nodes."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.sparse.initializer")
class RunSparseInitializers(Protocol):
    """Run a model that transposes sparse initializers."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.sparse.constant", builds_on=("runtime.sparse.initializer",))
class RunSparseConstants(Protocol):
    """Run a model that transposes sparse `Constant` nodes."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.sparse.indices")
class RunSparseIndices(Protocol):
    """Run a model with a sparse `Constant` whose indices have the type under test."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.shape")
class RunShapes(Protocol):
    """Run a model in which constants give the shapes of the outputs."""

    def __call__(self, *, files: Files, optimise: bool) -> Call[list[Array]]: ...


@operation("runtime.model", builds_on=("runtime.external.initializer", "runtime.sparse.constant"))
class RunModel(Protocol):
    """Run a model that has tensors in many places, and return its outputs by name."""

    def __call__(self, *, files: Files | Piece, optimise: bool) -> Call[dict[str, Array]]: ...


@operation("runtime.rewritten")
class RunRewritten(Protocol):
    """Run a model that invites folding and fusing, and return its outputs by name."""

    def __call__(
        self, *, files: Files | Piece, inputs: dict[str, Array], optimise: bool
    ) -> Call[dict[str, Array]]: ...


@operation("runtime.memory.arrays")
class RunWithArrays(Protocol):
    """Run a model whose external initializer `w` has no file, and is given as this array."""

    def __call__(self, *, model: ModelProto, array: Array) -> Call[list[Array]]: ...


@operation("runtime.memory.files", builds_on=("runtime.external.initializer",))
class RunWithFilesInMemory(Protocol):
    """Run a model whose data files are given as bytes, and are not on disk."""

    def __call__(self, *, files: Files) -> Call[list[Array]]: ...


@operation("runtime.ort_format")
class RunAsOrtFile(Protocol):
    """Convert the model to the `.ort` format, and run that. Return the `file` and the `outputs`."""

    def __call__(self, *, model: ModelProto) -> Call[dict[str, object]]: ...


@operation("runtime.saved.constant")
class SaveConstants(Protocol):
    """Load a model and save it as the runtime does, with external data if `external`."""

    def __call__(self, *, files: Files, optimise: bool, external: bool) -> Call[Files]: ...


@operation("runtime.saved.folded")
class SaveFolded(Protocol):
    """Save a model in which the optimiser may fold a node into a new tensor."""

    def __call__(self, *, files: Files, optimise: bool, external: bool) -> Call[Files]: ...


@operation("runtime.saved.sparse")
class SaveSparse(Protocol):
    """Save a model that has a sparse initializer."""

    def __call__(self, *, files: Files, optimise: bool, external: bool) -> Call[Files]: ...


@operation("runtime.saved.fused")
class SaveFused(Protocol):
    """Save a model in which the optimiser may fuse several nodes into one."""

    def __call__(self, *, files: Files, optimise: bool, external: bool) -> Call[Files]: ...


@operation("runtime.saved.rewritten", builds_on=("runtime.rewritten",))
class SaveRewritten(Protocol):
    """Optimise such a model in ways that suit any processor, and save it."""

    def __call__(self, *, files: Files | Piece, external: bool) -> Call[Files]: ...
