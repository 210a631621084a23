"""The files that a target wrote, beside those of the control."""

from __future__ import annotations

import filecmp
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..judge.patterns import PREDICTIONS
from ..reports.model import Observation
from ..spec.decoding import decode
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import STRING
from ..spec.values import numbers
from ..tensor_files.byte_order import Order, weigh
from ..tensor_files.differences import Difference, between
from ..tensor_files.opening import TensorFile
from .attempts import Attempt
from .contents import Contents, contents_of
from .rounding import differ_by_rounding

ROUNDED = "Tensors that differ only in the last places, as processors round differently"
VARYING = "Tensors that differ from run to run anyway"
RENAMED = "Output whose name differs from run to run anyway"
LOOKS_SWAPPED = "it differs from run to run, and is likely in the wrong byte order"
MALFORMED = "Tensors that are malformed everywhere"
OTHER_FILES = "Files that differ, and hold no tensors that could be compared"
# No rounding gives these in more than a few values. It may well give short decimals.
_NOT_ROUNDING = PREDICTIONS.keys() - {"digits-lost"}


@dataclass
class Outputs:
    control: Attempt
    control_again: Callable[[], Attempt]  # asked for only if something differs
    observations: list[Observation] = field(default_factory=list)
    compared: set[tuple[str, str]] = field(default_factory=set)  # file and tensor

    def compare_with(self, target: Attempt) -> None:
        heading = f"Output that differs on {target.target}"
        ours, theirs = self._ours, contents_of(target.out)
        for path in sorted(ours.keys() | theirs.keys()):
            good, other = ours.get(path), theirs.get(path)
            if good is None or other is None:
                if not _comes_and_goes(path, ours, self._ours_again):
                    only = "the control" if other is None else target.target
                    self._note(heading, path, f"only {only} wrote it")
                elif isinstance(other, TensorFile) and _looks_swapped(other, other.tensors):
                    self._note(heading, path, LOOKS_SWAPPED)
                else:
                    self._note(RENAMED, path, fails=False)
            elif isinstance(good, TensorFile) and isinstance(other, TensorFile):
                for name in good.tensors | other.tensors:
                    self._compare_tensor(heading, path, name, good, other)
            elif isinstance(good, TensorFile) or isinstance(other, TensorFile):
                self._note(heading, path, str(other if isinstance(good, TensorFile) else good))
            elif not filecmp.cmp(self.control.out / path, target.out / path, shallow=False):
                self._note(OTHER_FILES, path, f"on {target.target}", fails=False)

    @cached_property
    def _ours(self) -> Contents:
        return contents_of(self.control.out)

    @cached_property
    def _ours_again(self) -> Contents:
        return contents_of(self.control_again().out)

    def _note(self, heading: str, subject: str, detail: str = "", fails: bool = True) -> None:
        observation = Observation(heading=heading, subject=subject, fails=fails, detail=detail)
        self.observations.append(observation)

    def _compare_tensor(
        self, heading: str, path: str, name: str, good: TensorFile, other: TensorFile
    ) -> None:
        subject = f"{path}: {name}"
        if name not in good.tensors or name not in other.tensors:
            if not _comes_and_goes(name, good.tensors, self._again(path, good).tensors):
                detail = "the control lacks it" if name in other.tensors else "it is missing"
                self._note(heading, subject, detail)
            elif name in other.tensors and _looks_swapped(other, [name]):
                self._note(heading, subject, LOOKS_SWAPPED)
            else:
                self._note(RENAMED, subject, fails=False)
            return
        our_flaw, their_flaw = good.flaw_in(name), other.flaw_in(name)
        if our_flaw and their_flaw:
            self._note(MALFORMED, subject, our_flaw, fails=False)
            return
        self.compared.add((path, name))
        if our_flaw or their_flaw:
            where = "the control" if our_flaw else "the target"
            self._note(heading, subject, f"on {where}, {our_flaw or their_flaw}")
            return
        difference = between(name, good, other)
        if not difference:
            return
        if _is_rounding(difference, good, other, name):
            self._note(ROUNDED, subject, difference.mismatch.detail, fails=False)
        elif not _varies(name, good, self._again(path, good)):
            self.observations.append(difference.observed(heading, subject, fails=True))
        elif _only_one_is_swapped(difference):
            self._note(heading, subject, LOOKS_SWAPPED)
        else:
            self._note(VARYING, subject, fails=False)

    def _again(self, path: str, good: TensorFile) -> TensorFile:
        """The file from the control's second run. If that has none, nothing is shown to vary."""
        again = self._ours_again.get(path)
        return again if isinstance(again, TensorFile) else good


def _comes_and_goes(name: str, first: Collection[str], second: Collection[str]) -> bool:
    """Whether two runs of the control explain a name that only one side has."""
    if name in first:
        return name not in second
    return any(other not in first for other in second)


def _varies(name: str, good: TensorFile, again: TensorFile) -> bool:
    if name not in again.tensors or again.flaw_in(name):
        return True
    return between(name, good, again) is not None


def _looks_swapped(file: TensorFile, names: Iterable[str]) -> bool:
    """Whether any of these tensors does, where the control has none to compare it with."""
    weighed = (weigh(type, raw) for _, type, raw in file.with_byte_order(names))
    return any(evidence.order == Order.SWAPPED for evidence in weighed)


def _is_rounding(difference: Difference, good: TensorFile, other: TensorFile, name: str) -> bool:
    type = difference.type
    if not type.format or type.width == 1 or not difference.tensors:
        return False
    if difference.pattern in _NOT_ROUNDING and difference.mismatch.conclusive:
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
