"""External data: tensors in files beside the model. A writer is judged on the files' own bytes."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..arrays.array import Array
from ..judge.arrays import ArrayOf
from ..judge.messages import ExternalTensorOf, SavedFiles, Serialised, TensorProtoOf
from ..judge.structure import Expected, Fields, OneOf, Unchanged
from ..operations.call import Call
from ..operations.external import (
    LoadArrays,
    LoadExternal,
    ReadExternal,
    ReadLarge,
    SaveArrays,
    SaveAtOffsets,
    SaveExternal,
)
from ..rules import malformed
from ..rules.models import in_files, model_files
from ..rules.rule import numeric, only, rule
from ..rules.samples import A_FEW_FOR_FILES
from ..rules.tensors import sibling, six_elements
from ..spec import wire
from ..spec.builder import MODEL, PAGE
from ..spec.messages import (
    constant_node,
    external_message,
    graph,
    model_bytes,
    node,
    tensor_message,
    value_info,
    value_infos,
)
from ..spec.schema import ENUMS, Message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import BOOL, FLOAT, INT64, ElementType
from ..spec.values import from_values

EXTERNAL_DATA = "onnx.proto, external_data"


def three_tensors(tensor: Tensor) -> dict[str, Tensor]:
    return {"w": tensor, "c": sibling(tensor), "s": tensor.with_words(tensor.words[::-1])}


def graph_of_three(tensor: Tensor, messages: Mapping[str, Message]) -> Message:
    """`w` is an initializer, `c` an attribute, and `s` an initializer of a subgraph."""

    def branch(name: str, initializers: list[Message]) -> Message:
        nodes, outputs = [node("Not", ["flag"], [name])], [value_info(name, BOOL, [])]
        return graph(name=name, nodes=nodes, initializers=initializers, outputs=outputs)

    then, otherwise = branch("then", [messages["s"]]), branch("else", [])
    return graph(
        nodes=[
            constant_node(tensor.type, "c", messages["c"]),
            node("If", ["flag"], ["chosen"], then_branch=then, else_branch=otherwise),
        ],
        initializers=[messages["w"]],
        inputs=[value_info("flag", BOOL, [])],
        outputs=value_infos({"w": tensor, "c": tensor}),
    )


def keeps_three(tensor: Tensor, stored: Callable[[Tensor], Expected]) -> Expected:
    tensors = three_tensors(tensor)
    then = Fields(g=Fields(initializer=[stored(tensors["s"])]))
    otherwise = Fields(g=Fields(initializer=[]))
    constant = Fields(attribute=[Fields(t=stored(tensors["c"]))])
    nodes = [constant, Fields(attribute=[then, otherwise])]
    return Fields(graph=Fields(initializer=[stored(tensors["w"])], node=nodes))


def in_a_file(tensor: Tensor, files: Mapping[str, object]) -> Expected:
    outside = ExternalTensorOf(tensor, files=files)
    if tensor.size:
        return outside
    outcomes = {"is external": outside, "stays inside": TensorProtoOf(tensor)}
    return OneOf("saving an empty tensor", outcomes)


@rule(stated_in=EXTERNAL_DATA, samples=A_FEW_FOR_FILES, types=numeric)
def test_saved_tensors_point_at_their_bytes(save: SaveExternal, tensor: Tensor) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long.

    An empty tensor may stay inside the model.
    """
    inline = {
        name: tensor_message(held, "raw", name) for name, held in three_tensors(tensor).items()
    }
    model = model_bytes(graph_of_three(tensor, inline), tensor.type.opset)
    expected = SavedFiles(lambda files: keeps_three(tensor, lambda held: in_a_file(held, files)))
    save(model=model, one_file=True, times=2).named("one-file-twice").must_return(expected)
    save(model=model, one_file=False, times=1).named("many-files").must_return(expected)


@rule(stated_in=EXTERNAL_DATA, types=only("FLOAT"))
def test_a_second_save_points_at_the_right_bytes(save: SaveExternal, type: ElementType) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long.

    Nothing forbids a file to have other bytes too. So a save over an earlier one may keep the old
    copy, although the file then grows each time. It may also refuse.
    """
    tensor = six_elements(type)
    main = graph(
        initializers=[tensor_message(tensor, name="w")], outputs=value_infos({"w": tensor})
    )

    def model(files: Mapping[str, object]) -> Expected:
        data = [each for name, each in files.items() if name != MODEL and isinstance(each, bytes)]
        copies = sum(each.count(to_raw(tensor)) for each in data)
        label = "keeps the old bytes too" if copies > 1 else "replaces the old bytes"
        kept = Fields(graph=Fields(initializer=[in_a_file(tensor, files)]))
        return OneOf("the data file after a second save", {label: kept})

    call = save(model=model_bytes(main, type.opset), one_file=True, times=2).named("over-the-old")
    call.may_refuse("a save over an earlier one").must_return(SavedFiles(model))


@rule(stated_in=EXTERNAL_DATA, types=numeric)
def test_chosen_offsets_lose_no_tensor(save: SaveAtOffsets, type: ElementType) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long.

    A writer may move a tensor from the offset that was asked for.
    """
    tensors = three_tensors(six_elements(type))
    size = len(to_raw(tensors["w"]))
    inline = [tensor_message(tensor, name=name) for name, tensor in tensors.items()]
    model = model_bytes(graph(initializers=inline, outputs=value_infos(tensors)), type.opset)

    def saved(files: Mapping[str, object]) -> Expected:
        initializers = [in_a_file(tensor, files) for tensor in tensors.values()]
        return Fields(graph=Fields(initializer=initializers))

    for name, offsets in {
        "end-to-end": [0, size, 2 * size],
        "aligned": [PAGE, 2 * PAGE, 3 * PAGE],
        "odd": [1, size + 4, 2 * size + 7],
        "backwards": [2 * PAGE, PAGE, 0],
        "middle-last": [0, 2 * size, size],
    }.items():
        call = save(model=model, offsets=offsets).named(name)
        call.must_return(SavedFiles(saved))


def read_far_apart(read: ReadLarge, offset: int, elements: int) -> tuple[Call[Array], Tensor]:
    """A tensor that is zero but for its two ends, its middle, and each 2 GiB in it."""
    marks = six_elements(FLOAT)
    boundaries = range(2**31 // FLOAT.width, elements, 2**31 // FLOAT.width)
    indices = sorted({0, elements // 2, elements - 1, *boundaries, *(n - 1 for n in boundaries)})
    length = elements * FLOAT.width
    weights = external_message(marks, "w", location="large.bin", offset=offset, length=length)
    picked = marks.window(0, len(indices))
    main = graph(
        nodes=[node("Gather", ["w", "indices"], ["picked"])],
        initializers=[
            weights | {"dims": [elements]},
            tensor_message(from_values(INT64, indices), "typed", "indices"),
        ],
        outputs=value_infos({"picked": picked}),
    )
    chunks = [
        (offset + index * FLOAT.width, to_raw(picked.window(number, 1)))
        for number, index in enumerate(indices)
    ]
    model = model_bytes(main, FLOAT.opset)
    return read(model=model, size=offset + length, chunks=chunks, indices=indices), picked


@rule(stated_in=EXTERNAL_DATA, types=only("FLOAT"))
def test_a_tensor_of_many_pages_is_read(read: ReadLarge, type: ElementType) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long."""
    call, picked = read_far_apart(read, offset=2**16, elements=2**16 + 3)
    call.named("256-kib").must_hold(picked)


@rule(stated_in=EXTERNAL_DATA, types=only("FLOAT"), deep_only=True)
def test_sizes_and_offsets_go_past_32_bits(read: ReadLarge, type: ElementType) -> None:
    """`offset` and `length` are counts of bytes, with no limit."""
    call, picked = read_far_apart(read, offset=2**32 + PAGE, elements=2**29 + 2**10)
    call.named("past-2-gib").must_hold(picked)


@rule(stated_in=EXTERNAL_DATA, samples=A_FEW_FOR_FILES, types=numeric)
def test_loading_brings_in_just_those_bytes(load: LoadExternal, tensor: Tensor) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long."""
    messages, data = in_files(three_tensors(tensor))
    files = model_files(graph_of_three(tensor, messages), tensor.type.opset, data)
    load(files=files).must_return(Serialised("ModelProto", keeps_three(tensor, TensorProtoOf)))


@rule(stated_in=EXTERNAL_DATA, samples=A_FEW_FOR_FILES, types=numeric)
def test_a_tensor_is_read_from_its_file(read: ReadExternal, tensor: Tensor) -> None:
    """A tensor's raw_data is in the file at `location`, from `offset`, and `length` bytes long.

    The message stays external.
    """
    messages, files = in_files({"w": tensor, "c": sibling(tensor)})
    external = Serialised("TensorProto", Fields(raw_data=None, data_location=ENUMS["EXTERNAL"]))
    read(message=wire.write("TensorProto", messages["w"]), files=files).must_return(
        {"first": ArrayOf(tensor), "second": ArrayOf(tensor), "message": Unchanged(external)}
    )


@rule(inferred_from=EXTERNAL_DATA, types=numeric)
def test_too_few_bytes_in_the_file_are_refused(read: ReadExternal, type: ElementType) -> None:
    """A reader cannot take elements from past the end of the file, or past `length`."""
    for short in malformed.short_files(type):
        message = wire.write("TensorProto", short.message)
        read(message=message, files=short.files).named(short.name).must_refuse(six_elements(type))


@rule(stated_in=EXTERNAL_DATA, samples=A_FEW_FOR_FILES, types=numeric)
def test_arrays_are_saved_as_raw_data_is(save: SaveArrays, tensor: Tensor) -> None:
    """The bytes in the file are those that raw_data would have."""
    tensors = [tensor, sibling(tensor)]

    def model(files: Mapping[str, object]) -> Expected:
        initializers = [in_a_file(each, files) for each in tensors]
        return Fields(graph=Fields(initializer=initializers))

    arrays = [Array(each) for each in tensors]
    for name, one_file in (("one-file", True), ("many-files", False)):
        call = save(arrays=arrays, data_type=tensor.type.code, one_file=one_file)
        call.named(name).must_return(SavedFiles(model))


@rule(stated_in=EXTERNAL_DATA, samples=A_FEW_FOR_FILES, types=numeric)
def test_arrays_are_loaded_as_raw_data_is(load: LoadArrays, tensor: Tensor) -> None:
    """The bytes in the file are those that raw_data would have."""
    tensors = {"w": tensor, "c": sibling(tensor)}
    messages, data = in_files(tensors)
    files = model_files(graph(initializers=list(messages.values())), tensor.type.opset, data)
    load(files=files).must_return([ArrayOf(each) for each in tensors.values()])
