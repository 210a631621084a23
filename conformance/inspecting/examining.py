"""What is certain about a file, and what is only likely."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..common.grouping import group
from ..common.wording import count
from ..judge.mismatch import Excerpt
from ..judge.patterns import PREDICTIONS
from ..reports.model import Observation
from ..spec.messages import is_sparse
from ..spec.storage import from_raw
from ..spec.types import ElementType
from ..spec.values import readable
from ..spec.wire import Buffer
from ..tensor_files.byte_order import Evidence, Order, weigh
from ..tensor_files.differences import between
from ..tensor_files.opening import TensorFile

MALFORMED = "Certain: malformed tensors"
DIFFERENT = "Certain: tensors that differ from the good copy"
SWAPPED = "Likely: tensors in the wrong byte order"
UNDECIDED = "Tensors whose byte order cannot be decided"
SHOWN = 3  # elements


@dataclass
class Examination:
    file: TensorFile
    good: TensorFile | None
    observations: list[Observation] = field(default_factory=list)
    evidence: dict[str, Evidence] = field(default_factory=dict)  # for each tensor that was weighed
    patterns: dict[str, str] = field(default_factory=dict)  # of those that differ from a good copy

    def under(self, heading: str) -> list[str]:
        return [each.subject for each in self.observations if each.heading == heading]

    def in_order(self, order: Order) -> list[str]:
        return [name for name, evidence in self.evidence.items() if evidence.order == order]


def examine(file: TensorFile, good: TensorFile | None) -> Examination:
    """Only the tensors that a good copy does not settle are weighed."""
    examination = Examination(file, good, _malformed(file))
    settled = _compare(examination, good) if good else set()
    for name, type, raw in file.with_byte_order(file.tensors):
        if name not in settled:
            _weigh(examination, name, type, raw)
    if undecided := examination.in_order(Order.UNDECIDED):
        subject = f"{count(len(undecided), 'tensor')} that neither order suits much better"
        examination.observations.append(
            Observation(
                heading=UNDECIDED, subject=subject, fails=False, detail=", ".join(undecided)
            )
        )
    return examination


def _malformed(file: TensorFile) -> list[Observation]:
    return [
        Observation(heading=MALFORMED, subject=name, fails=True, detail=flaw)
        for name in file.tensors
        if (flaw := file.flaw_in(name))
    ]


def _compare(examination: Examination, good: TensorFile) -> set[str]:
    """Returns the dense parts that are equal to the good ones, or differ in a known pattern."""
    file, settled = examination.file, set[str]()
    malformed = examination.under(MALFORMED)
    # Swapped indices make a sparse tensor malformed, and its parts can still be compared.
    apart = [
        name
        for name in malformed
        if is_sparse(file.tensors[name]) and is_sparse(good.tensors.get(name, {}))
    ]
    parts = [part for name in apart for part in file.parts_of(name)]
    file, good = file.in_parts(apart), good.in_parts(apart)
    skipped = {*malformed, *filter(file.flaw_in, parts)}
    for name in file.tensors | good.tensors:
        if name in skipped:
            continue
        if name not in file.tensors or name not in good.tensors:
            detail = f"only {(file if name in file.tensors else good).path} has it"
            observation = Observation(heading=DIFFERENT, subject=name, fails=True, detail=detail)
            examination.observations.append(observation)
            continue
        difference = between(name, good, file)
        if difference:
            examination.patterns[name] = difference.pattern
            examination.observations.append(difference.observed(DIFFERENT, name, fails=True))
        if not difference or difference.pattern in PREDICTIONS:
            settled.update(file.parts_of(name))
    return settled


def _weigh(examination: Examination, name: str, type: ElementType, raw: Buffer) -> None:
    evidence = examination.evidence[name] = weigh(type, raw)
    if evidence.order != Order.SWAPPED:
        return
    size = type.width * type.lanes
    start = evidence.first // type.lanes * size
    part = bytes(raw[start : start + SHOWN * size])
    stored = from_raw(type, [len(part) // size], part)
    swapped = stored.with_words(stored.words.byteswap())
    values, first = count(evidence.values, f"sampled {type} value"), part[: type.width]
    observation = Observation(
        heading=SWAPPED,
        subject=name,
        fails=True,
        pattern="byte-swap",
        detail=f"swapped back, its {values} would take {evidence.bits:,.0f} fewer bits to describe",
        expected=Excerpt(first[::-1].hex(" "), ", ".join(readable(swapped))),
        actual=Excerpt(first.hex(" "), ", ".join(readable(stored))),
    )
    examination.observations.append(observation)


def conclusion(examination: Examination) -> str:
    """The verdict for the file, and the counts behind it."""
    counts = {
        "malformed": len(examination.under(MALFORMED)),
        "unlike the good copy": len(examination.under(DIFFERENT)),
    }
    by_order = group(examination.evidence.values(), lambda evidence: evidence.order)
    swapped, little = (len(by_order.get(order, ())) for order in (Order.SWAPPED, Order.LITTLE))
    if any(counts.values()):
        verdict = "is damaged"
    elif swapped:
        verdict = f"is likely damaged, {'in part' if little else 'throughout'}"
    elif examination.good:
        verdict = "has the tensors of the good copy"
    elif Order.UNDECIDED in by_order and not little:
        verdict = "is well formed, and its byte order cannot be decided"
    else:
        verdict = "is likely sound" if little else "is sound"
    counts |= {
        "likely swapped": swapped,
        "likely little-endian": little,
        "undecided": len(by_order.get(Order.UNDECIDED, ())),
    }
    listed = "".join(f", {number:,} {what}" for what, number in counts.items() if number)
    return f"{verdict} ({count(len(examination.file.tensors), 'tensor')}{listed})"
