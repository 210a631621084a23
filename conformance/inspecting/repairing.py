"""Repairs a copy of a file, inspects that, and says whether anything is left."""

from __future__ import annotations

from pathlib import Path

from ..common.wording import count, some
from ..reports.studies import Reason, Results
from ..tensor_files.byte_order import DECIDING_BITS, Order
from ..tensor_files.opening import open_file
from . import steps
from .choosing import choose
from .examining import Examination, examine
from .results import results_of
from .swapping import write_copy

MOST_NAMED = 20  # tensors of a list


def repair(examination: Examination, patterns: list[str], out: Path) -> tuple[Results, str]:
    """The results for the copy, and a conclusion."""
    swaps = choose(examination, patterns)
    write_copy(examination.file, swaps, out)
    afterwards = examine(open_file(out), examination.good)
    results = results_of(afterwards)
    wrong = [each.subject for each in results.observations if each.fails]
    left = []
    if swaps or examination.likely_swapped:
        left = [name for name in _in_doubt(afterwards, bool(patterns)) if name not in swaps]
    done = f"{count(len(swaps), 'tensor')} swapped back"
    lines = [f"{done}: {some([*swaps], 'tensor', MOST_NAMED)}" if swaps else "nothing was changed"]
    if not (wrong or left):
        results.observations.insert(0, Reason.REPAIRED.of(str(out), lines[0]))
        return results, f"is repaired in {out}, with {done}" if swaps else f"is copied to {out}"
    next_step, remaining = steps.replace(examination.file.path), []
    if left:
        lines.append(f"left, as they are not beyond doubt: {some(left, 'tensor', MOST_NAMED)}")
        remaining.append(f"{len(left):,} left in doubt")
        options = [f"--swap={name}" for name in left]
        next_step = steps.repair("if you know that those are swapped too:", out, *options)
    if wrong := sorted(set(wrong) - set(left)):
        lines.append(f"still wrong: {some(wrong, 'tensor', MOST_NAMED)}")
        remaining.append(f"{len(wrong):,} still wrong")
    results.observations.append(
        Reason.REPAIR_INCOMPLETE.of(str(out), "\n".join(lines), **next_step)
    )
    return results, f"has an incomplete repair in {out}: {', '.join([done, *remaining])}"


def _in_doubt(examination: Examination, user_has_said: bool) -> list[str]:
    """In a file that had swapped tensors, those that may be too and that --swap would take."""
    names = []
    for name, found in examination.surveys.items():
        if not examination.can_swap(name) or name in examination.partly_swapped:
            continue
        is_open = found.order == Order.UNDECIDED and found.bits > -DECIDING_BITS / 2
        is_raw = examination.file.dense_parts[name].raw is not None
        if found.order == Order.SWAPPED or (is_open and is_raw and not user_has_said):
            names.append(name)
    return names
