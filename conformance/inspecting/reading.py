"""Whether an implementation reads each tensor of a file rightly, on each target."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from ..common.wording import count
from ..errors import CannotRun
from ..judge.arrays import ArrayOf
from ..judge.patterns import in_words
from ..judge.structure import Expected
from ..judge.verdict import Requirement, judge
from ..reports.model import Observation
from ..rules.models import graph_holding, in_files, model_files
from ..rules.tensors import through_host_floats
from ..runner.preparing import check_and_build
from ..runner.requests import Request
from ..runner.settings import Settings
from ..runner.subjects import Subject, identify, launch
from ..spec import wire
from ..spec.decoding import MalformedTensor, decode, header_of, payloads, raw_bytes
from ..spec.messages import Form, tensor_message, value_infos
from ..spec.schema import Message
from ..spec.storage import from_raw
from ..spec.tensor import Tensor
from ..tensor_files.opening import TensorFile

LARGEST = 3 * 2**24  # bytes that are sent of one tensor; a whole number of elements of any type


class Way(NamedTuple):
    operation: str
    arguments: dict[str, object]
    expected: Expected


def read_by(settings: Settings, file: TensorFile) -> tuple[list[Observation], str]:
    """What went wrong, and a conclusion."""
    observations: list[Observation] = []
    conclusions = []
    with ExitStack() as cleanup:
        launched = launch(check_and_build(settings), [os.getcwd()], cleanup)
        for subject in identify(launched, settings):
            label = f"{subject.greeting.name} {subject.greeting.version} on {subject.target}"
            found = list(_read(subject, label, file))
            wrong = sum(each.fails for each in found)
            tried = len(file.dense_parts()) - (len(found) - wrong)
            if file.tensors and not tried:
                raise CannotRun(f"{label} can be asked to read no tensor of {file.path}.")
            conclusions.append(f"{label} misreads {wrong:,} of {count(tried, 'tensor')}")
            observations += found
    return observations, "; ".join(conclusions)


def _read(subject: Subject, label: str, file: TensorFile) -> Iterator[Observation]:
    for name, message in file.dense_parts().items():
        try:
            tensor = _first_part(message, file)
            type = tensor.type.name
            ways = [way for way in _ways(tensor, message) if subject.offers(way.operation, type)]
            reason = f"no operation reads a {tensor.type} that is stored as this is"
        except MalformedTensor:
            ways, reason = [], "it is malformed"
        if not ways:
            yield Observation(
                heading=f"Not read by {label}", subject=name, fails=False, detail=reason
            )
            continue
        operation, arguments, expected = ways[0]
        [answer] = subject.link.ask(Request(operation, [arguments]))
        widened = type in subject.greeting.widened
        for mismatch in judge(Requirement(expected=expected), answer, widened).mismatches[:1]:
            pattern = mismatch.patterns[0]
            yield Observation(
                heading=f"Certain: tensors that {label} misreads",
                subject=name,
                fails=True,
                pattern=pattern,
                detail=f"{in_words(pattern, tensor.type, 'read')}\n{mismatch.detail}",
                expected=mismatch.expected,
                actual=mismatch.actual,
            )


def _first_part(message: Message, file: TensorFile) -> Tensor:
    type, raw = header_of(message)[0], raw_bytes(message, file.data)
    if raw is not None and len(raw) > LARGEST:
        return from_raw(type, [LARGEST * 8 // (type.bits * type.lanes)], raw[:LARGEST])
    tensor = decode(message, file.data)
    assert isinstance(tensor, Tensor)
    return tensor


def _ways(tensor: Tensor, message: Message) -> list[Way]:
    """For a library and for a runtime, with the tensor stored as the file has it."""
    form: Form = "raw" if {"raw_data", "external_data"} & set(payloads(message)) else "typed"
    due = ArrayOf(tensor, through_host_floats(tensor.type, form))
    held = {"w": tensor_message(tensor, form)}
    data: dict[str, bytes] = {}
    if "external_data" in payloads(message):
        held, data = in_files({"w": tensor})
    main = graph_holding(tensor.type, "initializer", held, outputs=value_infos({"w": tensor}))
    run = {"files": model_files(main, tensor.type.opset, data), "optimise": False}
    serialised = wire.write("TensorProto", held["w"])
    if data:
        return [
            Way("external.lazy", {"message": serialised, "files": data}, {"first": due}),
            Way("runtime.external.initializer", run, [due]),
        ]
    return [
        Way(f"to_array.{form}", {"message": serialised}, due),
        Way("runtime.initializer", run, [due]),
    ]
