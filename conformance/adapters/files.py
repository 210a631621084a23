"""A scratch folder, for the operations that take or return files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def folder_with(files: dict[str, bytes]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            path = os.path.join(folder, name)
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(data)
        yield folder


def files_in(folder: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for entry in os.scandir(folder):
        if entry.is_dir():
            files |= {f"{entry.name}/{name}": data for name, data in files_in(entry.path).items()}
        else:
            with open(entry.path, "rb") as file:
                files[entry.name] = file.read()
    return files


def through_paths(tool: Callable[[str, str], object], files: dict[str, bytes]) -> dict[str, bytes]:
    """What a tool writes that takes the path of a model, and a path for the new one."""
    with folder_with(files) as source, folder_with({}) as target:
        tool(os.path.join(source, "model.onnx"), os.path.join(target, "model.onnx"))
        return files_in(target)


@contextmanager
def folder_with_large_file(
    model: bytes, size: int, chunks: list[tuple[int, bytes]]
) -> Iterator[str]:
    """Most file systems give the holes in such a file no room."""
    with folder_with({"model.onnx": model}) as folder:
        with open(os.path.join(folder, "large.bin"), "wb") as file:
            file.truncate(size)
            for offset, chunk in chunks:
                file.seek(offset)
                file.write(chunk)
        yield folder
