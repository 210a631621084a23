"""Operations on external data."""

from __future__ import annotations

from typing import Protocol

from ..arrays.array import Array
from .call import Call
from .operation import (
    Files,
    ModelProto,
    TensorProto,
    operation,
)


@operation("external.save")
class SaveExternal(Protocol):
    """Load the model and save it with every tensor external, `times` times over."""

    def __call__(self, *, model: ModelProto, one_file: bool, times: int) -> Call[Files]: ...


@operation("external.offsets", builds_on=("external.save",))
class SaveAtOffsets(Protocol):
    """Save the model with its initializers in one file, each at the offset that is given for it."""

    def __call__(self, *, model: ModelProto, offsets: list[int]) -> Call[Files]: ...


@operation("external.large", builds_on=("external.lazy",))
class ReadLarge(Protocol):
    """Make the file `large.bin` of `size` bytes, empty but for each of `chunks` at its offset. Read
    the model's one initializer from it, and return its elements at `indices`, as the model does.
    """

    def __call__(
        self,
        *,
        model: ModelProto,
        size: int,
        chunks: list[tuple[int, bytes]],
        indices: list[int],
    ) -> Call[Array]: ...


@operation("external.load")
class LoadExternal(Protocol):
    """Load the model with every tensor inside it."""

    def __call__(self, *, files: Files) -> Call[ModelProto]: ...


@operation("external.lazy", builds_on=("to_array.raw", "to_array.typed"))
class ReadExternal(Protocol):
    """Read an external tensor twice. Return the arrays `first` and `second`, and the `message`
    as it is afterwards.
    """

    def __call__(self, *, message: TensorProto, files: Files) -> Call[dict[str, object]]: ...


@operation("model_container.save")
class SaveArrays(Protocol):
    """Save a model that has the arrays as external initializers."""

    def __call__(self, *, arrays: list[Array], data_type: int, one_file: bool) -> Call[Files]: ...


@operation("model_container.load")
class LoadArrays(Protocol):
    """Read the external initializers."""

    def __call__(self, *, files: Files) -> Call[list[Array]]: ...
