"""What a checker must accept, and what it must refuse."""

from __future__ import annotations

from ..operations.models import CheckFiles, CheckSparse, CheckTensor
from ..rules import malformed
from ..rules.models import in_files, model_files
from ..rules.rule import numeric, rule
from ..rules.tensors import scattered, six_elements
from ..spec import wire
from ..spec.messages import Form, forms, graph, tensor_bytes
from ..spec.sparse import Sparse
from ..spec.tensor import Tensor
from ..spec.types import INT64, STRING, ElementType
from ..spec.values import from_values


@rule(stated_in="onnx.proto, TensorProto")
def test_a_valid_tensor_is_accepted(check: CheckTensor, tensor: Tensor) -> None:
    """A tensor has a type, a shape, and its elements in raw_data or in the typed field."""
    for form in forms(tensor.type):
        check(message=tensor_bytes(tensor, form)).named(form).must_accept()


@rule(inferred_from="onnx.proto, dims")
def test_the_payload_must_fill_the_shape(check: CheckTensor, type: ElementType) -> None:
    """The shape gives the number of elements, so no side is negative and no payload is short.

    A payload that is too long may be accepted.
    """
    for form in forms(type):
        for bad in [*malformed.too_short(type, form), malformed.negative_dim(type, form)]:
            check(message=bad.serialised).named(bad.name, form).must_refuse()
        long = malformed.too_long(type, form)
        call = check(message=long.serialised).named(long.name, form)
        call.may_refuse(long.question).must_accept()


@rule(stated_in="onnx.proto, TensorProto")
def test_just_the_right_field_is_used(check: CheckTensor, type: ElementType) -> None:
    """Exactly one field holds the elements, and it is one that the data_type allows."""
    wrong = malformed.wrong_field(type)
    check(message=wrong.serialised).named(wrong.name, "typed").must_refuse()
    if type is not STRING:
        both = malformed.two_fields(type)
        check(message=both.serialised).named(both.name, "raw").must_refuse()


@rule(stated_in="onnx.proto, data_type")
def test_the_type_must_be_valid(check: CheckTensor, type: ElementType) -> None:
    """The field must have a valid DataType value."""
    for form in forms(type):
        for bad in malformed.invalid_type(type, form):
            check(message=bad.serialised).named(bad.name, form).must_refuse()


def serialised(sparse: Sparse, index_form: Form = "raw") -> bytes:
    return wire.write("SparseTensorProto", sparse.message(index_form))


@rule(stated_in="onnx.proto, SparseTensorProto")
def test_a_valid_sparse_tensor_is_accepted(check: CheckSparse, tensor: Tensor) -> None:
    """The indices are one flat index for each value, or a row of one for each axis."""
    sparse = scattered(tensor)
    check(message=serialised(sparse["flat"], "raw")).named("flat", "raw").must_accept()
    check(message=serialised(sparse["per-axis"], "typed")).named("per-axis", "typed").must_accept()


@rule(stated_in="onnx.proto, SparseTensorProto")
def test_indices_must_ascend_within_the_shape(check: CheckSparse, type: ElementType) -> None:
    """There is an index for each value, in ascending order and without duplicates.

    Most of these cases would get the other verdict, were their bytes read in the wrong order.
    """

    def with_indices(indices: list[int] | list[list[int]]) -> bytes:
        values = six_elements(type).window(0, 2)
        return serialised(Sparse(values, from_values(INT64, indices), dims=(300,)))

    swapped_one = 1 << 56
    check(message=with_indices([1, 256])).named("past-one-byte").must_accept()
    check(message=with_indices([[1], [256]])).named("past-one-byte-per-axis").must_accept()
    check(message=with_indices([0, swapped_one])).named("out-of-range").must_refuse()
    check(message=with_indices([[0], [swapped_one]])).named("out-of-range-per-axis").must_refuse()
    check(message=with_indices([256, 1])).named("unsorted").must_refuse()
    check(message=with_indices([1, 1])).named("repeated").must_refuse()
    check(message=with_indices([1])).named("too-few-indices").must_refuse()


@rule(inferred_from="onnx.proto, external_data", types=numeric)
def test_a_file_must_hold_its_whole_tensor(check: CheckFiles, type: ElementType) -> None:
    """A model is valid only if each external tensor's bytes are where it says."""
    messages, data = in_files({"w": six_elements(type), "c": six_elements(type)})
    files = model_files(graph(initializers=list(messages.values())), type.opset, data)
    check(files=files).named("valid").must_accept()
    for short in malformed.short_files(type):
        files = model_files(graph(initializers=[short.message]), type.opset, short.files)
        check(files=files).named(short.name).must_refuse()
