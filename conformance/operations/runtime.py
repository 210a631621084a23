"""Models that a runtime loads, runs and saves. Each route to a tensor has its own decoder there.

Every valid case is asked twice, with graph optimisation off and on.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..judge.elements import Holds
from ..judge.messages import External, Saved, Stored
from ..judge.mismatch import Mismatch
from ..judge.structure import Context, Expectation, Fields, check, garbled
from ..judge.verdict import REFUSAL, Case
from ..spec import wire
from ..spec.messages import forms, model, node, tensor_message, value_info
from ..spec.schema import Message
from ..spec.storage import to_raw
from ..spec.tensor import Tensor
from ..spec.types import FLOAT, INT64, TYPES, UINT8, ElementType
from ..spec.values import holding, largest
from . import external, models, sparse
from .malformed import malformed, six
from .operation import Operation, Sample, numeric, only, sibling
from .reading import through_floats
from .sparse import Sparse, scattered

INDEX_TYPES = ("INT64", "INT32", "INT16", "INT8")
NARROW_INDICES = "sparse indices narrower than 64 bits"
USED_AS_DENSE = "a sparse initializer as the input of a dense operator"
SAVED_RULE = "onnx.proto, raw_data and external_data: little-endian, in a saved model as in any"
Holder = Callable[[dict[str, Message]], dict[str, list[Message]]]  # tensors by name, to a graph


def as_initializers(held: dict[str, Message]) -> dict[str, list[Message]]:
    graph: dict[str, list[Message]] = {}
    for name, message in held.items():
        if "values" in message:
            named = message | {"values": message["values"] | {"name": name}}
            graph.setdefault("sparse_initializer", []).append(named)
        else:
            graph.setdefault("initializer", []).append(message | {"name": name})
    return graph


def as_constants(held: dict[str, Message]) -> dict[str, list[Message]]:
    nodes = [
        node("Constant", [], name, **{"sparse_value" if "values" in message else "value": message})
        for name, message in held.items()
    ]
    return {"node": nodes}


HOLDERS: dict[str, Holder] = {"initializer": as_initializers, "constant": as_constants}


def _files(
    type: ElementType,
    graph: dict[str, list[Message]],
    outputs: Any,
    *nodes: Message,
    kind: str = "tensor_type",
) -> dict[str, bytes]:
    """A model of `graph` and then `nodes`, whose `outputs` are names of values of `type`."""
    # Transpose takes the 8-bit floats from the opset that brought the 4-bit integers.
    late = type.opset == 19 and any(each["op_type"] == "Transpose" for each in nodes)
    whole = graph | {
        "node": [*graph.get("node", []), *nodes],
        "output": [value_info(name, type, shape, kind) for name, shape in outputs.items()],
    }
    return {"model.onnx": wire.write("ModelProto", model(type, 21 if late else None, **whole))}


def _shapes(tensors: dict[str, Tensor]) -> dict[str, Any]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _twice(variant: str, expected: Any, may_refuse: str = "", **arguments: Any) -> Iterator[Case]:
    for optimise in (False, True):
        name = "+".join(filter(None, [variant, "optimised" * optimise]))
        yield Case(name, arguments | {"optimise": optimise}, expected, may_refuse)


def _transposed(tensor: Tensor) -> Tensor:
    order = np.arange(tensor.size).reshape(tensor.shape).T
    elements = tensor.words.reshape(-1, tensor.type.lanes)
    return Tensor.from_words(tensor.type, order.shape, elements[order.ravel()])


def inline(hold: Holder, sample: Sample) -> Iterator[Case]:
    tensor, type = sample.tensor, sample.tensor.type
    # They differ, or the optimiser would keep only one of them.
    tensors = dict(zip(forms(type), (tensor, sibling(tensor)), strict=False))
    graph = hold({form: tensor_message(held, form) for form, held in tensors.items()})
    expected = [Holds(held, through_floats(type, form)) for form, held in tensors.items()]
    yield from _twice("", expected, files=_files(type, graph, _shapes(tensors)))


def inline_malformed(hold: Holder, type: ElementType) -> Iterator[Case]:
    for form in forms(type):
        for bad in malformed(type, form):
            expected = [Holds(six(type), any_nan=True)] if bad.question else REFUSAL
            files = _files(type, hold({"w": bad.message}), {"w": [None]})
            yield Case(
                f"{bad.name}+{form}", {"files": files, "optimise": False}, expected, bad.question
            )


def outside(hold: Holder, sample: Sample) -> Iterator[Case]:
    tensors = {"shared": sample.tensor, "alone": sibling(sample.tensor)}
    messages, files = external.place(tensors)
    files |= _files(sample.tensor.type, hold(messages), _shapes(tensors))
    yield from _twice("", [Holds(tensor) for tensor in tensors.values()], files=files)


def outside_short(hold: Holder, type: ElementType) -> Iterator[Case]:
    for case in external.read_short(type):
        graph = hold({"w": wire.read("TensorProto", case.arguments["message"])})
        files = case.arguments["files"] | _files(type, graph, {"w": [None]})
        yield replace(case, arguments={"files": files, "optimise": False})


def _densify(
    variant: str, hold: Holder, tensors: dict[str, Sparse], form: str = "raw", may_refuse: str = ""
) -> Iterator[Case]:
    """A runtime may return a sparse output as it is, so an operator reads each one first."""
    graph = hold({f"{name}-in": tensor.message(form) for name, tensor in tensors.items()})
    nodes = [node("Transpose", [f"{name}-in"], name) for name in tensors]
    dense = [_transposed(tensor.dense()) for tensor in tensors.values()]
    files = _files(dense[0].type, graph, _shapes(dict(zip(tensors, dense, strict=True))), *nodes)
    yield from _twice(variant, [Holds(tensor) for tensor in dense], may_refuse, files=files)


def sparse_values(hold: Holder, sample: Sample) -> Iterator[Case]:
    yield from _densify(
        "",
        hold,
        scattered(sample.tensor),
        may_refuse=USED_AS_DENSE if hold is as_initializers else "",
    )


def _marking(type: ElementType, where: Any, dims: tuple[int, ...]) -> Sparse:
    """Indices of `type`, and at each a byte that is not zero."""
    marks = holding(UINT8, np.arange(len(where)) % 255 + 1)
    return Sparse(marks, holding(type, np.asarray(where)), dims)


def _index_cases(name: str, tensor: Sparse) -> Iterator[Case]:
    question = NARROW_INDICES * (tensor.indices.type is not INT64)
    for form in ("raw", "typed"):
        yield from _densify(f"{name}+{form}", as_constants, {"w": tensor}, form, question)


def sparse_indices(sample: Sample) -> Iterator[Case]:
    """The sample gives the gaps between indices, which go as high as the type and 3 bytes allow."""
    type = sample.tensor.type
    dims = (min(258, largest(type) - 1), min(300, largest(type)))
    rooms = {"flat": min(math.prod(dims), largest(type) + 1), "per-axis": math.prod(dims)}
    for name, room in rooms.items():
        words = sample.tensor.words[:room].astype(np.uint64)
        flat = np.cumsum(words % np.uint64(room // max(len(words), 1)) + 1).astype(int) - 1
        where = flat if name == "flat" else np.stack(np.unravel_index(flat, dims), axis=1)
        yield from _index_cases(name, _marking(type, where, dims))


def indices_in_range_either_way(type: ElementType) -> Iterator[Case]:
    """Most swapped indices are out of range, and that refusal would pass as an open outcome."""
    if swapped := {"INT16": 1, "INT32": 1 << 16}.get(type.name):
        dims = (1, swapped + 257)
        yield from _index_cases("swap-in-range+flat", _marking(type, [256], dims))
        yield from _index_cases("swap-in-range+per-axis", _marking(type, [[0, 256]], dims))


def _number(sample: Sample, below: int) -> int:
    return zlib.crc32(to_raw(sample.tensor)) % below


def shapes(sample: Sample) -> Iterator[Case]:
    """Shape inference, the optimiser and the kernel each read the shape for themselves."""
    fill = holding(INT64, np.array([_number(sample, 2**32) << 24 | 1]))
    dims = (_number(sample, 256) + 257, 2)
    filled = Tensor.from_words(INT64, dims, np.repeat(fill.words, math.prod(dims)))
    nodes = [
        node("ConstantOfShape", ["dims"], "filled", value=tensor_message(fill)),
        node("Reshape", ["filled", "reversed"], "reshaped"),
    ]
    expected = [Holds(filled), Holds(replace(filled, shape=dims[::-1]))]
    for form in forms(INT64):
        operands = {"dims": np.array(dims), "reversed": np.array(dims[::-1])}
        held = {name: tensor_message(holding(INT64, k), form) for name, k in operands.items()}
        for name, hold in HOLDERS.items():
            files = _files(
                INT64, hold(held), {"filled": [None, None], "reshaped": [None, None]}, *nodes
            )
            yield from _twice(f"{name}+{form}", expected, files=files)


@dataclass(frozen=True)
class Stores(Expectation):
    """A saved graph. An optimiser may choose what it stores, but not the bytes of a value.

    `values` has each value that is constant, by name. If one node is left of several, its last
    input is `fused`, under whatever name.
    """

    values: dict[str, Tensor | Sparse]
    fused: Tensor | None
    files: dict[str, Any]

    def check(self, actual: Any, at: str, context: Context) -> Mismatch | None:
        graph = actual or {}
        nodes, values = graph.get("node", []), dict(self.values)
        if self.fused and len(nodes) == 1:
            values |= dict.fromkeys(nodes[0].get("input", [])[-1:], self.fused)
        stored = dict(_stored_in(graph, at))
        given = {*stored, *(held.get("name") for held in graph.get("input", []))}
        given |= {name for each in nodes for name in each.get("output", [])}
        used = [held.get("name") for held in graph.get("output", [{}])]
        used += [name for each in nodes for name in each.get("input", [])]
        if not given >= set(used) or not stored.keys() & values.keys():
            return garbled(at, f"a graph that has the values {used}", sorted(stored))
        for name in sorted(stored.keys() & values.keys()):
            message, place = stored[name]
            if mismatch := check(self._expected(values[name], message), message, place, context):
                return mismatch
        if nodes or len(self.values) > len(stored):
            left = [each.get("op_type", "") for each in nodes]
            context.choices["the nodes that a saved model keeps"] = " ".join(left) or "none"
        return None

    def _expected(self, value: Tensor | Sparse, message: Message) -> Any:
        if isinstance(value, Sparse) and "values" in message:
            indices = message.get("indices", {})
            by_code = {TYPES[name].code: TYPES[name] for name in INDEX_TYPES}
            type = by_code.get(indices.get("data_type"), INT64)
            where = value.indices.words.astype(int)
            if len(indices.get("dims", [])) == 2:
                where = np.stack(np.unravel_index(where, value.dims), axis=1)
            type = type if where.max(initial=0) <= largest(type) else INT64
            return Fields(
                values=self._expected(value.values, message["values"]),
                indices=self._expected(holding(type, where), indices),
                dims=list(value.dims),
            )
        tensor = value.dense() if isinstance(value, Sparse) else value
        return External(tensor, files=self.files) if "external_data" in message else Stored(tensor)


def _stored_in(graph: Message, at: str) -> Iterator[tuple[str, tuple[Message, str]]]:
    """Each tensor's name, with its message and an expression for that."""
    for field in ("initializer", "sparse_initializer"):
        for index, message in enumerate(graph.get(field, [])):
            yield (
                message.get("values", message).get("name", ""),
                (message, f"{at}.{field}[{index}]"),
            )
    for index, each in enumerate(graph.get("node", [])):
        if each.get("op_type") == "Constant":
            for name, held in zip(each.get("output", []), each.get("attribute", []), strict=False):
                for field in held.keys() & {"t", "sparse_tensor"}:
                    yield name, (held[field], f"{at}.node[{index}].attribute[0].{field}")


def _saving(
    files: dict[str, bytes], values: dict[str, Any], fused: Tensor | None = None
) -> Iterator[Case]:
    expected = Saved(lambda saved: Fields(graph=Stores(values, fused, saved)))
    yield from _twice("", expected, files=files, external=False)
    yield from _twice("external", expected, files=files, external=True)


def save_constants(sample: Sample) -> Iterator[Case]:
    values = {"w": sample.tensor, "c": sibling(sample.tensor)}
    graph = as_initializers({"w": tensor_message(values["w"])})
    graph |= as_constants({"c": tensor_message(values["c"])})
    yield from _saving(_files(sample.tensor.type, graph, _shapes(values)), values)


def save_folded(sample: Sample) -> Iterator[Case]:
    tensor = sample.tensor
    graph = as_initializers({"w": tensor_message(tensor)})
    files = _files(tensor.type, graph, {"y": tensor.shape[::-1]}, node("Transpose", ["w"], "y"))
    yield from _saving(files, {"w": tensor, "y": _transposed(tensor)})


def save_sparse(sample: Sample) -> Iterator[Case]:
    """With no zero among the values, since a writer may leave those out."""
    tensor = sample.tensor
    words = (
        tensor.words | tensor.words.dtype.type(1) if numeric(tensor.type) else tensor.words + b"'"
    )
    flat = scattered(tensor.with_words(words))["flat"]
    yield from _saving(
        _files(
            tensor.type,
            as_initializers({"w": flat.message()}),
            {"w": flat.dims},
            kind="sparse_tensor_type",
        ),
        {"w": flat},
    )


def save_fused(sample: Sample) -> Iterator[Case]:
    """Two nodes that can become one, with an operand that the optimiser works out itself."""
    type = sample.tensor.type
    if type is FLOAT:  # whole numbers, so that each product is exact
        weights = (sample.tensor.words % 2**20).astype(int).reshape(1, 1, -1)
        weights = np.append(weights, [[[1]]], axis=2)
        operands, fused = {"w": weights, "k": np.array(3)}, 3 * weights
        nodes = [node("Conv", ["x", "w"], "t"), node("Mul", ["t", "k"], "y")]
    else:
        sides = np.array([_number(sample, 2**16) + 257, 2])
        operands, fused = {"first": np.array([0]), "sides": sides}, np.append(0, sides)
        nodes = [
            node("Shape", ["x"], "shape"),
            node("Gather", ["shape", "zero"], "side"),
            node("Unsqueeze", ["side", "first"], "leading"),
            node("Concat", ["leading", "sides"], "target", axis=0),
            node("Reshape", ["x", "target"], "y"),
        ]
        operands["zero"] = np.array(0)
    values = {name: holding(type, operand) for name, operand in operands.items()}
    graph = as_initializers({name: tensor_message(tensor) for name, tensor in values.items()})
    graph["input"] = [value_info("x", type, [None] * 3)]
    yield from _saving(_files(type, graph, {"y": [None] * 3}, *nodes), values, holding(type, fused))


def _in_operators(type: ElementType) -> bool:
    return type.in_operators


OPERATIONS = [
    *(
        Operation(
            f"runtime.{name}",
            models.RULE,
            partial(inline, hold),
            fixed=partial(inline_malformed, hold),
            applies=_in_operators if hold is as_constants else bool,
        )
        for name, hold in HOLDERS.items()
    ),
    *(
        Operation(
            f"runtime.external.{name}",
            external.RULE,
            partial(outside, hold),
            fixed=partial(outside_short, hold),
            applies=(lambda t: numeric(t) and t.in_operators) if hold is as_constants else numeric,
        )
        for name, hold in HOLDERS.items()
    ),
    *(
        Operation(
            f"runtime.sparse.{name}",
            sparse.RULE,
            partial(sparse_values, hold),
            applies=lambda t: sparse.has_zero(t) and t.in_operators,
        )
        for name, hold in HOLDERS.items()
    ),
    Operation(
        "runtime.sparse.indices",
        sparse.RULE,
        sparse_indices,
        fixed=indices_in_range_either_way,
        applies=only(*INDEX_TYPES),
    ),
    Operation(
        "runtime.shape",
        "ConstantOfShape and Reshape: an INT64 input gives the output's shape",
        shapes,
        applies=only("INT64"),
    ),
    Operation("runtime.saved.constant", SAVED_RULE, save_constants, applies=_in_operators),
    Operation("runtime.saved.folded", SAVED_RULE, save_folded, applies=_in_operators),
    Operation("runtime.saved.sparse", SAVED_RULE, save_sparse, applies=sparse.has_zero),
    Operation("runtime.saved.fused", SAVED_RULE, save_fused, applies=only("FLOAT", "INT64")),
]
