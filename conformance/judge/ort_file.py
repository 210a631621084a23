"""The expectation about a file in ONNX Runtime's own format."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..spec.ort_format import first_raw_data
from ..spec.storage import to_raw
from .elements import Elements
from .mismatch import Mismatch, garbled
from .positions import Position, Probe
from .structure import Context, Expectation


@dataclass(frozen=True)
class OrtFileOf(Elements, Expectation):
    """An .ort file whose one initializer has the tensor's raw_data."""

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if not isinstance(actual, bytes):
            return [garbled(at.then("is", "bytes"), "bytes", actual)]
        if not self.tensor.size:
            return []
        # So that a reproduction needs no reader of the format.
        has_the_bytes = at.then("contains", to_raw(self.tensor).hex())
        try:
            raw = first_raw_data(actual)
        except ValueError as error:
            return [garbled(has_the_bytes, f"an .ort file with an initializer ({error})", actual)]
        mismatches = self.in_raw(raw, at, "raw_data", context)
        return [replace(each, probes=(Probe(has_the_bytes, True),)) for each in mismatches]
