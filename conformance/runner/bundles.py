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
from .links import InProcess, Request, Worker

PARTS = 6  # into which a bundle is split, when it is refused or crashes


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


def narrowed(
    bundle: Bundle, answer: Answer, link: Worker | InProcess, operation: str
) -> Iterator[tuple[Bundle, Answer]]:
    """Ask for ever smaller parts of a bundle, until an answer settles each."""
    # Like cases stay together, since they are likely to be refused together.
    cases = sorted(bundle.cases, key=lambda case: case.variant.split("+")[::-1])
    size = divide_up(len(cases), PARTS)
    parts = [Bundle.of(cases[start : start + size]) for start in range(0, len(cases), size)]
    answers = list(link.ask(Request(operation, [part.arguments for part in parts])))
    if len(answers) == len(parts) and all(isinstance(each, Returned) for each in answers):
        # Only the whole bundle fails, so one case for which that is wrong stands for it.
        blamed = next((case for case in cases if judge(case.requirement, answer).mismatches), None)
        if blamed:
            yield replace(bundle, cases=[blamed]), answer
        parts = [replace(p, cases=[case for case in p.cases if case is not blamed]) for p in parts]
    for part, its_answer in zip(parts, answers, strict=False):
        if part.is_settled_by(its_answer):
            yield part, its_answer
        else:
            yield from narrowed(part, its_answer, link, operation)
