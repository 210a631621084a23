"""Opens the files that one side wrote."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..arrays.bits import bits_from_array
from ..errors import CannotRun
from ..spec.messages import tensor_message
from ..spec.tensor import Tensor
from ..spec.types import STRING, TYPES
from ..tensor_files.opening import DataFiles, TensorFile, open_file

_BY_DTYPE = {type.dtype: type for type in TYPES.values() if type.in_numpy}

Contents = dict[str, TensorFile | CannotRun]  # by path: each file, or why it holds no tensors


def contents_of(folder: Path) -> Contents:
    """A model's data files count as part of it."""
    found = {path: _opened(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    for path, file in list(found.items()):
        for location in file.data if isinstance(file, TensorFile) else ():
            found.pop(path.parent / location, None)
    return {path.relative_to(folder).as_posix(): file for path, file in found.items()}


def _opened(path: Path) -> TensorFile | CannotRun:
    try:
        if path.suffix.lower() == ".npy":
            return _open_array(path)
        return open_file(path, with_attributes=True)
    except CannotRun as error:
        return error


def _open_array(path: Path) -> TensorFile:
    """By its values, since the file says which byte order it has."""
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError, OSError) as error:
        raise CannotRun(f"{path.name} cannot be read: {error}") from None
    type = STRING if array.dtype.kind in "US" else _BY_DTYPE.get(array.dtype.name)
    if type is None:
        raise CannotRun(f"{path.name} has the dtype {array.dtype}, which names no ONNX type")
    bits = bits_from_array(type, array)
    tensor = Tensor(type, array.shape, bits if isinstance(bits, bytes) else tuple(bits))
    return TensorFile(path, {"the array": tensor_message(tensor)}, DataFiles())
