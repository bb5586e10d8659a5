"""What a check gives back."""

from dataclasses import dataclass
from typing import Literal

CheckOutcome = Literal["pass", "flag", "fail"]
Outcome = CheckOutcome  # Its name in release 0.1.


@dataclass(frozen=True)
class Passage:
    """A stretch of the summary or the article to mark, by character offsets."""

    where: Literal["summary", "article"]
    start: int
    end: int


@dataclass(frozen=True)
class Finding:
    """One check's result under a policy.

    `reason` is for the writer. `score` is for researchers: higher is more suspect, and None is not measured.
    """

    name: str
    outcome: CheckOutcome
    reason: str
    passages: tuple[Passage, ...] = ()
    score: float | None = None
    signature: str = ""

    @property
    def judged(self) -> bool:
        """False if it passed only because the policy had no rule for its check."""
        return not {"ignored", "not run"} & set(self.signature.split("|"))


@dataclass(frozen=True)
class Concern:
    """A check's measurement, with what to tell the writer should a policy find it too high."""

    score: float
    advice: str = ""
    passages: tuple[Passage, ...] = ()


def scaled(value: float, flag: float, fail: float) -> float:
    """Put a measure on the scale where the default policy flags at 1 and fails at 2."""
    return max(0.0, 1 + (value - flag) / (fail - flag))


def worst(*concerns: Concern) -> Concern:
    return max(concerns, key=lambda concern: concern.score)
