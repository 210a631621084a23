"""The worker protocol's framing: a line of JSON, then the bytes that it stands for.

Each `{"bytes": N}` in the line stands for the next N bytes after it. See docs/protocol.md.
"""

from __future__ import annotations

import json
from typing import IO, Any

PROTOCOL = 1
LINE_LIMIT = 64 * 2**20
BYTES_LIMIT = 512 * 2**20


def encode(value: object) -> list[bytes]:
    """The pieces of one frame. Beside JSON's own types it takes bytes, and what has `to_json`."""
    blobs: list[bytes] = []

    def set_aside(item: Any) -> object:
        if not isinstance(item, bytes):
            return item.to_json()
        blobs.append(item)
        return {"bytes": len(item)}

    if type(value) is dict and len(value) == 1 and type(value.get("result")) is bytes:
        # The commonest answer. Under emulation, an encoder costs as much as a conversion.
        return [b'{"result": {"bytes": %d}}\n' % len(value["result"]), value["result"]]
    line = json.JSONEncoder(default=set_aside, check_circular=False).encode(value)
    return [line.encode() + b"\n", *blobs]


class FrameReader:
    def __init__(self, source: IO[bytes]) -> None:
        self.size = 0  # of the last frame, in bytes
        self._source = source
        self._bytes_left = 0
        self._decode = json.JSONDecoder(object_hook=self._fetch).decode

    def read(self) -> Any:
        """Raises EOFError when the other side is gone, and ValueError for a malformed frame."""
        line = self._source.readline(LINE_LIMIT)
        if len(line) == LINE_LIMIT:
            raise ValueError(f"a line is over the limit of {LINE_LIMIT >> 20} MiB")
        if not line.endswith(b"\n"):
            raise EOFError
        self._bytes_left = BYTES_LIMIT
        try:
            value = self._decode(line.decode())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{error}, in {line[:80]!r}") from None
        self.size = len(line) + BYTES_LIMIT - self._bytes_left
        return value

    def _fetch(self, value: dict[str, Any]) -> object:
        if "bytes" not in value:
            return value
        size = value["bytes"]
        if not isinstance(size, int) or not 0 <= size <= self._bytes_left:
            raise ValueError(f"a frame takes 0 to {BYTES_LIMIT >> 20} MiB of bytes, not {size!r}")
        self._bytes_left -= size
        blob = self._source.read(size)
        if len(blob) < size:
            raise EOFError
        return blob
