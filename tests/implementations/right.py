"""A small implementation that conforms in every operation, so that each rule can be met.

It shares no code with the suite, and uses none of onnx's conversions.
"""

from types import SimpleNamespace

import numpy as np
import right_models as models
import right_tensors as tensors
from google.protobuf import json_format, text_format
from onnx import MapProto, ModelProto, OptionalProto, SequenceProto, SparseTensorProto, TensorProto
from right_tensors import DTYPES, from_proto, to_proto

KINDS = {1: "tensor", 2: "sparse_tensor", 3: "sequence", 4: "map", 5: "optional"}
TOOLS = (
    "load_save version_converter shape_inference inline compose extract textproto json onnx_text"
)
TOOLS = TOOLS.split()


def from_array(array, name):
    return to_proto(array, name).SerializeToString()


def to_array(message):
    return from_proto(TensorProto.FromString(message))


def make_typed(name, data_type, dims, values):
    array = tensors.cast(values, DTYPES[data_type]).reshape(dims)
    return to_proto(array, name, typed=True).SerializeToString()


def make_raw(name, data_type, dims, values):
    dtype = DTYPES[data_type]
    if dtype.hasobject or not (isinstance(values, bytes) or tensors.native(values).dtype == dtype):
        raise TypeError("these values cannot be the raw data of this type")
    raw = values if isinstance(values, bytes) else tensors.encode(values)
    return from_array(tensors.decode(raw, dtype, dims), name)


def type_map(data_type):
    dtype = DTYPES[data_type]
    field = tensors.field_of(dtype)
    storage = tensors.CODES[np.dtype(tensors.FIELDS.get(field, ["int32"])[0])]
    if field == "uint64_data":
        storage = TensorProto.UINT64
    return {"dtype": dtype.name, "data_type": data_type, "field": field, "storage": storage}


def kind_of(value):
    return 1 if isinstance(value, np.ndarray) else 3 if isinstance(value, list) else 4


def store(value):
    if isinstance(value, np.ndarray):
        return to_proto(value)
    if isinstance(value, dict):
        return store_map(list(value["keys"]), value["values"])
    [kind] = {kind_of(item) for item in value} or {1}
    return SequenceProto(elem_type=kind, **{f"{KINDS[kind]}_values": map(store, value)})


def store_map(keys, values):
    if len({to_proto(v).data_type for v in values if isinstance(v, np.ndarray)}) > 1:
        raise TypeError("the values have several types")
    if all(isinstance(key, str) for key in keys):
        encoded = [key.encode() for key in keys]
        return MapProto(key_type=TensorProto.STRING, string_keys=encoded, values=store(values))
    [dtype] = {np.asarray(key).dtype for key in keys}
    if dtype.kind not in "iu":
        raise TypeError("the keys are neither strings nor integers")
    return MapProto(key_type=tensors.CODES[dtype], keys=map(int, keys), values=store(values))


def store_optional(value, elem_type=None):
    if value is None:
        return OptionalProto(elem_type=elem_type or 0).SerializeToString()
    field = f"{KINDS[kind_of(value)]}_value"
    return OptionalProto(elem_type=kind_of(value), **{field: store(value)}).SerializeToString()


def fetch(message):
    if isinstance(message, SequenceProto):
        return [fetch(item) for item in getattr(message, f"{KINDS[message.elem_type]}_values")]
    if isinstance(message, MapProto):
        keys, values = [*message.keys, *message.string_keys], fetch(message.values)
        if len(keys) != len(values):
            raise ValueError("an uneven map")
        return {"keys": keys, "values": values}
    if isinstance(message, OptionalProto):
        field = message.elem_type and f"{KINDS[message.elem_type]}_value"
        return fetch(getattr(message, field)) if field and message.HasField(field) else None
    return from_proto(message)


def write_sparse(values, indices, dims):
    sparse = SparseTensorProto(values=to_proto(values), indices=to_proto(indices), dims=dims)
    return sparse.SerializeToString()


def write_model(array):
    model = ModelProto()
    model.graph.initializer.append(to_proto(array, "w"))
    model.graph.node.add(op_type="Constant").attribute.add(name="value", t=to_proto(array))
    return model.SerializeToString()


def save_external(model, one_file, times):
    files = {"model.onnx": model}
    for _ in range(times):
        files = models.save(models.load(files), one_file=one_file)
    return files


def save_arrays(arrays, data_type, one_file):
    model = ModelProto()
    model.graph.initializer.extend(map(to_proto, arrays))
    return models.save(model, one_file=one_file)


def read_lazily(message, files):
    array = from_proto(TensorProto.FromString(message), files)
    return {"first": array, "second": array, "message": message}


def check(read):
    def checker(**arguments):
        read(**arguments)

    return checker


def evaluate(model):
    return models.outputs(ModelProto.FromString(model))


def run(files, optimise):
    return models.outputs(models.load(files))


def save_optimised(files, optimise, external):
    model = models.load(files)
    return models.save(models.fold(model) if optimise else model, external)


def save_at_offsets(model, offsets):
    return models.save(parsed(model))


def read_large(model, size, chunks, indices):
    [offset] = [
        int(e.value) for e in parsed(model).graph.initializer[0].external_data if e.key == "offset"
    ]
    at = dict(chunks)
    return tensors.decode(b"".join(at[offset + 4 * n] for n in indices), DTYPES[1], [len(indices)])


def keep(files):
    return models.save(models.load(files), external=False)


def keep_outside(files, **options):
    return models.save(models.load(files))


def run_by_name(files, optimise=False, inputs=()):
    model = models.load(files)
    names = [each.name for each in model.graph.output]
    return dict(zip(names, models.outputs(model, inputs), strict=True))


def pass_on(model, array):
    if array.dtype.kind in "US":
        return array.astype(object)
    return tensors.native(array)


def fill_buffer(model, array, guard, data_type=None):
    return {"output": pass_on(model, array), "guards": [guard, guard]}


def run_as_ort_file(model):
    [tensor] = parsed(model).graph.initializer
    return {"file": models.ort_file(tensor.raw_data), "outputs": evaluate(model)}


def parsed(model):
    return ModelProto.FromString(model)


def print_model(model):
    return models.print_model(parsed(model))


def parse_model(text):
    return models.parse_model(text).SerializeToString()


OPERATIONS = {
    "from_array": from_array,
    "from_array.malformed": lambda dtype: from_array(np.zeros(2, dtype), ""),
    "make_tensor.typed": make_typed,
    "make_tensor.typed.array": make_typed,
    "make_tensor.raw_bytes": make_raw,
    "make_tensor.raw_strings": make_raw,
    "make_tensor.raw_array": make_raw,
    "round_trip": lambda array: to_array(from_array(array, "")),
    "to_array.raw": to_array,
    "to_array.typed": to_array,
    "to_array.twice": lambda message: {"message": message, "second": to_array(message)},
    "to_bytes": lambda message: tensors.encode(to_array(message)),
    "type_map": type_map,
    "cast.make_tensor": make_typed,
    "cast.saturate": lambda array, data_type: tensors.saturate(array, DTYPES[data_type]),
    "cast.e8m0": tensors.to_scales,
    "external.save": save_external,
    "external.load": lambda files: models.load(files).SerializeToString(),
    "external.lazy": read_lazily,
    "model_container.save": save_arrays,
    "model_container.load": lambda files: [*map(from_proto, models.load(files).graph.initializer)],
    "sparse.write": write_sparse,
    "sparse.read": lambda model: evaluate(model)[0],
    "sequence.write": lambda value: store(value).SerializeToString(),
    "sequence.read": lambda message: fetch(SequenceProto.FromString(message)),
    "sequence.sparse": lambda message: fetch(SequenceProto.FromString(message)),
    "map.write": lambda value: store(value).SerializeToString(),
    "map.read": lambda message: fetch(MapProto.FromString(message)),
    "optional.write": store_optional,
    "optional.read": lambda message: fetch(OptionalProto.FromString(message)),
    "model.write": write_model,
    "model.read": evaluate,
    "text.textproto.write": lambda model: text_format.MessageToString(parsed(model)).encode(),
    "text.textproto.read": lambda text: text_format.Parse(text, ModelProto()).SerializeToString(),
    "text.json.write": lambda model: json_format.MessageToJson(parsed(model)).encode(),
    "text.json.read": lambda text: json_format.Parse(text, ModelProto()).SerializeToString(),
    "text.onnx.write": print_model,
    "text.onnx.read": parse_model,
    "text.onnx.round_trip": lambda model: parse_model(print_model(model)),
    "checker": check(to_array),
    "checker.sparse": check(lambda message: from_proto(SparseTensorProto.FromString(message))),
    "checker.external": check(models.load),
    "shape_inference": lambda model: models.infer_shapes(parsed(model)).SerializeToString(),
    "version_converter": lambda model, opset: models.convert(
        parsed(model), opset
    ).SerializeToString(),
    "version_converter.operand": lambda model, opset: [
        repr(number) for number in models.last_operands(parsed(model))[0].tolist()
    ],
    "reference.constant": evaluate,
    "reference.bitcast": evaluate,
    "reference.pack": evaluate,
    "reference.dequantize": evaluate,
    "runtime.initializer": run,
    "runtime.constant": run,
    "runtime.external.initializer": run,
    "runtime.external.constant": run,
    "runtime.sparse.initializer": run,
    "runtime.sparse.constant": run,
    "runtime.sparse.indices": run,
    "runtime.shape": run,
    "runtime.saved.constant": save_optimised,
    "runtime.saved.folded": save_optimised,
    "runtime.saved.sparse": save_optimised,
    "runtime.saved.fused": save_optimised,
    "runtime.saved.rewritten": lambda files, external: save_optimised(files, True, external),
    "runtime.rewritten": run_by_name,
    "external.offsets": save_at_offsets,
    "external.large": read_large,
    "reference.model": run_by_name,
    "runtime.model": run_by_name,
    "runtime.memory.arrays": lambda model, array: [pass_on(model, array)],
    "runtime.memory.files": lambda files: run(files, False),
    "runtime.ort_format": run_as_ort_file,
    "runtime.input.feed": pass_on,
    "runtime.input.ortvalue": pass_on,
    "runtime.input.dlpack": pass_on,
    "runtime.input.update_inplace": fill_buffer,
    "runtime.input.binding": fill_buffer,
    "transform": keep,
    "transform.external": keep_outside,
    "transform.runtime": keep_outside,
    **{f"transform.{tool}": keep for tool in TOOLS},
}

adapter = SimpleNamespace(
    name="right", version="1", types=list(tensors.NAMES), operations=OPERATIONS
)
