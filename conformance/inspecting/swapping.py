"""Writes a copy of a file in which some tensors are swapped, and their checksums follow."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..errors import CannotRun
from ..spec.wire import Buffer
from ..tensor_files import text_formats
from ..tensor_files.data_files import checksum_of
from ..tensor_files.mapping import mapped, pieces
from ..tensor_files.opening import TensorFile, open_to_change
from ..tensor_files.tensors import FileTensor
from .choosing import Swaps

# An entry of external_data on the wire: its key, and the tag, length and hex of a SHA1 digest.
_CHECKSUM = re.compile(rb"\x0a\x08checksum\x12\x28([0-9a-fA-F]{40})")


def check_room(file: TensorFile, out: Path) -> None:
    if text_formats.format_of(file.path) or text_formats.format_of(out):
        raise CannotRun(
            "A repair changes bytes in place, so both files must be binary, as .onnx is."
        )
    if not out.parent.parent.is_dir():
        raise CannotRun(f"Cannot write {out}: there is no folder {out.parent.parent}.")
    if file.data and out.parent.resolve() == file.path.parent.resolve():
        raise CannotRun("A repair needs its own data files, so give --repair another folder.")
    copies = [out.parent / location for location in file.data]
    if out in copies:
        raise CannotRun(f"{out.name} is the name of a data file. Choose another --repair.")
    for path in (out, *copies):
        if os.path.lexists(path):
            raise CannotRun(f"{path} exists, and would be lost. Choose another --repair.")


def write_copy(file: TensorFile, swaps: Swaps, out: Path) -> None:
    """The copies take their names only once they are whole, and the model last."""
    out.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch, ExitStack() as undo:
        sources = {Path(location): path for location, path in file.data.paths.items()}
        sources[Path(out.name)] = file.path
        for name, source in sources.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, scratch / name)
        copy = open_to_change(Path(scratch, out.name))
        _swap(copy, swaps)
        _follow_checksums(file, copy)
        for name in sources:
            (out.parent / name).parent.mkdir(parents=True, exist_ok=True)
            undo.callback((out.parent / name).unlink, missing_ok=True)
            (scratch / name).rename(out.parent / name)
        undo.pop_all()


def _swap(copy: TensorFile, swaps: Swaps) -> None:
    # Tensors may share external bytes, which must be swapped once.
    external: list[tuple[str, int, int, str]] = []
    for name, good in swaps.items():
        tensor = copy.dense_parts[name]
        width = tensor.type.width
        runs = [(0, tensor.lanes)] if good is None else list(_swapped_runs(tensor, good))
        if tensor.is_external:
            location, offset, _ = tensor.span
            external += [(location, offset + a * width, offset + b * width, name) for a, b in runs]
        elif (raw := tensor.raw) is not None:
            for start, stop in runs:
                _reverse(name, raw[start * width : stop * width], width)
        elif sum(stop - start for start, stop in runs) == tensor.lanes:
            for chunk in tensor.message[tensor.type.field].chunks():
                _reverse(name, chunk, width)
    done: dict[str, int] = {}
    for location, start, stop, name in sorted(external):
        tensor, start = copy.dense_parts[name], max(start, done.get(location, 0))
        if start < stop:
            _reverse(name, tensor.data_file[start:stop], tensor.type.width)
            done[location] = stop


def _swapped_runs(tensor: FileTensor, good: FileTensor) -> Iterator[tuple[int, int]]:
    """The stretches of lanes that are the good ones, swapped."""
    start = 0
    for words, good_words in zip(tensor.blocks(), good.blocks(), strict=True):
        edges = np.flatnonzero(np.diff(words.byteswap() == good_words, prepend=0, append=0))
        bounds = (edges + start).tolist()
        yield from zip(bounds[::2], bounds[1::2], strict=True)
        start += len(words)


def _reverse(name: str, data: Buffer, width: int) -> None:
    if not isinstance(data, memoryview):  # the parser had to join it, and so has a copy
        raise CannotRun(
            f"{name} cannot be repaired in place: a message round it is stored in several "
            "parts. Load the file with onnx and save it, and repair that."
        )
    for piece in pieces(data):
        np.frombuffer(piece, f"u{width}").byteswap(inplace=True)


def _follow_checksums(file: TensorFile, copy: TensorFile) -> None:
    """One that the damaged file did not match stays, since it may be that of the right one."""
    if not file.checksums:
        return
    new = {
        checksum_of(file.data.paths[location]): checksum_of(copy.data.paths[location])
        for location in file.checksums
    }
    content = mapped(copy.path, writable=True)
    for entry in _CHECKSUM.finditer(content):
        old = entry[1].decode().lower()
        if new.get(old, old) != old:
            content[entry.start(1) : entry.end(1)] = new[old].encode()
