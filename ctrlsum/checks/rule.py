"""A rule: the scores at which a check flags and fails, and the verdict that each leads to."""

import math
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["accept", "review", "reject"]
# From the kindest to the sternest.
VERDICTS: tuple[Verdict, ...] = ("accept", "review", "reject")


@dataclass(frozen=True)
class Rule:
    """A score from `flag_at` up flags, and from `fail_at` up fails. None means never."""

    on_flag: Verdict
    on_fail: Verdict
    flag_at: float | None
    fail_at: float | None

    def __post_init__(self) -> None:
        for verdict in (self.on_flag, self.on_fail):
            if verdict not in VERDICTS:
                raise ValueError(f"{verdict!r} is not a verdict. Choose from {', '.join(VERDICTS)}.")
        for threshold in (self.flag_at, self.fail_at):
            if threshold is None:
                continue
            if not isinstance(threshold, int | float) or not math.isfinite(threshold):
                raise ValueError(f"A threshold must be a finite number, not {threshold!r}.")

    def problems(self, highest_threshold: float) -> dict[str, str]:
        """Why a researcher should not save this rule, by field. Stored rules are not held to this."""
        found = {}
        for field, threshold in (("flag_at", self.flag_at), ("fail_at", self.fail_at)):
            if threshold is None:
                continue
            if threshold <= 0:
                found[field] = "Use more than 0, or it would catch sound summaries too."
            elif threshold > highest_threshold:
                found[field] = f"Use at most {highest_threshold}, or leave it empty for never."
        if self.flag_at is None or self.fail_at is None:
            return found
        if not found and self.flag_at >= self.fail_at:
            found["flag_at"] = "Use less than the threshold for failing, or nothing would be flagged."
        if VERDICTS.index(self.on_flag) > VERDICTS.index(self.on_fail):
            found["on_fail"] = "A failure cannot be treated more kindly than a flag."
        return found
