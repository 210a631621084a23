"""Sequences, maps and optionals, nested and empty."""

from __future__ import annotations

from ..arrays.array import Array
from ..judge.messages import Serialised
from ..judge.structure import Among, Expected, Fields
from ..operations.containers import (
    ReadMap,
    ReadOptional,
    ReadSequence,
    WriteMap,
    WriteOptional,
    WriteSequence,
)
from ..operations.operation import Value
from ..rules.containers import (
    ELEM_TYPES,
    OPTIONAL,
    TENSOR,
    Content,
    Map,
    as_argument,
    as_returned,
    as_stored,
    as_stored_optional,
    message_of,
    optional_message_of,
    two_keys,
)
from ..rules.rule import only, rule
from ..rules.tensors import sibling, six_elements
from ..spec import wire
from ..spec.tensor import Tensor
from ..spec.types import DOUBLE, FLOAT, INT64, STRING, ElementType

SEQUENCE_PROTO = "onnx-data.proto, SequenceProto"
MAP_PROTO = "onnx-data.proto, MapProto"
OPTIONAL_PROTO = "onnx-data.proto, OptionalProto"


def nested_lists(tensor: Tensor) -> Content:
    return [[tensor, sibling(tensor)], [], [tensor]]


def two_pairs(tensor: Tensor) -> Map:
    return Map(two_keys(tensor.type), [tensor, sibling(tensor)])


def other_lists(type: ElementType) -> dict[str, Content]:
    tensor = six_elements(type)
    return {"flat": [tensor, tensor.window(0, 1)], "empty": [], "of-maps": [two_pairs(tensor)]}


def other_maps(type: ElementType) -> dict[str, Content]:
    tensor, keys = six_elements(type), two_keys(type)
    return {"of-sequences": Map(keys, [[tensor], []]), "single": Map(keys.window(0, 1), [tensor])}


def other_optionals(type: ElementType) -> dict[str, Content]:
    tensor = six_elements(type)
    return {"of-sequence": [tensor], "of-empty-sequence": [], "of-map": two_pairs(tensor)}


@rule(stated_in=SEQUENCE_PROTO)
def test_nested_lists_are_stored(write: WriteSequence, tensor: Tensor) -> None:
    """The elements are in the field that elem_type names, and may be sequences themselves."""
    content = nested_lists(tensor)
    write(value=as_argument(content)).must_return(Serialised("SequenceProto", as_stored(content)))


@rule(stated_in=SEQUENCE_PROTO)
def test_each_kind_of_list_is_stored(write: WriteSequence, type: ElementType) -> None:
    """The elements are in the field that elem_type names. An empty list may have any elem_type."""
    for name, content in other_lists(type).items():
        expected = Serialised("SequenceProto", as_stored(content))
        write(value=as_argument(content)).named(name).must_return(expected)


@rule(inferred_from=SEQUENCE_PROTO)
def test_a_list_of_mixed_kinds_is_refused(write: WriteSequence, type: ElementType) -> None:
    """A sequence has one elem_type, so it cannot hold a list beside a tensor."""
    tensor = six_elements(type)
    write(value=as_argument([[tensor], tensor])).named("mixed").must_refuse()


@rule(stated_in=SEQUENCE_PROTO)
def test_nested_lists_are_read(read: ReadSequence, tensor: Tensor) -> None:
    """The elements are in the field that elem_type names, and may be sequences themselves."""
    content = nested_lists(tensor)
    read(message=wire.write("SequenceProto", message_of(content))).must_return(as_returned(content))


@rule(stated_in=SEQUENCE_PROTO)
def test_each_kind_of_list_is_read(read: ReadSequence, type: ElementType) -> None:
    """The elements are in the field that elem_type names."""
    for name, content in other_lists(type).items():
        message = wire.write("SequenceProto", message_of(content))
        read(message=message).named(name).must_return(as_returned(content))


@rule(stated_in=SEQUENCE_PROTO, types=only("FLOAT"))
def test_a_list_of_no_valid_kind_is_refused(read: ReadSequence, type: ElementType) -> None:
    """The elem_type must have a valid DataType value."""
    read(message=wire.write("SequenceProto", {"elem_type": 99})).named("unknown-kind").must_refuse()


@rule(stated_in=MAP_PROTO)
def test_a_dict_is_stored_as_keys_and_values(write: WriteMap, tensor: Tensor) -> None:
    """A map has keys of its key_type, and a sequence with a value for each."""
    content = two_pairs(tensor)
    write(value=as_argument(content)).must_return(Serialised("MapProto", as_stored(content)))


@rule(stated_in=MAP_PROTO)
def test_each_kind_of_dict_is_stored(write: WriteMap, type: ElementType) -> None:
    """A map has keys of its key_type, and a sequence with a value for each.

    A writer may refuse an empty dict, one whose values are lists, and one whose keys are integers
    of two widths, since `from_dict` does not say which it takes.
    """
    for name, content in other_maps(type).items():
        question = "a dict whose values are lists" if name == "of-sequences" else ""
        call = write(value=as_argument(content)).named(name).may_refuse(question)
        call.must_return(Serialised("MapProto", as_stored(content)))
    empty = Map(two_keys(type).window(0, 0), [])
    call = write(value=as_argument(empty)).named("empty").may_refuse("an empty dict")
    call.must_return(Serialised("MapProto", Fields(keys=[], string_keys=[], values=as_stored([]))))
    if type is not INT64:
        return
    tensor = six_elements(type)
    keys = {1: Tensor.of("INT8", [], [1]), 999: Tensor.of(INT64, [], [999])}
    for name, order in (("widening-keys", [1, 999]), ("narrowing-keys", [999, 1])):
        given = [Array(keys[key], "scalar") for key in order]
        widened = Map(Tensor.of(INT64, [2], order), [tensor, tensor])
        call = write(value={"keys": given, "values": as_argument(widened.values)}).named(name)
        call.may_refuse("keys of two widths")
        call.must_return(Serialised("MapProto", as_stored(widened)))


@rule(stated_in=MAP_PROTO)
def test_a_dict_that_no_map_can_hold_is_refused(write: WriteMap, type: ElementType) -> None:
    """Keys are integers or strings, and neither keys nor values change type within a map."""
    tensor = six_elements(type)
    other = six_elements(DOUBLE if type is FLOAT else FLOAT)
    two_values = as_argument([tensor, tensor])
    dicts: dict[str, Value] = {
        "mixed-values": as_argument(Map(two_keys(type), [tensor, other])),
        "float-keys": as_argument(Map(other.window(0, 2), [tensor, tensor])),
        "mixed-keys": {"keys": [1, "a"], "values": two_values},
    }
    if type is STRING:
        dicts["mixed-unicode"] = {
            "keys": [1, 2],
            "values": [Array(tensor, "unicode"), Array(other)],
        }
    for name, value in dicts.items():
        write(value=value).named(name).must_refuse()


@rule(inferred_from=MAP_PROTO, types=only("STRING"))
def test_a_repeated_key_is_refused(write: WriteMap, type: ElementType) -> None:
    """Two keys that are the same in UTF-8 are one key, which cannot have two values."""
    values = as_argument([six_elements(type)] * 2)
    write(value={"keys": ["a", b"a"], "values": values}).named("repeated-key").must_refuse()


@rule(stated_in=MAP_PROTO)
def test_keys_and_values_are_read_in_pairs(read: ReadMap, tensor: Tensor) -> None:
    """A map has keys of its key_type, and a sequence with a value for each."""
    content = two_pairs(tensor)
    read(message=wire.write("MapProto", message_of(content))).must_return(as_returned(content))


@rule(stated_in=MAP_PROTO)
def test_each_kind_of_map_is_read(read: ReadMap, type: ElementType) -> None:
    """The values of a map may be tensors or sequences."""
    for name, content in other_maps(type).items():
        message = wire.write("MapProto", message_of(content))
        read(message=message).named(name).must_return(as_returned(content))


@rule(stated_in=MAP_PROTO)
def test_an_uneven_map_is_refused(read: ReadMap, type: ElementType) -> None:
    """A map must have as many keys as values."""
    for name, count in (("too-few-values", 1), ("too-many-values", 3)):
        uneven = Map(two_keys(type), [six_elements(type)] * count)
        read(message=wire.write("MapProto", message_of(uneven))).named(name).must_refuse()


@rule(stated_in=OPTIONAL_PROTO)
def test_an_optional_array_is_stored(write: WriteOptional, tensor: Tensor) -> None:
    """The value is in the field that elem_type names."""
    write(value=Array(tensor)).must_return(Serialised("OptionalProto", as_stored_optional(tensor)))


def without_value(elem_type: Expected) -> Expected:
    fields = Fields(elem_type=elem_type, tensor_value=None, sequence_value=None, map_value=None)
    return Serialised("OptionalProto", fields)


@rule(stated_in=OPTIONAL_PROTO)
def test_each_kind_of_optional_is_stored(write: WriteOptional, type: ElementType) -> None:
    """The value, if there is one, is in the field that elem_type names."""
    for name, content in other_optionals(type).items():
        expected = Serialised("OptionalProto", as_stored_optional(content))
        write(value=as_argument(content)).named(name).must_return(expected)
    write(value=None).named("none").must_return(without_value(Among((0, *ELEM_TYPES))))
    call = write(value=None, elem_type=TENSOR.elem_type).named("none-of-tensor")
    call.must_return(without_value(TENSOR.elem_type))


@rule(stated_in=OPTIONAL_PROTO)
def test_an_optional_tensor_is_read(read: ReadOptional, tensor: Tensor) -> None:
    """The value is in the field that elem_type names."""
    message = wire.write("OptionalProto", optional_message_of(tensor))
    read(message=message).must_return(as_returned(tensor))


@rule(stated_in=OPTIONAL_PROTO)
def test_each_kind_of_optional_is_read(read: ReadOptional, type: ElementType) -> None:
    """The value, if there is one, is in the field that elem_type names."""
    for name, content in other_optionals(type).items():
        message = wire.write("OptionalProto", optional_message_of(content))
        read(message=message).named(name).must_return(as_returned(content))
    tensor = six_elements(type)
    nested = {"elem_type": OPTIONAL.elem_type, "optional_value": optional_message_of(tensor)}
    call = read(message=wire.write("OptionalProto", nested)).named("of-optional")
    call.must_return(as_returned(tensor))
    read(message=wire.write("OptionalProto", {"elem_type": 0})).named("none").must_return(None)


@rule(inferred_from=OPTIONAL_PROTO, types=only("FLOAT"))
def test_an_optional_without_a_value_is_empty(read: ReadOptional, type: ElementType) -> None:
    """An elem_type says what the value would be, and not that there is one."""
    for elem_type in ELEM_TYPES:
        message = wire.write("OptionalProto", {"elem_type": elem_type})
        read(message=message).named(f"none-of-kind-{elem_type}").must_return(None)


@rule(stated_in=OPTIONAL_PROTO, types=only("FLOAT"))
def test_an_optional_of_no_valid_kind_is_refused(read: ReadOptional, type: ElementType) -> None:
    """The elem_type must have a valid DataType value."""
    read(message=wire.write("OptionalProto", {"elem_type": 99})).named("unknown-kind").must_refuse()
