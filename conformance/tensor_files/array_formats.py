"""NumPy's files and safetensors, each as a GraphProto with an initializer for each array."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import CannotRun
from ..spec.schema import Message
from ..spec.types import STRING, TYPES
from .mapping import mapped

_BY_DTYPE = {type.dtype: type for type in TYPES.values() if type.in_numpy}
_SAFETENSORS_TYPES = {
    "BOOL": "BOOL",
    "U8": "UINT8",
    "U16": "UINT16",
    "U32": "UINT32",
    "U64": "UINT64",
    "I8": "INT8",
    "I16": "INT16",
    "I32": "INT32",
    "I64": "INT64",
    "F8_E4M3": "FLOAT8E4M3FN",
    "F8_E5M2": "FLOAT8E5M2",
    "F8_E8M0": "FLOAT8E8M0",
    "F16": "FLOAT16",
    "BF16": "BFLOAT16",
    "F32": "FLOAT",
    "F64": "DOUBLE",
    "C64": "COMPLEX64",
}
_DAMAGED = (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile, zlib.error)


def read_arrays(path: Path) -> Message:
    try:
        return READERS[path.suffix.lower()](path)
    except _DAMAGED as error:
        raise CannotRun(f"{path} cannot be read as {path.suffix}: {error}") from None


def _npy(path: Path) -> Message:
    with path.open("rb") as file:
        return {"initializer": [*_arrays(file, os.path.getsize(path), "the array")]}


def _npz(path: Path) -> Message:
    tensors: list[Message] = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                tensors += _arrays(file, member.file_size, member.filename.removesuffix(".npy"))
    return {"initializer": tensors}


def _arrays(file: IO[bytes], size: int, name: str) -> Iterator[Message]:
    """np.save may have been called several times for one file."""
    yield from _tensors(np.lib.format.read_array(file), name)
    while file.tell() < size:
        yield from _tensors(np.lib.format.read_array(file), name)


def _tensors(array: np.ndarray, name: str) -> Iterator[Message]:
    """By its values, since the file says which byte order it has."""
    dtype, header = array.dtype, {"name": name, "dims": list(array.shape)}
    if dtype.names:
        for field in dtype.names:
            yield from _tensors(array[field], f"{name}.{field}")
    elif dtype.kind in "mM":
        yield from _tensors(array.astype(np.int64), f"{name} ({dtype.name})")
    elif dtype.kind == "S":  # which need not be text
        octets = np.frombuffer(array.tobytes(), np.uint8).reshape(*array.shape, dtype.itemsize)
        yield from _tensors(octets, f"{name} (bytes)")
    elif dtype.kind == "U":
        strings = [text.encode() for text in array.ravel().tolist()]
        yield header | {"data_type": STRING.code, "string_data": strings}
    elif dtype.name in _BY_DTYPE:
        little = np.ascontiguousarray(array, dtype.newbyteorder("<")).ravel().view(np.uint8)
        yield header | {"data_type": _BY_DTYPE[dtype.name].code, "raw_data": little.data}
    elif dtype.kind == "V":  # as for the types of ml_dtypes
        raise ValueError("it records no element type, so np.load gives its bytes as they are")
    else:
        raise ValueError(f"its dtype {dtype.name} is not the same on every processor")


def _safetensors(path: Path) -> Message:
    """The length of a JSON header, the header, and little-endian data without gaps."""
    content = mapped(path)
    data_start = 8 + int.from_bytes(content[:8], "little")
    header, data = dict(json.loads(bytes(content[8:data_start]))), content[data_start:]
    metadata = dict(header.pop("__metadata__", None) or {})
    tensors, end = [], 0
    for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        start, stop = entry["data_offsets"]
        if start != end:
            raise ValueError(f"the data of {name!r} does not follow that before it")
        code = TYPES[_SAFETENSORS_TYPES[entry["dtype"]]].code
        dims = [int(side) for side in entry["shape"]]
        tensors.append(
            {"name": name, "dims": dims, "data_type": code, "raw_data": data[start:stop]}
        )
        end = stop
    if end != len(data):
        raise ValueError(f"it has {len(data):,} bytes of data, where its header lists {end:,}")
    properties = [{"key": key, "value": value} for key, value in metadata.items()]
    return {"initializer": tensors, "metadata_props": properties}


READERS = {".npy": _npy, ".npz": _npz, ".safetensors": _safetensors}
