"""The files that a target wrote, beside those of the control."""

from __future__ import annotations

import filecmp
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays.bits import bits_from_array
from ..errors import CannotRun
from ..judge.patterns import UNEXPLAINED
from ..reports.model import Observation
from ..spec.decoding import MalformedTensor, decode
from ..spec.messages import tensor_message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import STRING, TYPES
from ..spec.values import numbers
from ..tensor_files.byte_order import Order, weigh
from ..tensor_files.differences import Difference, between
from ..tensor_files.opening import DataFiles, TensorFile, open_file
from .attempts import Attempt
from .rounding import differ_by_rounding

ROUNDED = "Tensors that differ only in the last places, as processors round differently"
VARYING = "Tensors that differ from run to run anyway"
OTHER_FILES = "Files that differ, and hold no tensors that could be compared"
_COULD_BE_ROUNDING = (UNEXPLAINED, "nan-payload", "zero-sign")
_BY_DTYPE = {type.dtype: type for type in TYPES.values() if type.in_numpy}


@dataclass
class Outputs:
    control: Attempt
    control_again: Callable[[], Attempt]  # asked for only if something differs
    observations: list[Observation] = field(default_factory=list)
    compared: set[tuple[str, str]] = field(default_factory=set)  # file and tensor

    def compare_with(self, target: Attempt) -> None:
        ours, theirs = _contents(self.control.out), _contents(target.out)
        heading = f"Output that differs on {target.target}"
        for name in sorted(ours.keys() | theirs.keys()):
            if name not in ours or name not in theirs:
                only = target.target if name in theirs else "the control"
                self._note(heading, name, f"only {only} wrote it")
                continue
            good, other = ours[name], theirs[name]
            if isinstance(good, TensorFile) and isinstance(other, TensorFile):
                self.observations += self._tensors(heading, name, good, other)
            elif isinstance(good, TensorFile) or isinstance(other, TensorFile):
                self._note(heading, name, str(other if isinstance(good, TensorFile) else good))
            elif not filecmp.cmp(self.control.out / name, target.out / name, shallow=False):
                self._note(OTHER_FILES, name, f"on {target.target}", fails=False)

    def _note(self, heading: str, subject: str, detail: str, fails: bool = True) -> None:
        observation = Observation(heading=heading, subject=subject, fails=fails, detail=detail)
        self.observations.append(observation)

    def _tensors(
        self, heading: str, path: str, good: TensorFile, other: TensorFile
    ) -> Iterator[Observation]:
        for name in good.tensors | other.tensors:
            subject = f"{path}: {name}"
            self.compared.add((path, name))
            if name not in good.tensors or name not in other.tensors:
                detail = "the control lacks it" if name in other.tensors else "it is missing"
                varies = name in good.tensors and self._varies(path, name, good)
                yield Observation(
                    heading=VARYING if varies else heading,
                    subject=subject,
                    fails=not varies,
                    detail=detail,
                )
                continue
            try:
                difference = between(name, good, other)
            except MalformedTensor as error:
                yield Observation(heading=heading, subject=subject, fails=True, detail=str(error))
                continue
            if not difference:
                continue
            if _is_rounding(difference, good, other, name):
                detail = difference.mismatch.detail
                yield Observation(heading=ROUNDED, subject=subject, fails=False, detail=detail)
            elif not self._varies(path, name, good):
                yield difference.observed(heading, subject, fails=True)
            elif _only_one_is_swapped(difference):
                detail = "it differs from run to run, and is likely in the wrong byte order"
                yield Observation(heading=heading, subject=subject, fails=True, detail=detail)
            else:
                yield Observation(heading=VARYING, subject=subject, fails=False, detail="")

    def _varies(self, path: str, name: str, good: TensorFile) -> bool:
        again = _opened(self.control_again().out / path)
        if not isinstance(again, TensorFile):
            return False
        return name not in again.tensors or between(name, good, again) is not None


def _contents(folder: Path) -> dict[str, TensorFile | CannotRun]:
    """Each file, or why it holds no tensors. A model's data files count as part of it."""
    found = {path: _opened(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    for path, file in list(found.items()):
        for location in file.data if isinstance(file, TensorFile) else ():
            found.pop(path.parent / location, None)
    return {path.relative_to(folder).as_posix(): file for path, file in found.items()}


def _opened(path: Path) -> TensorFile | CannotRun:
    try:
        return _open_array(path) if path.suffix.lower() == ".npy" else open_file(path)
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


def _is_rounding(difference: Difference, good: TensorFile, other: TensorFile, name: str) -> bool:
    type = difference.type
    if not (type.format and type.width > 1 and difference.pattern in _COULD_BE_ROUNDING):
        return False
    # The whole of both, since a large tensor is diagnosed on a part.
    tensors = [decode(file.tensors[name], file.data) for file in (good, other)]
    due, found = (numbers(type, (t if isinstance(t, Tensor) else t.values).words) for t in tensors)
    return due.shape == found.shape and differ_by_rounding(type.format, due, found)


def _only_one_is_swapped(difference: Difference) -> bool:
    if not difference.tensors or difference.type.width == 1 or difference.type is STRING:
        return False
    orders = [weigh(difference.type, to_raw(tensor)).order for tensor in difference.tensors]
    return orders == [Order.LITTLE, Order.SWAPPED]
