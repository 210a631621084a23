"""Files are mapped, and pages that have been read are given back, so that size costs no memory."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import CannotRun
from ..spec.wire import Buffer

RESIDENT = 2**25  # bytes that are read of a mapped file before its pages are given back
_LFS_POINTER = b"version https://git-lfs"


class _Mapped(mmap.mmap):
    passed = 0


def mapped(path: Path, writable: bool = False) -> memoryview:
    if not os.path.isfile(path):
        raise CannotRun(f"There is no file {path}.")
    with path.open("r+b" if writable else "rb") as file:
        if not os.path.getsize(path):  # which cannot be mapped
            return memoryview(b"")
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        return memoryview(_Mapped(file.fileno(), 0, access=access))


def require_content(path: Path, content: memoryview) -> None:
    if content[: len(_LFS_POINTER)] == _LFS_POINTER:
        raise CannotRun(f"{path} is a Git LFS pointer, and not the file. Run: git lfs pull")


def passed(data: Buffer) -> None:
    """Say that these bytes have been read. They can be read again."""
    if isinstance(data, memoryview) and isinstance(file := data.obj, _Mapped):
        file.passed += len(data)
        if file.passed >= RESIDENT and hasattr(mmap, "MADV_DONTNEED"):
            file.madvise(mmap.MADV_DONTNEED)
            file.passed = 0


def pieces(data: Buffer, size: int = 2**18) -> Iterator[Buffer]:
    for start in range(0, len(data), size):
        piece = data[start : start + size]
        yield piece
        passed(piece)


def same_bytes(first: Buffer, second: Buffer) -> bool:
    pairs = zip(pieces(first), pieces(second), strict=True)
    return len(first) == len(second) and all(bytes(one) == bytes(other) for one, other in pairs)
