"""The expectation that a tool has kept one tensor of a model."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from ..common.grouping import group
from ..spec.builder import MODEL, SHARED
from ..spec.decoding import payloads, pointer
from ..spec.messages import is_sparse
from ..spec.placed import NAME_PATTERN, Placed
from ..spec.places import READ
from ..spec.walker import LITERALS, Stored, nodes_in, walk
from .messages import Serialised, parsed
from .mismatch import Mismatch
from .patterns import UNEXPLAINED, WRONG_BITS
from .positions import Position, Probe
from .stored import stored_as
from .structure import Context, Expectation, Fields, check

_ANY_MODEL = {MODEL: Serialised("ModelProto", Fields())}


@dataclass(frozen=True)
class Keeps(Expectation):
    """Files in which the model still has the tensor.

    A tool may move a tensor, store it otherwise, add to its name or give it another.
    """

    placed: Placed

    def check(self, actual: object, at: Position, context: Context) -> list[Mismatch]:
        if not (isinstance(actual, dict) and _has_a_model(actual)):
            return check(_ANY_MODEL, actual, at, context)
        copies = _tensors_by_name(actual[MODEL]).get(self.placed.name, [])
        model = at.then("item", MODEL).then("parsed", "ModelProto", "protobuf")
        named = model.then("named", self.placed.name)
        if not copies:
            if self._has_another_name(actual, at):
                return []
            probe = Probe(named.then("length"), 0, equal=False)
            return [Mismatch(patterns=("dropped",), detail=self._where, probes=(probe,))]
        # An inliner may keep the function that it has copied from.
        if max(Counter(copy.in_function for copy in copies).values()) > 1:
            probe = Probe(named.then("length"), len(copies), equal=False)
            return [Mismatch(patterns=("doubled",), detail=self._where, probes=(probe,))]
        mismatches = []
        for number, copy in enumerate(copies):
            mismatches += self._check_copy(copy, actual, named.then("item", number), context)
        return mismatches

    @property
    def _where(self) -> str:
        return f"it was stored as {self.placed.placement}"

    def _check_copy(
        self, copy: Stored, files: Mapping[str, object], at: Position, context: Context
    ) -> list[Mismatch]:
        dense = copy.message["values"] if is_sparse(copy.message) else copy.message
        was_typed = self.placed.placement.storage in ("typed", *LITERALS)
        is_typed = self.placed.tensor.type.field in payloads(dense)
        any_nan = (was_typed or is_typed) and self.placed.tensor.type.in_host_floats
        expected = stored_as(self.placed.value, copy.message, files, any_nan)
        mismatches = check(expected, copy.message, at, context)
        if "external" in self.placed.placement.storage and pointer(dense).get("location") == SHARED:
            mismatches = [_or_stale(mismatch) for mismatch in mismatches]
        if is_sparse(copy.message):
            return mismatches
        # A mended tool may well store the tensor in another way.
        otherwise = Probe(at.then("payloads"), payloads(dense), equal=False)
        if payloads(dense) in ([], ["external_data"]):
            return [replace(each, probes=(otherwise, *each.probes)) for each in mismatches]
        return mismatches

    def _has_another_name(self, files: Mapping[str, bytes], at: Position) -> bool:
        by_name = _tensors_by_name(files[MODEL])
        names = {"", *_merged_with(self.placed.name, files[MODEL])}
        candidates = [copy for name in names for copy in by_name.get(name, [])]
        scratch = Context(widened=False, choices={})
        return any(not self._check_copy(copy, files, at, scratch) for copy in candidates)


def _or_stale(mismatch: Mismatch) -> Mismatch:
    """In the file that it came with, wrong bits may be those of whatever has taken their place."""
    if mismatch.patterns[0] not in WRONG_BITS:
        return mismatch
    if mismatch.patterns[0] in (UNEXPLAINED, "truncated"):
        return replace(mismatch, patterns=("dangling",))
    if mismatch.conclusive:
        return mismatch
    return replace(mismatch, patterns=(*mismatch.patterns, "dangling"))


def _has_a_model(files: Mapping[str, object]) -> bool:
    model = files.get(MODEL)
    try:
        return isinstance(model, bytes) and _tensors_by_name(model) is not None
    except ValueError:
        return False


@lru_cache(maxsize=256)  # many cases share one answer, and many tools give the same one
def _tensors_by_name(model: bytes) -> dict[str, list[Stored]]:
    """By the name that we gave each, or by "" for one that has no such name."""
    tensors = walk(parsed("ModelProto", model, "protobuf"))
    return group(tensors, lambda stored: _given_name([stored.own_name, *stored.outputs]))


def _merged_with(name: str, model: bytes) -> list[str]:
    """The tensors that this one's output is now taken from, as when a tool merges equal ones."""
    sources, names = _sources(model), [name]
    for each in names:  # which grows meanwhile
        names += [source for source in sources.get(each, ()) if source not in names]
    return names


@lru_cache(maxsize=4)
def _sources(model: bytes) -> dict[str, set[str]]:
    """By the name in the output of a node that only passes a value on: that in its input."""
    sources: dict[str, set[str]] = {}
    for node in nodes_in(parsed("ModelProto", model, "protobuf")):
        if node.get("op_type") in ("Identity", READ):
            output, input = (_given_name(node.get(side, [])) for side in ("output", "input"))
            sources.setdefault(output, set()).add(input)
    return sources


def _given_name(names: list[str]) -> str:
    found = re.search(NAME_PATTERN, " ".join(names))
    return found[0] if found else ""
