"""How often `inspect` errs on sound models, and on each with all its raw tensors swapped.

python benchmarks/byte_order.py FOLDER...
"""

from __future__ import annotations

import filecmp
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from onnx_conformance.inspecting.choosing import choose
from onnx_conformance.inspecting.repairing import repair
from onnx_conformance.inspecting.results import results_of
from onnx_conformance.inspecting.study import examine_one
from onnx_conformance.inspecting.swapping import write_copy

VARIED = 16  # different elements


def is_copy(original: Path, copy: Path) -> bool:
    files = copy.parent.iterdir()
    return all(filecmp.cmp(original.with_name(path.name), path, shallow=False) for path in files)


def measure(path: Path, scratch: Path) -> Counter[str]:
    counts, sound = Counter(models=1), examine_one(path, None)
    counts["tensors"] = len(sound.file.tensors)
    for each in results_of(sound).observations:
        counts["false alarms" if each.fails else "tensors not checked"] += 1
        if each.fails:
            print(f"false alarm: {path} {each.subject}: {each.detail}")
    repair(sound, [], scratch / "kept" / path.name)
    counts["models changed by --repair"] = not is_copy(path, scratch / "kept" / path.name)
    if not any(sound.file.dense_parts[name].raw for name in sound.surveys):
        return counts
    write_copy(sound.file, choose(sound, ["*"]), scratch / "swapped" / path.name)
    swapped = examine_one(scratch / "swapped" / path.name, None)
    counts["swapped models"] = 1
    counts["swapped models found"] = bool(swapped.likely_swapped)
    for name in swapped.surveys:
        tensor = swapped.file.dense_parts[name]
        if tensor.raw and tensor.type.format and len(np.unique(next(tensor.blocks()))) >= VARIED:
            counts["swapped varied floats"] += 1
            counts["swapped varied floats found"] += name in swapped.likely_swapped
            counts["swapped varied floats beyond doubt"] += name in swapped.to_repair
    repair(swapped, ["*"], scratch / "restored" / path.name)
    counts["swapped models restored by --swap '*'"] = is_copy(
        path, scratch / "restored" / path.name
    )
    return counts


def main() -> None:
    for folder in map(Path, sys.argv[1:]):
        counts = Counter({"false alarms": 0})
        for path in sorted(folder.rglob("*.onnx")):
            with tempfile.TemporaryDirectory() as scratch:
                counts.update(measure(path, Path(scratch)))
        print(folder)
        for name, number in sorted(counts.items()):
            print(f"{number:8,} {name}")


if __name__ == "__main__":
    main()
