"""Compares all the files that the control wrote with those of one other run."""

from __future__ import annotations

import mmap
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import CannotRun
from ..tensor_files.data_files import checksum_of
from ..tensor_files.differences import Difference, ToleranceFor
from ..tensor_files.mapping import mapped, same_bytes
from ..tensor_files.opening import TensorFile
from ..tensor_files.parsing import SharingReader
from .contents import Thing, compare_contents, is_meant_to_be_read, read
from .matching import match
from .plain_bytes import between_bytes
from .variation import Traits


@dataclass
class Tree:
    """What one run wrote to {out}."""

    root: Path
    files: list[Path] = field(default_factory=list)  # in the order in which they were written
    ignored: list[Path] = field(default_factory=list)
    special: list[Path] = field(default_factory=list)  # pipes, and links that lead to no file
    # The bytes of each data file that tensors use, as far as models have been read.
    used: dict[Path, list[tuple[int, int]]] = field(default_factory=dict)

    @classmethod
    def of(cls, root: Path, is_ignored: Callable[[str], bool]) -> Tree:
        tree = cls(root)
        for path in sorted(root.rglob("*")):
            if path.is_dir() and not path.is_symlink():
                continue
            if is_ignored(tree.name_of(path)):
                tree.ignored.append(path)
            else:
                (tree.files if path.is_file() else tree.special).append(path)
        tree.files.sort(key=lambda path: path.stat().st_mtime_ns)
        return tree

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def note_data_of(self, file: TensorFile) -> None:
        for tensor in file.external.values():
            if not (tensor.is_segment or tensor.flaw()):
                location, start, stop = tensor.span
                self.used.setdefault(file.path.parent / location, []).append((start, stop))

    def unused_bytes(self, path: Path | None) -> bytes:
        """Those of a data file that no tensor uses, without the zeros that pad them."""
        if path is None:
            return b""
        content, gaps, position = mapped(path), [], 0
        for start, stop in [*sorted(self.used.get(path, [])), (len(content), len(content))]:
            gaps.append(bytes(content[position:start]).strip(b"\0"))
            position = max(position, stop)
        return b"".join(gaps)


def compare_trees(ours: Tree, theirs: Tree, tolerance_for: ToleranceFor) -> list[Thing]:
    """One pair of files is open at a time. Those whose names have no match may have random ones."""
    names = {path: tree.name_of(path) for tree in (ours, theirs) for path in tree.files}
    keys = names.get, lambda path: (path.suffix, checksum_of(path)), lambda path: path.suffix
    things: list[Thing] = []
    unread: list[tuple[Path | None, Path | None, str]] = []
    for here, there in match(ours.files, theirs.files, *keys):
        found = _by_content(ours, here, theirs, there, tolerance_for) if here and there else ""
        if isinstance(found, str):
            unread.append((here, there, found))
        else:
            assert here
            assert there
            things += [*_renamed(names[here], names[there]), *found]
    added = Counter[str]()
    for here, there, why in unread:  # only now is it known which are data files
        name = names[here or there or Path()]
        if here in ours.used or there in theirs.used:
            if difference := between_bytes(ours.unused_bytes(here), theirs.unused_bytes(there)):
                subject = f"{name}: the bytes that no tensor uses"
                things.append(Thing((name, "unused"), subject, difference))
        elif here and there:
            things += [*_renamed(name, names[there]), _by_bytes(name, here, there, why)]
        elif here:
            things.append(Thing((name, "missing"), name, Difference("dropped", "it is missing")))
        elif there:
            added[there.suffix] += 1
            key = there.suffix, "added", str(added[there.suffix])
            things.append(Thing(key, name, Difference("value", "the control did not write it")))
    return things


def _by_content(
    ours: Tree, here: Path, theirs: Tree, there: Path, tolerance_for: ToleranceFor
) -> list[Thing] | str:
    """Or else why they must be taken for bytes, if users would wonder."""
    name, content = ours.name_of(here), mapped(here)
    is_same = same_bytes(content, mapped(there))
    if is_same and not _may_name_a_data_file(content):
        return ""
    reader = SharingReader()
    expected, actual = read(here, reader), read(there, reader)
    if isinstance(expected, CannotRun):
        return (
            str(expected).replace(f"{ours.root}{os.sep}", "") if is_meant_to_be_read(here) else ""
        )
    if isinstance(actual, CannotRun) or actual.kind != expected.kind:
        why = str(actual) if isinstance(actual, CannotRun) else f"it is a {actual.kind}"
        difference = Difference("garbled", why.replace(f"{theirs.root}{os.sep}", ""))
        return [Thing((name, "unreadable"), name, difference)]
    ours.note_data_of(expected)
    theirs.note_data_of(actual)
    return list(compare_contents(name, expected, actual, tolerance_for))


def _may_name_a_data_file(content: memoryview) -> bool:
    """In each of ONNX's formats, the key of external data is spelled out."""
    return isinstance(content.obj, mmap.mmap) and content.obj.find(b"location") >= 0


def _by_bytes(name: str, here: Path, there: Path, why: str) -> Thing:
    ours, theirs = mapped(here), mapped(there)
    difference = between_bytes(ours, theirs)
    if difference and why:
        difference = replace(difference, detail=f"{difference.detail}\n{why}")
    return Thing((name, "bytes"), name, difference, (Traits(not ours), Traits(not theirs)))


def _renamed(name: str, other: str) -> Iterator[Thing]:
    if name != other:
        difference = Difference("name", f"the name is {other!r}")
        yield Thing((name, "name"), f"{name}: its name", difference)
