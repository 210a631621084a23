"""The result for each tensor of an examined file, for its graph, and for its data files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ..common.grouping import group
from ..common.wording import count, some
from ..judge.mismatch import Excerpt
from ..reports.studies import Observation, Reason, Results
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.values import readable
from ..tensor_files.byte_order import Order
from ..tensor_files.opening import TensorFile
from . import extremes, graphs, steps, zeros
from .examining import Examination

SHOWN = 3  # values of a swapped tensor


def results_of(examination: Examination) -> Results:
    file, good, results = examination.file, examination.good, Results()
    wording = _Wording(examination)
    for name in file.tensors:
        results.add(name, None if name in examination.equal_to_good else wording.of_tensor(name))
    for name in good.tensors if good else ():
        if name not in file.tensors:
            results.add(name, wording.unlike(name, "only the good copy has it"))
    if undefined := list(_undefined_values(file)):
        results.observations += undefined
    else:
        results.same.append("the graph" if file.kind == "ModelProto" else "the message")
    for location in file.wrong_checksums():
        detail = "its SHA1 digest is not the one that the model states"
        results.add(
            location, Reason.WRONG_CHECKSUM.of(location, detail, **steps.replace(file.path))
        )
    return results


def _undefined_values(file: TensorFile) -> Iterator[Observation]:
    uses = graphs.undefined_values(file.message) if file.kind == "ModelProto" else ()
    for name, members in group(uses, lambda use: use.name).items():
        detail = (
            f"it is nowhere in the model, and is read by {some([m.user for m in members], 'node')}"
        )
        yield Reason.UNDEFINED_VALUE.of(name, detail, **steps.replace(file.path))


class _Wording:
    def __init__(self, examination: Examination) -> None:
        self._examination = examination
        self._path = examination.file.path

    def of_tensor(self, name: str) -> Observation | None:
        examination, tensor = self._examination, self._examination.file.tensors[name]
        parts = [part for part in tensor.parts(name) if part in examination.readable]
        if tensor.is_segment:
            return Reason.SEGMENT.of(name)
        if name in examination.flaws:
            return Reason.MALFORMED.of(name, examination.flaws[name], **self._step(parts))
        if difference := examination.differences.get(name):
            return difference.observed(Reason.UNLIKE_GOOD_COPY, name, **self._step(parts))
        if examination.good and name not in examination.good.tensors:
            return self.unlike(name, "the good copy lacks it")
        checks = self._of_zeros, self._of_values
        found = [each for part in parts for check in checks if (each := check(part))]
        return max(found, key=lambda each: each.fails, default=None)

    def unlike(self, name: str, detail: str) -> Observation:
        return Reason.UNLIKE_GOOD_COPY.of(name, detail, **self._step([name]))

    def _of_values(self, name: str) -> Observation | None:
        found = self._examination.surveys.get(name)
        if name in self._examination.likely_swapped:
            return self._swapped(name)
        if (not found or found.has_unusual) and (extreme := self._of_extremes(name)):
            return extreme
        if found and found.order == Order.SWAPPED:
            detail = "it reads more simply swapped, as some sound tables, masks and scales do"
            return Reason.LEANS_SWAPPED.of(name, detail, **self._step([name], is_suspect=True))
        return Reason.UNDECIDED.of(name) if found and found.order == Order.UNDECIDED else None

    def _of_zeros(self, name: str) -> Observation | None:
        ending = self._endings.get(name)
        if not ending:
            return None
        next_step = steps.replace(self._path)
        if ending.reason == Reason.ENDS_IN_ZEROS:
            next_step = steps.against_good_copy("a sound weight may be zeros too", self._path)
        return ending.reason.of(name, ending.detail, **next_step)

    def _of_extremes(self, name: str) -> Observation | None:
        file = self._examination.file
        tensor = file.dense_parts[name]
        found = extremes.extremes_of(tensor) if tensor.type.format else None
        if not found:
            return None
        is_weight = file.kind == "ModelProto" and not tensor.is_attribute
        reason = extremes.reason_for(found, tensor.lanes, is_weight, self._expects_nans)
        if reason == Reason.EXTREME:
            next_step = steps.against_good_copy("values cannot tell", self._path)
            return reason.of(name, str(found), **next_step)
        return reason and reason.of(name, str(found), **steps.replace(self._path))

    def _swapped(self, name: str) -> Observation:
        tensor, found = self._examination.file.dense_parts[name], self._examination.surveys[name]
        assert found.stretch
        assert found.sample is not None
        type = tensor.type
        first, last = (lane // type.lanes for lane in (found.stretch[0], found.stretch[-1]))
        extent = f"its {count(tensor.lanes // type.lanes, 'value')}"
        if name in self._examination.partly_swapped:
            extent = f"of {extent}, those from about {first:,} to {last:,}"
        # The parts of a complex number are shown as the floats that they are.
        shown, words = replace(type, lanes=1), found.sample[:SHOWN]
        stored, swapped = (Tensor.from_words(shown, [len(w)], w) for w in (words, words.byteswap()))
        above, below = (
            Excerpt(to_raw(each)[: type.width].hex(" "), ", ".join(readable(each)))
            for each in (swapped, stored)
        )
        return Reason.SWAPPED.of(
            name,
            f"{extent} make sense only with their bytes reversed",
            pattern="byte-swap",
            expected=above,
            actual=below,
            **self._step([name]),
        )

    def _step(self, parts: list[str], is_suspect: bool = False) -> steps.Step:
        """What would put these parts of one tensor right."""
        examination, path = self._examination, self._path
        against = ["--against", str(examination.good.path)] if examination.good else []
        swapped = [name for name in parts if is_suspect or name in examination.likely_swapped]
        if swapped and examination.seems_swapped_throughout:
            return steps.swap_all(path)
        if any(name in examination.to_repair for name in parts):
            return steps.repair("swap it back in a copy:", path, *against)
        if any(name in examination.partly_swapped for name in swapped) and not against:
            return steps.against_good_copy("a repair must know just where that ends", path)
        swapped = [
            n for n in swapped if examination.can_swap(n) and n not in examination.partly_swapped
        ]
        if swapped:
            options = [f"--swap={name}" for name in swapped]
            return steps.repair("if you know that it is swapped, say so:", path, *against, *options)
        return steps.replace(path)

    @cached_property
    def _endings(self) -> dict[str, zeros.Ending]:
        external, readable = self._examination.file.external, self._examination.readable
        return zeros.endings({name: each for name, each in external.items() if name in readable})

    @cached_property
    def _expects_nans(self) -> bool:
        return graphs.looks_for_nans(self._examination.file.nodes)
