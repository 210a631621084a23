"""Writes a copy of a file in which the swapped tensors are swapped back, and no other byte is."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

from ..common.grouping import unique
from ..errors import CannotRun
from ..reports.model import Observation
from ..spec.decoding import header_of, payloads, pointer, raw_bytes
from ..tensor_files.byte_order import DECIDING_BITS, Order
from ..tensor_files.opening import TensorFile, open_file
from .examining import MALFORMED, Examination, examine

HEADING = "Repair"


def check_room(file: TensorFile, out: Path) -> None:
    if not out.parent.is_dir():
        raise CannotRun(f"Cannot write {out}: its folder does not exist.")
    if file.data and out.parent.samefile(file.path.parent):
        raise CannotRun("A repair needs its own data files, so give --repair another folder.")
    copies = [out.parent / location for location in file.data]
    if out in copies:
        raise CannotRun(f"{out.name} is the name of a data file. Choose another --repair.")
    for path in (out, *copies):
        if os.path.lexists(path):
            raise CannotRun(f"{path} exists, and would be lost. Choose another --repair.")


def repair(examination: Examination, out: Path) -> list[Observation]:
    file, (names, guessed) = examination.file, _to_swap(examination)
    # The copies take their names only once they are whole.
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        sources = {Path(location): path for location, path in file.data.paths.items()}
        sources[Path(out.name)] = file.path
        for name, source in sources.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, scratch / name)
        _swap(open_file(Path(scratch, out.name), writable=True), names)
        for name in sources:
            (out.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).rename(out.parent / name)
    afterwards = examine(open_file(out), examination.good)
    unmended = unique([*afterwards.patterns, *afterwards.under(MALFORMED)])
    undecided = [name for name in examination.in_order(Order.UNDECIDED) if name not in names]
    groups = {
        f"swapped back in {out}": [name for name in names if name not in guessed],
        "undecided, and swapped back since every tensor that could be decided was": guessed,
        "undecided, and left as they are": undecided,
        "wrong in a way that a swap does not mend": unmended,
    }
    return [
        Observation(heading=HEADING, subject=f"{len(members):,} {what}", fails=False, detail=detail)
        for what, members in groups.items()
        if (detail := ", ".join(members)) or what.startswith("swapped")
    ]


def _to_swap(examination: Examination) -> tuple[list[str], list[str]]:
    """The names of the tensors, and of those among them that only follow the rest."""
    parts = examination.file.dense_parts()
    certain = [
        part
        for name, pattern in examination.patterns.items()
        for part in (name, f"{name} (values)")
        if pattern == "byte-swap" and part in parts
    ]
    likely, guessed = examination.in_order(Order.SWAPPED), []
    # With a good copy, few tensors are weighed, and they say nothing of the file as a whole.
    if likely and not (examination.in_order(Order.LITTLE) or examination.good):
        undecided = examination.in_order(Order.UNDECIDED)
        guessed = [n for n in undecided if examination.evidence[n].bits > -DECIDING_BITS / 2]
    # A typed field has no byte order, so there a swap is a wrong value and not wrong bytes.
    has_bytes = [n for n in certain if raw_bytes(parts[n], examination.file.data) is not None]
    return has_bytes + likely + guessed, guessed


def _swap(copy: TensorFile, names: list[str]) -> None:
    parts, done = copy.dense_parts(), set()
    for name in names:
        message = parts[name]
        if "external_data" in payloads(message):  # tensors may share their bytes
            where = pointer(message)
            start = os.path.normpath(where["location"]), int(where.get("offset", 0))
            if start in done:
                continue
            done.add(start)
        raw = raw_bytes(message, copy.data)
        if not isinstance(raw, memoryview):  # the parser had to join it, and so has a copy
            raise CannotRun(
                f"{name} cannot be repaired in place: a message round it is stored in several "
                "parts. Load the file with onnx and save it, and repair that."
            )
        np.frombuffer(raw, f"u{header_of(message)[0].width}").byteswap(inplace=True)
