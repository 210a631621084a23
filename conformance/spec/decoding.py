"""Validates and decodes a parsed tensor, however it is stored."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np

from .messages import is_sparse
from .schema import ENUMS, PAYLOAD_FIELDS, Message
from .sparse import Sparse, flattened
from .storage import entry_count, from_entries, from_raw, raw_size
from .tensor import Tensor, Words
from .types import STRING, TYPES_BY_CODE, ElementType
from .values import numbers
from .wire import Buffer

MOST_DIMS = 32  # as in NumPy 1
_LONGEST_NUMBER = 20  # digits of an offset or a length


class MalformedTensor(ValueError):
    """Its message names what breaks onnx.proto."""


def decode(message: Message, files: Mapping[str, Buffer]) -> Tensor | Sparse:
    """`files` has the external data, by location."""
    return _sparse(message, files) if is_sparse(message) else _dense(message, files)


def payloads(message: Message) -> list[str]:
    """The fields that are in use for the elements."""
    used = [name for name in PAYLOAD_FIELDS if name in message and len(message[name])]
    if message.get("data_location") == ENUMS["EXTERNAL"]:
        used.append("external_data")
    return sorted(used)


def pointer(message: Message) -> dict[str, str]:
    """The keys and values of external_data."""
    entries = message.get("external_data", [])
    return {entry.get("key", ""): entry.get("value", "") for entry in entries}


def external_bytes(message: Message, files: Mapping[str, Buffer], due: int) -> Buffer:
    """What a tensor of `due` bytes points at. Without a length, that is as much as it needs."""
    where = pointer(message)
    location = where.get("location", "")
    if location not in files:
        raise MalformedTensor(f"it points at {location!r}, and there is no such file")
    for key in where.keys() & {"offset", "length"}:
        if not (where[key].isdecimal() and len(where[key]) <= _LONGEST_NUMBER):
            raise MalformedTensor(f"its {key} is {where[key]!r}, which is no count of bytes")
    start = int(where.get("offset", 0))
    return files[location][start : start + int(where.get("length", due))]


def header_of(message: Message) -> tuple[ElementType, tuple[int, ...]]:
    code = message.get("data_type", 0)
    if code not in TYPES_BY_CODE:
        raise MalformedTensor(f"its data_type is {code}, which is no element type")
    return TYPES_BY_CODE[code], _dims(message)


def raw_bytes(message: Message, files: Mapping[str, Buffer]) -> Buffer | None:
    """A valid tensor's raw_data or external data, or None if it uses its typed field."""
    type, shape = header_of(message)
    used = payloads(message)
    allowed = [type.field] if type is STRING else [type.field, "raw_data", "external_data"]
    if len(used) > 1 or (used and used[0] not in allowed):
        raise MalformedTensor(f"it is a {type} with its elements in {' and '.join(used)}")
    if used in ([], [type.field]):
        found, due = len(message.get(type.field, ())), entry_count(type, shape)
        if found != due:
            raise MalformedTensor(f"its {type.field} has {found} entries, where {due} are due")
        return None
    due = raw_size(type, shape)
    raw: Buffer = (
        message["raw_data"] if used == ["raw_data"] else external_bytes(message, files, due)
    )
    if len(raw) != due:
        raise MalformedTensor(f"its {used[0]} has {len(raw)} bytes, where {due} are due")
    return raw


def _dims(message: Message) -> tuple[int, ...]:
    dims = tuple(message.get("dims", ()))
    if len(dims) > MOST_DIMS:
        raise MalformedTensor(f"it has {len(dims):,} dims, and the limit is {MOST_DIMS}")
    if min(dims, default=0) < 0:
        raise MalformedTensor(f"it has a negative dim, in {list(dims)}")
    return dims


def _dense(message: Message, files: Mapping[str, Buffer]) -> Tensor:
    type, shape = header_of(message)
    raw = raw_bytes(message, files)
    if raw is not None:
        return from_raw(type, shape, raw)
    entries = np.asarray(message.get(type.field, []), object if type is STRING else np.uint64)
    return from_entries(type, shape, entries)


def _sparse(message: Message, files: Mapping[str, Buffer]) -> Sparse:
    values = _dense(message["values"], files)
    if not has_indices(message):
        return Sparse(values, Tensor.of("INT64", [0], []), _dims(message))
    indices = _dense(message["indices"], files)
    check_indices(message, [indices.words])
    return Sparse(values, indices, _dims(message))


def has_indices(message: Message) -> bool:
    """Checks that the parts of a sparse tensor fit. One with no values needs no indices."""
    shape, dims = header_of(message["values"])[1], _dims(message)
    if len(shape) != 1:
        raise MalformedTensor(f"its values have the shape {list(shape)}, and are not flat")
    if "indices" not in message and shape == (0,):
        return False
    type, index_shape = header_of(message.get("indices", {}))
    if type.kind != "int" or index_shape not in (shape, (*shape, len(dims))):
        raise MalformedTensor(f"its indices are {type}{list(index_shape)}, for {shape[0]} values")
    if shape[0] > math.prod(dims) or math.prod(dims) >= 2**63:
        raise MalformedTensor(f"its indices do not lie within {list(dims)}")
    return True


def check_indices(message: Message, blocks: Iterable[Words]) -> None:
    """Given the words of a sparse tensor's indices, in blocks of any size."""
    (type, shape), dims = header_of(message["indices"]), _dims(message)
    bounds = dims if len(shape) == 2 and dims else (math.prod(dims),)
    last, pending = -1, np.zeros(0, np.int64)
    for words in blocks:
        pending = np.concatenate([pending, numbers(type, words)])
        whole = len(pending) - len(pending) % len(bounds)
        rows, pending = pending[:whole].reshape(-1, len(bounds)), pending[whole:]
        if (rows < 0).any() or (rows >= np.array(bounds)).any():
            raise MalformedTensor(f"its indices do not lie within {list(dims)}")
        flat = flattened(rows, bounds)
        if (np.diff(flat, prepend=last) <= 0).any():
            raise MalformedTensor("its indices do not ascend")
        last = flat.max(initial=last)
