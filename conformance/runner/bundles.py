"""Cases that share one call, with a piece each of its model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..common.grouping import group
from ..judge.verdict import Verdict, judge
from ..protocol.answers import Answer, Returned
from ..rules.rule import Case, joined
from ..spec.builder import Piece
from ..spec.storage import divide_up
from .links import Link
from .requests import Request

PARTS = 6  # into which a bundle is split, when it is refused or crashes
FEW = 12  # cases that are then asked one by one, since most of them will be refused alone too


@dataclass(frozen=True)
class Bundle:
    cases: list[Case]
    arguments: dict[str, object]
    shared: bool  # the model has more than the piece of one case

    @classmethod
    def of(cls, cases: list[Case]) -> Bundle:
        return cls(cases, joined(cases), shared=len(cases) > 1)

    def is_settled_by(self, answer: Answer) -> bool:
        """A result is judged for each case. A refusal or a crash may be due to any one of them."""
        return isinstance(answer, Returned) or len(self.cases) == 1

    def verdicts(self, answer: Answer, widened: bool) -> list[tuple[Case, Verdict]]:
        verdicts = []
        for case in self.cases:
            verdict = judge(case.requirement, answer, widened)
            if verdict.mismatches and self.shared:
                case = replace(case, company=self.arguments)
            verdicts.append((case, verdict))
        return verdicts


def bundled(cases: list[Case]) -> list[Bundle]:
    """Cases share a call if they have a piece each, and their other arguments are equal."""
    singles = [Bundle([case], case.given, shared=False) for case in cases if not case.has_piece]
    sharing = group((case for case in cases if case.has_piece), _rest_of_call)
    return singles + [Bundle.of(members) for members in sharing.values()]


def _rest_of_call(case: Case) -> str:
    return repr([each.family if isinstance(each, Piece) else each for each in case.given.values()])


class Split:
    """A bundle that its answer does not settle, asked again in parts. They are sent at once."""

    def __init__(self, bundle: Bundle, answer: Answer, link: Link, operation: str) -> None:
        self._bundle = bundle
        self._answer = answer
        # Like cases stay together, since they are likely to be refused together.
        cases = sorted(bundle.cases, key=lambda case: case.variant.split("+")[::-1])
        size = divide_up(len(cases), PARTS) if len(cases) > FEW else 1
        self._parts = [Bundle.of(cases[at : at + size]) for at in range(0, len(cases), size)]
        self._asked = [link.ask(Request(operation, [part.arguments])) for part in self._parts]

    def answers(self) -> Iterator[tuple[Bundle, Answer]]:
        """Each case is in one of these bundles. Some may need splitting in their turn."""
        parts, answers = self._parts, [answer for [answer] in self._asked]
        if all(isinstance(each, Returned) for each in answers):
            # Only the whole bundle fails, so one case for which that is wrong stands for it.
            cases = (case for part in parts for case in part.cases)
            blamed = next((c for c in cases if judge(c.requirement, self._answer).mismatches), None)
            if blamed:
                yield replace(self._bundle, cases=[blamed]), self._answer
            parts = [replace(p, cases=[c for c in p.cases if c is not blamed]) for p in parts]
        yield from zip(parts, answers, strict=True)
