"""What the tensors of a file show, before any of it is put into words."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from ..errors import CannotRun
from ..spec.decoding import MalformedTensor, check_indices, has_indices
from ..spec.messages import is_sparse
from ..tensor_files import text_formats
from ..tensor_files.byte_order import Order
from ..tensor_files.differences import Difference, between
from ..tensor_files.opening import TensorFile
from ..tensor_files.tensors import FileTensor
from . import graphs, ordering


@dataclass
class Examination:
    file: TensorFile
    good: TensorFile | None
    # By the name of a tensor.
    flaws: dict[str, str] = field(default_factory=dict)
    differences: dict[str, Difference] = field(default_factory=dict)  # from the good copy
    # By the name of a dense part.
    equal_to_good: set[str] = field(default_factory=set)
    readable: set[str] = field(default_factory=set)  # the well-formed ones among the others
    surveys: dict[str, ordering.Survey] = field(default_factory=dict)
    likely_swapped: set[str] = field(default_factory=set)
    partly_swapped: set[str] = field(default_factory=set)  # a swap of the whole would spoil these
    # Those that are swapped beyond doubt, each with the good tensor that shows it, if one does.
    to_repair: dict[str, FileTensor | None] = field(default_factory=dict)

    def can_swap(self, name: str) -> bool:
        """In place. In any other typed field, an entry would change its length."""
        tensor = self.file.dense_parts[name]
        if tensor.is_attribute or text_formats.format_of(self.file.path):
            return False
        return tensor.type.width > 1 and (tensor.raw is not None or tensor.type.in_host_floats)

    def is_shown_right(self, name: str) -> bool:
        found = self.surveys.get(name)
        return name in self.equal_to_good or bool(found and found.order == Order.LITTLE)

    @cached_property
    def seems_swapped_throughout(self) -> bool:
        """A typed field says nothing of that, since protobuf itself orders its bytes."""
        if self.good or self.partly_swapped:
            return False
        raw = [name for name in self.surveys if self.file.dense_parts[name].raw is not None]
        swapped = [name for name in raw if name in self.likely_swapped]
        is_mixed = any(map(self.is_shown_right, raw))
        return bool(swapped) and self.can_swap(swapped[0]) and not is_mixed


def examine(file: TensorFile, good: TensorFile | None) -> Examination:
    """A tensor that equals the good copy's needs no look at its values."""
    examination = Examination(file, good)
    for name, tensor in file.tensors.items():
        if tensor.is_segment:
            continue
        if flaw := tensor.flaw():
            examination.flaws[name] = flaw
            if is_sparse(tensor.message):
                _examine_sparse_parts(examination, name, tensor)
        elif not _equals_good_copy(examination, name, tensor):
            for part_name, part in tensor.parts(name).items():
                _survey(examination, part_name, part)
    _find_swapped_operands(examination)
    for name in [name for name in examination.to_repair if not examination.can_swap(name)]:
        del examination.to_repair[name]
    return examination


def _equals_good_copy(examination: Examination, name: str, tensor: FileTensor) -> bool:
    good = _good_tensor(examination, name, tensor)
    if good is None:
        return False
    if difference := between(good, tensor):
        examination.differences[name] = difference
        _compare_parts(examination, name, tensor, good)
    else:
        examination.equal_to_good.update(tensor.parts(name))
    return not difference


def _good_tensor(examination: Examination, name: str, tensor: FileTensor) -> FileTensor | None:
    good = examination.good.tensors.get(name) if examination.good else None
    if good is None or (good.message is tensor.message and not good.is_external):
        return good
    if flaw := "it is a segment" if good.is_segment else good.flaw():
        assert examination.good
        raise CannotRun(f"{examination.good.path} is no good copy, since of {name!r}, {flaw}.")
    return good


def _compare_parts(
    examination: Examination, name: str, tensor: FileTensor, good: FileTensor
) -> None:
    """Note those whose every wrong element is the good one, swapped."""
    good_parts = good.parts(name)
    for part_name, part in tensor.parts(name).items():
        if part_name in good_parts and not part.flaw():
            is_whole = part is tensor
            found = (
                examination.differences[name] if is_whole else between(good_parts[part_name], part)
            )
            if not found:
                examination.equal_to_good.add(part_name)
            elif found.pattern == "byte-swap":
                examination.to_repair[part_name] = good_parts[part_name]


def _examine_sparse_parts(examination: Examination, name: str, tensor: FileTensor) -> None:
    """Swapped indices make a sparse tensor malformed, and its parts can still be read."""
    good = examination.good.tensors.get(name) if examination.good else None
    if good and not good.flaw():
        _compare_parts(examination, name, tensor, good)
    for part_name, part in tensor.parts(name).items():
        if not (part.is_segment or part.flaw()):
            _survey(examination, part_name, part)
    indices = f"{name} (indices)"
    with suppress(MalformedTensor):
        if indices in examination.readable and has_indices(tensor.message):
            stored = examination.file.dense_parts[indices]
            check_indices(tensor.message, (words.byteswap() for words in stored.blocks()))
            if not FileTensor(tensor.message["values"], tensor.data).flaw():
                examination.to_repair.setdefault(indices, None)


def _survey(examination: Examination, name: str, tensor: FileTensor) -> None:
    if name in examination.equal_to_good:
        return
    examination.readable.add(name)
    if tensor.type.width < 2 or name in examination.to_repair:
        return
    found = examination.surveys[name] = ordering.survey(tensor)
    if found.order != Order.SWAPPED:
        return
    if ordering.is_likely_swapped(tensor.type, found):
        examination.likely_swapped.add(name)
        # On its way into a typed field, a swapped value may have passed for a NaN and changed.
        if tensor.raw is not None and ordering.is_swapped_beyond_doubt(tensor):
            examination.to_repair[name] = None
            return
    if ordering.has_sound_stretch(tensor):
        examination.partly_swapped.add(name)


def _find_swapped_operands(examination: Examination) -> None:
    """Integers that are huge and would be small, where a node needs small ones."""
    if huge := {name for name, found in examination.surveys.items() if found.stretch}:
        examination.likely_swapped |= huge & graphs.counting_inputs(examination.file.nodes)
