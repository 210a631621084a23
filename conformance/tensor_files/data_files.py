"""The files in which a model has its external data."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import CannotRun
from .mapping import mapped, require_content


class DataFiles(Mapping[str, memoryview]):
    """By location. Only the last that was asked for stays mapped: a model may have thousands."""

    def __init__(self, writable: bool = False) -> None:
        self.paths: dict[str, Path] = {}
        self._writable = writable
        self._last: dict[str, memoryview] = {}

    def __getitem__(self, location: str) -> memoryview:
        if location not in self._last:
            content = mapped(self.paths[location], self._writable)
            require_content(self.paths[location], content)
            self._last = {location: content}
        return self._last[location]

    def __contains__(self, location: object) -> bool:
        return location in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def checksum_of(path: Path) -> str:
    """onnx.proto, external_data: the SHA1 digest of the whole file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()


def data_path(model: Path, location: str, tensor: str) -> Path:
    folder = model.parent.resolve()
    has_it = f"{model}: the tensor {tensor!r} has its data in {location!r}"
    if location.startswith("*/_ORT_") and location.endswith("_MEM_ADDR_/*"):
        raise CannotRun(
            f"{has_it}, which stands for the memory of the ONNX Runtime process that saved the "
            "model. The data was never written, so save the model again."
        )
    if "\0" in location or os.path.isabs(location) or ".." in Path(location).parts:
        raise CannotRun(f"{has_it}, which is no path within the model's folder.")
    path = Path(os.path.realpath(folder / location))
    # In the Hugging Face cache, a model and its data are links into one folder of blobs.
    if not (path.is_relative_to(folder) or path.parent == model.resolve().parent):
        raise CannotRun(f"{has_it}, a link out of the model's folder. Copy the file there.")
    if os.path.isfile(path):
        return path
    if "\\" in location:
        raise CannotRun(
            f"{has_it}, which only Windows can follow. onnx.proto asks for a POSIX path, with '/'."
        )
    raise CannotRun(f"{has_it}, and that data file is missing.")
