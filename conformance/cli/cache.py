"""List or clear the built environments.

examples:
  onnx-conformance cache list
  onnx-conformance cache clear"""

from __future__ import annotations

import argparse

from .console import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["list", "clear"])


def main(options: argparse.Namespace) -> int:
    from ..targets import cache

    entries = cache.entries()
    total = f"{sum(entry.size for entry in entries) / 2**20:.0f} MiB in {cache.root()}"
    if options.action == "clear":
        cache.clear()
        show(f"Removed {total}")
        return 0
    for entry in entries:
        show(f"{entry.size / 2**20:6.0f} MiB  {entry.name}")
    show(total)
    return 0
