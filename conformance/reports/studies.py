"""What `compare` and `inspect` report: one result for each thing, and its reason."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum
from typing import Any

from ..judge.mismatch import Excerpt


class Result(StrEnum):
    """Of a target against the control, or of a file against the spec or a good copy."""

    SAME = "same"
    DIFFERENT = "different"
    NOT_CHECKED = "not checked"


class Reason(Enum):
    """Each has its result and its heading. Reports store the names, so they are permanent."""

    # compare
    FAILS_ON_TARGET = Result.DIFFERENT, "Tests that fail only on {where}"
    FAILS_ON_CONTROL = Result.DIFFERENT, "Tests that fail only on the control"
    FAILS_DIFFERENTLY = Result.DIFFERENT, "Tests that fail in another way on {where}"
    FAILS_EVERYWHERE = Result.SAME, "Tests that fail everywhere"
    FAILURE_VARIES = Result.NOT_CHECKED, "Not checked: failures that vary from run to run"
    NOT_RUN = Result.NOT_CHECKED, "Not checked: tests that were not run on both sides"
    ENDS_DIFFERENTLY = Result.DIFFERENT, "The command ends in another way on {where}"
    OUTPUT_DIFFERS = Result.DIFFERENT, "Output that differs on {where}"
    WITHIN_TOLERANCE = Result.SAME, "The same on {where}, within the tolerance"
    VARIES = Result.NOT_CHECKED, "Not checked: output that varies from run to run"
    IGNORED = Result.NOT_CHECKED, "Not checked: files that --ignore names"
    UNREADABLE = Result.NOT_CHECKED, "Not checked: files that cannot be read"
    # inspect
    MALFORMED = Result.DIFFERENT, "Certain: malformed tensors"
    UNDEFINED_VALUE = Result.DIFFERENT, "Certain: weights and other values that are missing"
    WRONG_CHECKSUM = Result.DIFFERENT, "Certain: data files that do not match their checksum"
    UNLIKE_GOOD_COPY = Result.DIFFERENT, "Certain: tensors that differ from the good copy"
    MISREAD = Result.DIFFERENT, "Certain: tensors that {where} misreads"
    SWAPPED = Result.DIFFERENT, "Likely: tensors in the wrong byte order"
    IMPLAUSIBLE = Result.DIFFERENT, "Likely: values that no weight has"
    CUT_OFF = Result.DIFFERENT, "Likely: tensors in a data file that was not written to the end"
    UNDECIDED = Result.NOT_CHECKED, "Not checked: tensors whose values do not show a byte order"
    LEANS_SWAPPED = Result.NOT_CHECKED, "Not checked: tensors that may be in the wrong byte order"
    EXTREME = Result.NOT_CHECKED, "Not checked: extreme values that may be meant"
    ENDS_IN_ZEROS = (
        Result.NOT_CHECKED,
        "Not checked: tensors in the zeros at the end of a data file",
    )
    SEGMENT = Result.NOT_CHECKED, "Not checked: segments of a larger tensor"
    NOT_READ = Result.NOT_CHECKED, "Not checked: tensors that {where} cannot be asked to read"
    REPAIRED = Result.SAME, "Repair"
    REPAIR_INCOMPLETE = Result.DIFFERENT, "The repair is incomplete"

    def __init__(self, result: Result, heading: str) -> None:
        self.result = result
        self.heading = heading
        self.id = self.name.lower().replace("_", "-")

    def of(self, subject: str, detail: str = "", *, where: str = "", **more: Any) -> Observation:
        """`where` is the target, or the library on it. `more` are fields of the observation."""
        return Observation(
            heading=self.heading.format(where=where),
            subject=subject,
            result=self.result,
            reason=self.id,
            detail=detail,
            **more,
        )


@dataclass(frozen=True, kw_only=True)
class Observation:
    """The result for a test, a file or a tensor that is not simply the same."""

    heading: str  # the reason in words
    subject: str
    result: Result
    reason: str  # the id of a Reason, perhaps of a later release
    fails: bool = field(init=False)
    detail: str
    pattern: str = ""  # where a wrong tensor was diagnosed
    expected: Excerpt | None = None
    actual: Excerpt | None = None
    advice: str = ""  # what to do next
    command: str = ""  # the shell command that does it

    def __post_init__(self) -> None:
        object.__setattr__(self, "fails", self.result == Result.DIFFERENT)


@dataclass
class Results:
    """Those of a study that is under way."""

    same: list[str] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)

    def add(self, subject: str, observation: Observation | None) -> None:
        if observation:
            self.observations.append(observation)
        else:
            self.same.append(subject)

    def extend(self, other: Results, prefix: str = "") -> None:
        self.same += [prefix + subject for subject in other.same]
        self.observations += [replace(o, subject=prefix + o.subject) for o in other.observations]

    def with_reason(self, *reasons: Reason) -> list[Observation]:
        ids = {reason.id for reason in reasons}
        return [each for each in self.observations if each.reason in ids]

    @property
    def checked_any(self) -> bool:
        return bool(self.same) or any(o.result != Result.NOT_CHECKED for o in self.observations)


@dataclass(frozen=True)
class Study:
    """What one `compare` or `inspect` found."""

    command: str
    subject: str  # the user's command, or their files
    conclusion: str  # the rest of a sentence that begins with the subject
    observations: list[Observation]
    errors: list[str] = field(default_factory=list)  # reasons why it has no verdict
    same: list[str] | None = None  # every other thing; None if the report does not list them

    def counts(self) -> Counter[Result]:
        counts = Counter(each.result for each in self.observations)
        counts[Result.SAME] += len(self.same or ())
        return counts

    @property
    def has_reservations(self) -> bool:
        """Whether something was not checked, or fails everywhere."""
        return any(
            each.result == Result.NOT_CHECKED or each.reason == Reason.FAILS_EVERYWHERE.id
            for each in self.observations
        )
