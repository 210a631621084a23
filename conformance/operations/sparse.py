"""Sparse tensors, with flat and per-axis indices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..judge.elements import Holds
from ..judge.messages import Serialised, Stored
from ..judge.structure import Fields, OneOf
from ..judge.verdict import REFUSAL, Case
from ..spec import wire
from ..spec.messages import model, node, tensor_message, value_info
from ..spec.schema import Message
from ..spec.tensor import Tensor
from ..spec.types import INT64, STRING, ElementType
from ..spec.values import holding
from .malformed import six
from .operation import Operation, Sample, array

RULE = (
    "onnx.proto, SparseTensorProto: values [NNZ], ascending indices [NNZ] or [NNZ, rank], and dims"
)


@dataclass(frozen=True)
class Sparse:
    values: Tensor
    indices: Tensor
    dims: tuple[int, ...]

    def message(self, form: str = "raw") -> Message:
        values = tensor_message(self.values, name="w")
        return {
            "values": values,
            "indices": tensor_message(self.indices, form),
            "dims": list(self.dims),
        }

    def dense(self) -> Tensor:
        type, where = self.values.type, self.indices.words.astype(int).reshape(self.indices.shape)
        flat = where if where.ndim == 1 else np.ravel_multi_index(tuple(where.T), self.dims)
        words = np.full(
            (np.prod(self.dims), type.lanes), b"" if type is STRING else 0, self.values.words.dtype
        )
        words[flat] = self.values.words.reshape(-1, type.lanes)
        return Tensor.from_words(type, self.dims, words)


def scattered(tensor: Tensor, index_type: ElementType = INT64) -> dict[str, Sparse]:
    """The tensor's elements, spread over a shape that is not square, in both index forms."""
    values = tensor.window(0, tensor.size)
    dims = (3, values.size + 4)
    flat = np.arange(values.size) * 3 + 1
    forms = {"flat": flat, "per-axis": np.stack(np.unravel_index(flat, dims), axis=1)}
    return {name: Sparse(values, holding(index_type, where), dims) for name, where in forms.items()}


def write(sample: Sample) -> Iterator[Case]:
    for name, sparse in scattered(sample.tensor).items():
        arguments = {
            "values": array(sparse.values),
            "indices": array(sparse.indices),
            "dims": sparse.dims,
        }
        held = Fields(
            values=Stored(sparse.values), indices=Stored(sparse.indices), dims=list(sparse.dims)
        )
        yield Case(name, arguments, Serialised("SparseTensorProto", held))


def read(type: ElementType) -> Iterator[Case]:
    for name, sparse in scattered(six(type)).items():
        holders = {
            "initializer": {"sparse_initializer": [sparse.message()]},
            "constant": {"node": [node("Constant", [], "w", sparse_value=sparse.message())]},
        }
        parts = [Holds(sparse.values), Holds(sparse.indices), list(sparse.dims)]
        expected = OneOf(
            "a sparse output", {"is dense": Holds(sparse.dense()), "stays sparse": parts}
        )
        for holder, graph in holders.items():
            if holder == "constant" and not type.in_operators:
                continue
            kind = "sparse_tensor_type" if holder == "initializer" else "tensor_type"
            message = model(type, None, output=[value_info("w", type, sparse.dims, kind)], **graph)
            yield Case(f"{holder}+{name}", {"model": wire.write("ModelProto", message)}, expected)


def in_containers(type: ElementType) -> Iterator[Case]:
    sparse = scattered(six(type))["flat"]
    message = {"elem_type": 2, "sparse_tensor_values": [sparse.message()]}
    yield Case(
        "sparse",
        {"message": wire.write("SequenceProto", message)},
        [Holds(sparse.dense())],
        "a sequence of sparse tensors",
    )


def has_zero(type: ElementType) -> bool:
    """onnx.proto, SparseTensorProto: an absent element is zero, or the empty string."""
    return type is STRING or not type.format or type.format.style != "scale"


def _checking(sparse: Sparse, form: str = "raw") -> dict[str, bytes]:
    return {"message": wire.write("SparseTensorProto", sparse.message(form))}


def check_valid(sample: Sample) -> Iterator[Case]:
    for (name, sparse), form in zip(
        scattered(sample.tensor).items(), ("raw", "typed"), strict=True
    ):
        yield Case(f"{name}+{form}", _checking(sparse, form), None)


def check_indices(type: ElementType) -> Iterator[Case]:
    """Each would get the other verdict, were its bytes read in the wrong order."""
    valid = Sparse(six(type).window(0, 2), holding(INT64, np.array([1, 256])), (300,))
    yield Case("past-one-byte", _checking(valid), None)
    yield Case(
        "past-one-byte-per-axis",
        _checking(replace(valid, indices=replace(valid.indices, shape=(2, 1)))),
        None,
    )
    spoilt = {
        "out-of-range": [0, 1 << 56],
        "out-of-range-per-axis": [[0], [1 << 56]],
        "unsorted": [256, 1],
        "repeated": [1, 1],
        "too-few-indices": [1],
    }
    for name, where in spoilt.items():
        yield Case(
            name, _checking(replace(valid, indices=holding(INT64, np.array(where)))), REFUSAL
        )


OPERATIONS = [
    Operation("sparse.write", RULE, write),
    Operation("sparse.read", RULE, fixed=read, applies=has_zero),
    Operation(
        "sequence.sparse",
        "onnx-data.proto, SequenceProto: its elements may be sparse tensors",
        fixed=in_containers,
        applies=has_zero,
    ),
    Operation("checker.sparse", RULE, check_valid, fixed=check_indices),
]
