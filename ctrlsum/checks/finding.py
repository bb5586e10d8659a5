"""What a check gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

CheckOutcome = Literal["pass", "flag", "fail"]
Outcome = CheckOutcome  # Its name in release 0.1.


def gettext_noop(message: str) -> str:
    """Mark a message for writers, so that Django's makemessages finds it. The site translates it."""
    return message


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
    The reason is in English. To give it in another language, translate `template` and fill it with `values`.
    """

    name: str
    outcome: CheckOutcome
    reason: str
    passages: tuple[Passage, ...] = ()
    score: float | None = None
    signature: str = ""
    values: Mapping[str, str | int] = field(default_factory=dict, hash=False)
    template: str = ""

    @property
    def judged(self) -> bool:
        """False if it passed only because the policy had no rule for its check, or the check was skipped."""
        return not {"ignored", "not run", "skipped"} & set(self.signature.split("|"))

    def saying(self, template: str, values: Mapping[str, str | int] | None = None) -> Self:
        """The same finding with another reason."""
        reason = template % values if values else template
        return replace(self, reason=reason, values=dict(values or {}), template=template)


@dataclass(frozen=True)
class Concern:
    """A check's measurement, with what to tell the writer should a policy find it too high.

    If there are `values`, the advice has a placeholder such as `%(count)s` for each.
    """

    score: float
    advice: str = ""
    passages: tuple[Passage, ...] = ()
    values: Mapping[str, str | int] = field(default_factory=dict, hash=False)


def scaled(value: float, flag: float, fail: float) -> float:
    """Put a measure on the scale where the default policy flags at 1 and fails at 2."""
    return max(0.0, 1 + (value - flag) / (fail - flag))


def worst(*concerns: Concern) -> Concern:
    return max(concerns, key=lambda concern: concern.score)
