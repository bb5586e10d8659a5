"""What a check declares about itself."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern
from ctrlsum.checks.rule import Rule


@dataclass(frozen=True, kw_only=True)
class CheckKind:
    """One automatic check of a written summary."""

    # It is stored in policies and findings, so it can never change.
    name: str
    # For researchers: what it looks for, and what its score means.
    about: str
    # For writers: what to say when it passes, and what to change when it does not.
    fine: str
    advice: str
    # Scores a summary from 0 up. A higher score is more suspect.
    measure: Callable[[CheckedSummary], Concern]
    # The default policy's thresholds. None means never.
    flag_at: float | None = None
    fail_at: float | None = None
    # The highest threshold that a researcher may set.
    highest_threshold: float = math.inf
    # The ISO 639-1 codes of the languages that it can judge. It is skipped for any other. None is all.
    languages: tuple[str, ...] | None = None
    # If false, no policy can make it fail or reject a summary.
    can_reject: bool = True
    # If false, an empty summary passes it without being measured.
    measures_empty_text: bool = False
    # Whether it uses the models' readings, so that its signature must name the models.
    uses_models: bool = False
    # Whether a policy's `lda_only` changes its scores, so that its signature must say so.
    uses_lda_only: bool = False
    # It is in every signature. Raise it whenever the same summary would get another score.
    version: int = 1
    # Whether its passages are kept for reviewers even when it passes. Writers see them only if it does not.
    marks_when_passing: bool = False
    # If true, its findings are never shown to a writer. Such a check cannot reject.
    for_reviewers: bool = False
    # If true, it is skipped for a summary that has no topic.
    needs_topic: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", self.name):
            raise ValueError(
                f"A check's name is up to 20 lower-case letters, digits and underscores, not {self.name!r}."
            )
        if self.languages is not None and not _are_language_codes(self.languages):
            raise ValueError(
                f"'languages' is None or a tuple of codes such as ('en', 'de'), not {self.languages!r}."
            )
        if self.for_reviewers and self.can_reject:
            raise ValueError(
                f"The check {self.name!r} is hidden from writers, so it needs can_reject=False: "
                "a writer must be told why their work is rejected."
            )
        if self.flag_at is None and self.fail_at is None:
            raise ValueError(f"The check {self.name!r} needs a default threshold: flag_at, fail_at or both.")
        for field, problem in self.default_rule.problems(self.highest_threshold).items():
            raise ValueError(f"The check {self.name!r} has a bad {field}. {problem}")

    @property
    def default_rule(self) -> Rule:
        return Rule("review", "reject" if self.can_reject else "review", self.flag_at, self.fail_at)

    @property
    def english_only(self) -> bool:
        return self.languages == ("en",)

    def can_judge(self, language: str) -> bool:
        return self.languages is None or language in self.languages


def _are_language_codes(languages: tuple[str, ...]) -> bool:
    return bool(languages) and all(re.fullmatch(r"[a-z]{2,3}", code) for code in languages)
