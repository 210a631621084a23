"""The `right` implementation with one mistake in each area. `wrong_areas:adapter_NAME` is one."""

import re
from types import SimpleNamespace

import numpy as np
import right
import right_models as models
from onnx import MapProto, ModelProto, SparseTensorProto, TensorProto

RIGHT = right.OPERATIONS


def swap(data):
    whole = len(data) // 8 * 8
    return np.frombuffer(data[:whole], "u8").byteswap().tobytes() + data[whole:]


def swap_tensors(message):
    for tensor in models.tensors_in(message):
        if tensor.data_type == TensorProto.INT64 and tensor.raw_data:
            tensor.raw_data = swap(tensor.raw_data)
    return message.SerializeToString()


def swap_files(files):
    """As a host that forgot to swap has each INT64."""
    model = swap_tensors(ModelProto.FromString(files["model.onnx"]))
    return {name: swap(data) for name, data in files.items()} | {"model.onnx": model}


def before(operation, name, spoil):
    """The operation, given a spoilt argument."""

    def function(**arguments):
        return RIGHT[operation](**arguments | {name: spoil(arguments[name])})

    return {operation: function}


def after(operation, spoil):
    return {operation: lambda **arguments: spoil(RIGHT[operation](**arguments))}


def swapping(kind):
    return lambda data: swap_tensors(kind.FromString(data))


def editing(edit):
    def spoil(files):
        model = ModelProto.FromString(files["model.onnx"])
        edit(model.graph)
        return files | {"model.onnx": model.SerializeToString()}

    return spoil


def rename(graph):
    """Allowed in itself: each initializer gets another name, and an Identity gives the old one."""
    nodes = list(graph.node)
    del graph.node[:]
    for tensor in graph.initializer:
        graph.node.add(op_type="Identity", input=[f"{tensor.name}2"], output=[tensor.name])
        tensor.name += "2"
    graph.node.extend(nodes)


def rename_and_swap(graph):
    rename(graph)
    graph.initializer[0].raw_data = swap(graph.initializer[0].raw_data)


def keep_nothing(files):
    return {"model.onnx": files["model.onnx"]}


def reverse_keys(message):
    map = MapProto.FromString(message)
    map.keys.reverse()
    return map.SerializeToString()


def junk_for_empty(value):
    return (
        RIGHT["map.write"](value) if len(value["keys"]) else MapProto(keys=[7]).SerializeToString()
    )


def junk_for_invalid(message):
    strings = TensorProto.FromString(message).string_data
    return np.array(["junk"]) if strings in ([b"a\0"], [b"\xff"]) else right.to_array(message)


def dirty_buffer(message):
    return right.to_array(message).tolist()


RUNS = [id for id in RIGHT if re.match(r"runtime\.(init|const|external|sparse|shape)", id)]
SAVES = [id for id in RIGHT if ".saved." in id]
# By name: a pattern that must be among its findings, and the operations. The type is INT64.
MISTAKES = {
    "saves_host_order": ("byte-swap", after("external.save", swap_files)),
    "loses_files": ("dangling", after("external.save", keep_nothing)),
    "loses_the_model": ("garbled", after("model_container.save", lambda files: {})),
    "loads_host_order": ("byte-swap", before("external.load", "files", swap_files)),
    "stays_external": ("field", {"external.load": lambda files: files["model.onnx"]}),
    "reverses_keys": ("value", after("map.write", reverse_keys)),
    "junk_map": ("value", {"map.write": junk_for_empty}),
    "drops_items": ("value", after("sequence.read", lambda items: items[:-1])),
    "no_list": ("garbled", after("sequence.read", len)),
    "no_dict": ("garbled", after("map.read", list)),
    "no_array": ("garbled", {"to_array.raw": dirty_buffer}),
    "no_bytes": ("garbled", after("to_bytes", list)),
    "sparse_swapped": ("byte-swap", after("sparse.write", swapping(SparseTensorProto))),
    "sparse_transposed": ("shape", after("sparse.read", np.transpose)),
    "json_swapped": ("byte-swap", before("text.json.write", "model", swapping(ModelProto))),
    "textproto_cut": (
        "garbled",
        after("text.textproto.write", lambda text: text + b"ir_version: x"),
    ),
    "printer_elides": (
        "garbled",
        after("text.onnx.write", lambda t: re.sub(rb"w = \{.*?\}", b"w = ...", t)),
    ),
    "parser_negates": (
        "unexplained",
        before("text.onnx.read", "text", lambda t: t.replace(b"-", b"")),
    ),
    "checks_nothing": ("accepted", {"checker": lambda message: None}),
    "checks_no_files": ("accepted", {"checker.external": lambda files: None}),
    "checker_swaps": ("refused", before("checker.sparse", "message", swapping(SparseTensorProto))),
    "infers_swapped": ("value", before("shape_inference", "model", swapping(ModelProto))),
    "converter_swaps": ("byte-swap", after("version_converter", swapping(ModelProto))),
    "evaluator_swaps": ("byte-swap", before("reference.bitcast", "model", swapping(ModelProto))),
    "offsets_swapped": ("byte-swap", after("external.offsets", swap_files)),
    "feed_swaps": ("byte-swap", after("runtime.input.feed", lambda array: array.byteswap())),
    "overruns": ("overrun", after("runtime.input.binding", lambda r: r | {"guards": [b"", b""]})),
    "ort_file_swapped": ("byte-swap", before("runtime.ort_format", "model", swapping(ModelProto))),
    "renames_and_swaps": ("byte-swap", after("runtime.saved.constant", editing(rename_and_swap))),
    **{f"{id.replace('.', '_')}_swaps": (None, before(id, "files", swap_files)) for id in RUNS},
    **{f"{id.replace('.', '_')}_swaps": ("byte-swap", after(id, swap_files)) for id in SAVES},
    **{
        f"{id.replace('.', '_')}_empties": ("garbled", after(id, lambda files: {"model.onnx": b""}))
        for id in SAVES
        if id != "runtime.saved.rewritten"
    },
    "rewrites_to_nothing": (
        "dropped",
        after("runtime.saved.rewritten", lambda files: {"model.onnx": b""}),
    ),
}


def adapter(name, operations, type="INT64"):
    return SimpleNamespace(name=name, version="1", types=[type], operations=operations)


globals().update({f"adapter_{name}": adapter(name, row[1]) for name, row in MISTAKES.items()})
renames = adapter("renames", {id: after(id, editing(rename))[id] for id in SAVES})
junk_strings = adapter("junk", {"to_array.typed": junk_for_invalid}, "STRING")
