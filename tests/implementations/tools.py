"""Tools for `transform`: some that keep a model's tensors in unusual ways, and some that do not."""

import os
from types import SimpleNamespace

import right_models as models
from onnx import TensorProto


def tool(edit):
    def transform(files):
        model = models.load(files)
        edit(model)
        return models.save(model, external=False)

    operations = {"transform": transform}
    return SimpleNamespace(name=edit.__name__, version="1", types=["FLOAT"], operations=operations)


def rename_inputs(graph, old, new):
    for node in graph.node:
        node.input[:] = [new if name == old else name for name in node.input]
        for attribute in node.attribute:
            rename_inputs(attribute.g, old, new)


@tool
def renames_initializers(model):
    for number, tensor in enumerate(model.graph.initializer):
        for output in model.graph.output:
            output.name = f"w{number}" if output.name == tensor.name else output.name
        rename_inputs(model.graph, tensor.name, f"w{number}")
        tensor.name = f"w{number}"


@tool
def merges_equal_initializers(model):
    first = {}
    for tensor in list(model.graph.initializer):
        kept = first.setdefault((tensor.raw_data, *tensor.dims), tensor.name)
        if tensor.raw_data and kept != tensor.name:
            model.graph.node.add(op_type="Identity", input=[kept], output=[tensor.name])
            model.graph.initializer.remove(tensor)


def read_the_first_of_each(model, key):
    by_name, first = {tensor.name: tensor for tensor in model.graph.initializer}, {}
    for node in model.graph.node:
        weight = by_name.get(node.input[0]) if node.op_type in ("Read", "Transpose") else None
        if weight and weight.raw_data:
            node.input[0] = first.setdefault(key(weight), weight.name)
            if node.input[0] != weight.name:
                model.graph.initializer.remove(weight)


@tool
def merges_equal_weights(model):
    read_the_first_of_each(model, lambda weight: (weight.raw_data, *weight.dims))


@tool
def merges_unequal_weights(model):
    read_the_first_of_each(model, lambda weight: weight.data_type)


@tool
def takes_a_branchs_weight_from_outside(model):
    outer = {(tensor.raw_data, *tensor.dims): tensor.name for tensor in model.graph.initializer}
    for branch in (attribute.g for node in model.graph.node for attribute in node.attribute):
        for tensor in list(branch.initializer):
            if tensor.raw_data and (equal := outer.get((tensor.raw_data, *tensor.dims))):
                branch.node.add(op_type="Identity", input=[equal], output=[tensor.name])
                branch.initializer.remove(tensor)


@tool
def puts_dummies_in_references(model):
    for node in (node for function in model.functions for node in function.node):
        for attribute in node.attribute:
            if attribute.ref_attr_name:
                attribute.t.CopyFrom(TensorProto(dims=[1], data_type=1, float_data=[0]))


@tool
def drops_functions(model):
    del model.functions[:]


@tool
def doubles_initializers(model):
    model.graph.initializer.extend(list(model.graph.initializer))


@tool
def points_nowhere(model):
    for tensor in model.graph.initializer:
        tensor.CopyFrom(TensorProto(name=tensor.name, dims=tensor.dims, data_type=1))
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="gone.bin")


@tool
def refuses_training_and_spoils_lists(model):
    if model.training_info:
        raise NotImplementedError
    for node in model.graph.node:
        for attribute in node.attribute:
            for tensor in attribute.tensors:
                tensor.raw_data = tensor.raw_data[::-1]
            if attribute.floats:
                attribute.floats[0] = 7


@tool
def refuses_everything(model):
    raise NotImplementedError


@tool
def crashes_on_defaults(model):
    if any(function.attribute_proto for function in model.functions):
        os.abort()


@tool
def drops_the_ninth_initializer(model):
    del model.graph.initializer[8:9]


@tool
def refuses_many_outputs(model):
    if len(model.graph.output) > 20:
        raise OverflowError
