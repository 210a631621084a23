"""Repairs a copy of a file, inspects that, and says whether anything is left."""

from __future__ import annotations

from pathlib import Path

from ..reports.studies import Reason, Results
from ..tensor_files.byte_order import Order
from ..tensor_files.opening import open_file
from . import steps
from .choosing import choose
from .examining import Examination, examine
from .results import results_of
from .swapping import write_copy


def repair(examination: Examination, patterns: list[str], out: Path) -> tuple[Results, str]:
    """The results for the copy, and a conclusion."""
    swaps = choose(examination, patterns)
    write_copy(examination.file, swaps, out)
    afterwards = examine(open_file(out), examination.good)
    results = results_of(afterwards)
    left = []
    if swaps or examination.likely_swapped:
        left = [name for name in _in_doubt(afterwards, bool(patterns)) if name not in swaps]
    wrong = sorted({each.subject for each in results.observations if each.fails} - set(left))
    lists = {"swapped back": [*swaps], "left in doubt": left, "still wrong": wrong}
    detail = "\n".join(f"{what}: {', '.join(names)}" for what, names in lists.items() if names)
    counts = ", ".join(f"{len(names):,} {what}" for what, names in lists.items() if names)
    if not (left or wrong):
        results.observations.insert(0, Reason.REPAIRED.of(str(out), detail or "nothing changed"))
        return results, f"is repaired in {out}: {counts}" if swaps else f"is copied to {out}"
    if left and examination.seems_swapped_throughout:
        next_step = steps.swap_all(examination.file.path)
    elif left:
        options = [f"--swap={name}" for name in left]
        next_step = steps.repair("if you know that those in doubt are swapped too:", out, *options)
    else:
        next_step = steps.replace(examination.file.path)
    results.observations.append(Reason.REPAIR_INCOMPLETE.of(str(out), detail, **next_step))
    return results, f"has an incomplete repair in {out}: {counts}"


def _in_doubt(examination: Examination, user_has_said: bool) -> list[str]:
    """In a file that had swapped tensors, those that may be too and that --swap would take."""
    names = []
    for name, found in examination.surveys.items():
        if not examination.can_swap(name) or name in examination.partly_swapped:
            continue
        is_raw = examination.file.dense_parts[name].raw is not None
        is_open = found.order == Order.UNDECIDED and is_raw and not user_has_said
        if (is_open and name not in examination.differences) or found.order == Order.SWAPPED:
            names.append(name)
    return names
