"""Whether an implementation reads each tensor of a file rightly, on each target."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

from ..common.wording import count
from ..errors import CannotRun
from ..judge.arrays import ArrayOf
from ..judge.patterns import in_words
from ..judge.structure import Expected
from ..judge.verdict import Requirement, judge
from ..reports.studies import Observation, Reason, Results
from ..rules.models import graph_holding, in_files, model_files
from ..rules.tensors import through_host_floats
from ..runner.preparing import check_and_build
from ..runner.requests import Request
from ..runner.settings import Settings
from ..runner.subjects import Subject, identify, launch
from ..spec import wire
from ..spec.decoding import payloads
from ..spec.messages import Form, tensor_message, value_infos
from ..spec.schema import Message
from ..spec.tensor import Tensor
from ..tensor_files.opening import TensorFile
from ..tensor_files.tensors import FileTensor
from .steps import step

LARGEST = 3 * 2**24  # bytes that are sent at once; a whole number of elements of any type


class Way(NamedTuple):
    operation: str
    arguments: dict[str, object]
    expected: Expected


def read_by(settings: Settings, files: Iterable[tuple[str, TensorFile]]) -> tuple[Results, str]:
    """Given each file with the prefix for its tensors. Returns a conclusion too."""
    results = Results()
    with ExitStack() as cleanup:
        launched = launch(check_and_build(settings), [os.getcwd()], cleanup)
        subjects = [(each, Results()) for each in identify(launched, settings)]
        for prefix, file in files:
            for name, tensor in file.dense_parts.items():
                for subject, found in subjects if not tensor.is_attribute else ():
                    found.add(prefix + name, _read(subject, prefix + name, tensor))
    conclusions = []
    for subject, found in subjects:
        label, wrong = _label(subject), len(found.with_reason(Reason.MISREAD))
        if not found.checked_any:
            raise CannotRun(f"There is no tensor here that {label} can be asked to read.")
        conclusions.append(
            f"{label} misreads {wrong:,} of {count(wrong + len(found.same), 'tensor')}"
        )
        results.observations += found.observations
        results.same += [f"{name}, read by {label}" for name in found.same]
    return results, "; ".join(conclusions)


def _label(subject: Subject) -> str:
    return f"{subject.greeting.name} {subject.greeting.version} on {subject.target}"


def _read(subject: Subject, name: str, stored: FileTensor) -> Observation | None:
    if stored.is_segment or stored.flaw():
        return Reason.NOT_READ.of(name, "it is malformed, or a segment", where=_label(subject))
    type, start = stored.type, 0
    for tensor in _in_pieces(stored):
        ways = (
            way for way in _ways(tensor, stored.message) if subject.offers(way.operation, type.name)
        )
        if not (way := next(ways, None)):
            detail = f"no operation reads a {type} that is stored as this is"
            return Reason.NOT_READ.of(name, detail, where=_label(subject))
        [answer] = subject.link.ask(Request(way.operation, [way.arguments]))
        widened = type.name in subject.greeting.widened
        for mismatch in judge(Requirement(expected=way.expected), answer, widened).mismatches:
            pattern = mismatch.patterns[0]
            piece = f"in the elements from {start:,} on: " if tensor.shape != stored.shape else ""
            selection = [
                *subject.settings.arguments(),
                f"--type={type}",
                f"--operation={way.operation}",
            ]
            return Reason.MISREAD.of(
                name,
                f"{in_words(pattern, type, 'read')}\n{piece}{mismatch.detail}",
                where=_label(subject),
                pattern=pattern,
                expected=mismatch.expected,
                actual=mismatch.actual,
                **step(
                    "see whether that is a known fault, and which release fixes it:",
                    "run",
                    *selection,
                ),
            )
        start += tensor.size
    return None


def _in_pieces(stored: FileTensor) -> Iterator[Tensor]:
    """The tensor itself, or all of a large one as flat tensors."""
    type = stored.type
    lanes = LARGEST // max(type.width, 1)
    if not stored.lanes:
        yield Tensor.of(type, stored.shape, [])
    for words in stored.blocks(lanes):
        shape = stored.shape if stored.lanes <= lanes else [len(words) // type.lanes]
        yield Tensor.from_words(type, shape, words)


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
