"""Finds the files that the user means, inspects each, and puts the results into a study."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..common import progress
from ..common.wording import count, some
from ..errors import CannotRun
from ..reports.studies import Reason, Results
from ..tensor_files import text_formats
from ..tensor_files.opening import NotOnnx, TensorFile, open_file
from ..tensor_files.parsing import SharingReader
from .examining import Examination, examine
from .results import results_of

# In a folder, only these are surely ONNX's. Other programs have files in protobuf's formats too.
_OWN_SUFFIXES = (".onnx", ".onnxjson", ".onnxtxt", ".onnxtext")
_LIKELY = (Reason.SWAPPED, Reason.IMPLAUSIBLE, Reason.CUT_OFF)


@dataclass
class Inspection:
    results: Results = field(default_factory=Results)
    errors: list[str] = field(default_factory=list)
    opened: dict[Path, str] = field(default_factory=dict)  # with the prefix of each one's results
    conclusion: str = ""

    def files(self) -> Iterator[tuple[str, TensorFile]]:
        """One at a time, since each takes a file descriptor."""
        return ((prefix, open_file(path)) for path, prefix in self.opened.items())


def examine_one(path: Path, against: Path | None) -> Examination:
    reader = SharingReader()
    file = open_file(path, reader)
    return examine(file, open_file(against, reader) if against else None)


def inspect_one(examination: Examination) -> Inspection:
    results = results_of(examination)
    tensors = count(len(examination.file.tensors), "tensor")
    good = f"has the {tensors} of the good copy" if examination.good else ""
    conclusion = _damage(results) or good or f"shows no damage in {tensors}"
    return Inspection(results, opened={examination.file.path: ""}, conclusion=conclusion)


def inspect_all(given: list[Path]) -> Inspection:
    """A file that cannot be opened does not stop the others."""
    inspection, damaged = Inspection(), 0
    paths = list(dict.fromkeys(path for each in given for path in _files_in(each)))
    with progress.showing("inspecting", lambda: f"{len(inspection.opened):,} of {len(paths):,}"):
        for path in paths:
            try:
                results = results_of(examine_one(path, None))
            except (CannotRun, OSError) as error:
                is_meant = path in given or path.suffix.lower() in _OWN_SUFFIXES
                if is_meant or not isinstance(error, NotOnnx):
                    inspection.errors.append(str(error))
                else:
                    inspection.results.add(str(path), Reason.UNREADABLE.of(str(path), str(error)))
                continue
            inspection.opened[path] = f"{path}: "
            inspection.results.extend(results, f"{path}: ")
            damaged += bool(_damage(results))
    if not (inspection.opened or inspection.errors):
        inspection.errors.append("None of these files is an ONNX model or tensor.")
    files = count(len(inspection.opened), "file")
    inspection.conclusion = f"shows damage in {damaged or 'none'} of {files}"
    return inspection


def _damage(results: Results) -> str:
    wrong = [each.subject for each in results.observations if each.fails]
    if not wrong:
        return ""
    how_sure = "likely " if len(wrong) == len(results.with_reason(*_LIKELY)) else ""
    return f"is {how_sure}damaged, in {some(wrong, 'place', 3)}"


def _files_in(given: Path) -> list[Path]:
    if not given.is_dir():
        return [given]

    def refuse(error: OSError) -> None:
        raise error

    found = (
        Path(root, name) for root, _, names in os.walk(given, onerror=refuse) for name in names
    )
    if paths := sorted(filter(_may_be_onnx, found)):
        return paths
    raise CannotRun(f"The folder {given} has no ONNX model or tensor file.")


def _may_be_onnx(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".json" and path.is_file():  # most are a model's configuration
        with path.open("rb") as file:
            return bool(re.search(rb'"(ir_version|irVersion)"', file.read(256)))
    return suffix in (".onnx", ".pb") or bool(text_formats.format_of(path))
