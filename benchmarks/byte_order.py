"""How often `inspect` errs about byte order, on sound files and on each tensor swapped.

python benchmarks/byte_order.py FILE_OR_FOLDER...
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from onnx_conformance.errors import CannotRun
from onnx_conformance.spec.decoding import MalformedTensor, header_of, raw_bytes
from onnx_conformance.tensor_files.byte_order import Order, weigh
from onnx_conformance.tensor_files.opening import open_file

VARIED = 16  # different elements


def measure(path: Path, counts: Counter[str]) -> None:
    file = open_file(path)
    counts["files"] += 1
    for name, message in file.dense_parts().items():
        try:
            type, raw = header_of(message)[0], raw_bytes(message, file.data)
        except MalformedTensor as error:
            print(f"malformed: {path} {name}: {error}")
            continue
        if raw is None or type.width == 1:
            continue
        as_it_is = weigh(type, raw).order
        if as_it_is == Order.EITHER:
            continue
        words = np.frombuffer(raw, f"u{type.width}")
        size = "varied" if len(np.unique(words[: 2**16])) >= VARIED else "other"
        counts[f"{size} tensors"] += 1
        if as_it_is == Order.SWAPPED:
            counts[f"{size} false alarms"] += 1
            print(f"false alarm: {path} {name} {type}")
        if weigh(type, words.byteswap().tobytes()).order != Order.SWAPPED:
            counts[f"{size} missed"] += 1
            if size == "varied":
                print(f"missed: {path} {name} {type}")


def main() -> None:
    counts = Counter[str]()
    for given in map(Path, sys.argv[1:]):
        for path in sorted(given.rglob("*.onnx")) if given.is_dir() else [given]:
            try:
                measure(path, counts)
            except CannotRun as error:
                print(error)
    for name, number in sorted(counts.items()):
        print(f"{number:8,} {name}")


if __name__ == "__main__":
    main()
