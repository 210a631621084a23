"""What preparing a target gives: plain data, which needs no helper package to import."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Environment:
    """An interpreter that is ready to start, and what it must report about itself."""

    target: str
    command: tuple[str, ...]
    byteorder: str | None
    versions: dict[str, str]  # by canonical distribution name; empty if we chose none


# The interpreter that runs the suite, with whatever it has installed.
CURRENT_ENVIRONMENT = Environment(
    target="native", command=(sys.executable,), byteorder=sys.byteorder, versions={}
)
