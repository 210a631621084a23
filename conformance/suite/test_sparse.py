"""Sparse tensors, with flat and per-axis indices."""

from __future__ import annotations

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import Serialised, TensorProtoOf
from ..judge.structure import Expected, Fields, OneOf
from ..operations.containers import ReadSparse, ReadSparseSequence, WriteSparse
from ..rules.models import HOLDERS, graph_holding
from ..rules.rule import rule
from ..rules.tensors import scattered, six_elements
from ..spec import wire
from ..spec.messages import model_bytes, value_info
from ..spec.sparse import has_zero
from ..spec.tensor import Tensor
from ..spec.types import ElementType

SPARSE_TENSOR = 2  # in SequenceProto.DataType


@rule(stated_in="onnx.proto, SparseTensorProto")
def test_values_and_indices_are_stored_as_tensors(write: WriteSparse, tensor: Tensor) -> None:
    """A sparse tensor is a tensor of values, a tensor of indices, and the dense shape."""
    for name, sparse in scattered(tensor).items():
        stored = Fields(
            values=TensorProtoOf(sparse.values),
            indices=TensorProtoOf(sparse.indices),
            dims=list(sparse.dims),
        )
        call = write(values=Array(sparse.values), indices=Array(sparse.indices), dims=sparse.dims)
        call.named(name).must_return(Serialised("SparseTensorProto", stored))


@rule(stated_in="onnx.proto, SparseTensorProto", types=has_zero)
def test_an_output_has_its_values_at_their_indices(read: ReadSparse, type: ElementType) -> None:
    """The values stand at their indices, and every other element is zero or the empty string.

    It may come back dense, as `Constant` defines its output, or as its three parts.
    """
    for name, sparse in scattered(six_elements(type)).items():
        outcomes: dict[str, Expected] = {
            "is dense": ArrayOf(sparse.dense()),
            "stays sparse": [ArrayOf(sparse.values), ArrayOf(sparse.indices), list(sparse.dims)],
        }
        for holder in HOLDERS:
            if holder == "constant" and not type.in_operators:
                continue
            output = value_info("w", type, sparse.dims, sparse=holder == "initializer")
            main = graph_holding(type, holder, {"w": sparse.message()}, outputs=[output])
            call = read(model=model_bytes(main, type.opset)).named(holder, name)
            call.must_return(OneOf("a sparse output", outcomes))


@rule(stated_in="onnx-data.proto, SequenceProto", types=has_zero)
def test_a_sequence_may_hold_them(read: ReadSparseSequence, type: ElementType) -> None:
    """The elements of a sequence may be sparse tensors."""
    sparse = scattered(six_elements(type))["flat"]
    message = {"elem_type": SPARSE_TENSOR, "sparse_tensor_values": [sparse.message()]}
    call = read(message=wire.write("SequenceProto", message)).named("sparse")
    call.must_return([ArrayOf(sparse.dense())])
