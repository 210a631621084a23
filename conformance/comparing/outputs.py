"""The result for each file that a target wrote, given what varies on the control anyway."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..common.grouping import group, unique
from ..common.wording import count
from ..reports.studies import Observation, Reason, Results
from ..tensor_files.differences import ToleranceFor
from .attempts import Attempt
from .contents import Thing
from .trees import Tree, compare_trees
from .variation import symptom

MOST_FIELDS = 10  # that are listed of one graph
# Values that vary excuse none of these, unless the control has it too.
_NOT_OF_VALUES = ("type", "shape", "garbled")
# The first of these that any field of a graph has is the reason for the graph.
_WORST_FIRST = (Reason.OUTPUT_DIFFERS, Reason.VARIES, Reason.WITHIN_TOLERANCE)


@dataclass
class Outputs:
    control: Attempt
    control_again: Callable[[], Attempt]  # asked for only if something differs
    tolerance_for: ToleranceFor
    ignore: list[str]
    errors: tuple[float, float] = (0, 0)  # the largest that were tolerated: absolute, and relative

    def compare_with(self, target: Attempt) -> Results:
        ours, theirs, results = self._tree(self.control.out), self._tree(target.out), Results()
        things = compare_trees(ours, theirs, self.tolerance_for)
        for subject, members in group(things, lambda thing: thing.subject).items():
            judged = [each for thing in members if (each := self._judge(thing, target.target))]
            results.add(subject, _joined(judged))
        for name in unique(tree.name_of(p) for tree in (ours, theirs) for p in tree.ignored):
            results.add(name, Reason.IGNORED.of(name))
        special = [{tree.name_of(path) for path in tree.special} for tree in (ours, theirs)]
        for name in sorted(special[0] | special[1]):
            reason = Reason.UNREADABLE if name in special[0] & special[1] else Reason.OUTPUT_DIFFERS
            results.add(name, reason.of(name, "it is no regular file", where=target.target))
        return results

    def _tree(self, out: Path) -> Tree:
        def is_ignored(name: str) -> bool:
            path = PurePosixPath(name)
            spellings = [name, *path.parts, *map(str, path.parents[:-1])]
            return any(fnmatchcase(s, each.rstrip("/")) for s in spellings for each in self.ignore)

        return Tree.of(out, is_ignored)

    @cached_property
    def _varying(self) -> dict[tuple[str, ...], Thing]:
        """A second run that ends in another way shows nothing about the first."""
        again = self.control_again()
        if again.status != self.control.status:
            return {}
        trees = self._tree(self.control.out), self._tree(again.out)
        things = compare_trees(*trees, self.tolerance_for)
        return {t.key: t for t in things if t.difference and not t.difference.is_tolerated}

    def _judge(self, thing: Thing, target: str) -> Observation | None:
        difference, subject = thing.difference, thing.subject
        if not difference:
            return None
        if difference.is_tolerated:
            absolute, relative = difference.errors
            self.errors = max(self.errors[0], absolute), max(self.errors[1], relative)
            return difference.observed(Reason.WITHIN_TOLERANCE, subject, where=target)
        different = difference.observed(Reason.OUTPUT_DIFFERS, subject, where=target)
        again = self._varying.get(thing.key)
        if not (again and again.difference):
            return different
        if difference.pattern in _NOT_OF_VALUES and difference.pattern != again.difference.pattern:
            return different
        if not (thing.traits and again.traits):
            return Reason.VARIES.of(subject, difference.detail)
        if wrong := symptom(*again.traits, thing.traits[1]):
            return replace(different, pattern="", detail=f"it varies from run to run, but {wrong}")
        return Reason.VARIES.of(subject, "its values are not the same in two runs of the control")


def _joined(observations: list[Observation]) -> Observation | None:
    """One result for a graph, from those of its fields."""
    for reason in _WORST_FIRST:
        if worst := [each for each in observations if each.reason == reason.id]:
            details = [each.detail for each in worst[:MOST_FIELDS]]
            if worst[MOST_FIELDS:]:
                details.append(f"and {count(len(worst) - MOST_FIELDS, 'more field')}")
            return replace(worst[0], detail="\n".join(details))
    return None
