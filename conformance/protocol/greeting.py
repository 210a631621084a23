"""What the suite knows of an implementation: only what its own process has said."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..spec.types import TYPES


@dataclass(frozen=True)
class Greeting:
    """How a worker describes itself. See docs/protocol.md."""

    protocol: int
    name: str
    version: str
    byteorder: str
    platform: str
    operations: dict[str, list[str]]
    versions: dict[str, str] = field(default_factory=dict)
    widened: list[str] = field(default_factory=list)
    functions: dict[str, list[str]] = field(default_factory=dict)
    by_path: list[str] = field(default_factory=list)  # operations whose function takes two paths
    dtypes: dict[str, str] = field(default_factory=dict)
    checkout: str | None = None  # the folder, where onnx is imported from its source tree

    @property
    def machine(self) -> str:
        return self.platform.rpartition(" ")[2]

    @property
    def unknown_types(self) -> list[str]:
        return sorted({name for names in self.operations.values() for name in names} - set(TYPES))
