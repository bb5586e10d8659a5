"""From scores to outcomes, and from outcomes to a verdict."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from ctrlsum.checks.catalogue import UNITS
from ctrlsum.checks.copy import NEAR_COPY
from ctrlsum.checks.finding import Finding, Outcome

Verdict = Literal["accept", "review", "reject"]
VERDICTS: tuple[Verdict, ...] = ("accept", "review", "reject")
# A share is at most 1, and at most three sentences can be missing. The scaled scores fail at 2 by default.
HIGHEST_THRESHOLDS = {
    "length": 3,
    "copy": 1,
    "reuse": 1,
    "typing": 1,
    "topic": 3,
    "grounding": 10,
    "language": 10,
}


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
            if threshold is not None and not (
                isinstance(threshold, int | float) and math.isfinite(threshold)
            ):
                raise ValueError(f"A threshold must be a finite number, not {threshold!r}.")

    def problems(self, check: str) -> dict[str, str]:
        """Why this rule makes no sense for a check, by field. Stored rules are not held to this."""
        found = {}
        highest = HIGHEST_THRESHOLDS.get(check, math.inf)
        for field, threshold in (("flag_at", self.flag_at), ("fail_at", self.fail_at)):
            if threshold is not None and threshold <= 0:
                found[field] = "Use more than 0, or it would catch sound summaries too."
            elif threshold is not None and threshold > highest:
                found[field] = f"Use at most {highest}, or leave it empty for never."
        if self.flag_at is None or self.fail_at is None:
            return found
        if not found and self.flag_at >= self.fail_at:
            found["flag_at"] = "Use less than the threshold for failing, or nothing would be flagged."
        if VERDICTS.index(self.on_flag) > VERDICTS.index(self.on_fail):
            found["on_fail"] = "A failure cannot be treated more kindly than a flag."
        return found


@dataclass(frozen=True)
class Policy:
    """A check with no rule always passes. `lda_only` judges topics by LDA share alone, as the paper did."""

    name: str
    rules: Mapping[str, Rule]
    lda_only: bool = False

    def __post_init__(self) -> None:
        if unknown := sorted(self.rules.keys() - UNITS.keys()):
            raise ValueError(f"There is no check named {unknown[0]!r}. Choose from {', '.join(UNITS)}.")

    def to_json(self) -> dict[str, Any]:
        rules = {name: asdict(rule) for name, rule in self.rules.items()}
        return {"name": self.name, "rules": rules, "lda_only": self.lda_only}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        try:
            rules = {name: Rule(**rule) for name, rule in data["rules"].items()}
            return cls(data["name"], rules, data.get("lda_only", False))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                "A policy needs a name and rules, each with on_flag, on_fail, flag_at and fail_at."
            ) from error

    def with_rule(self, name: str, rule: Rule) -> Self:
        return replace(self, rules={**self.rules, name: rule})

    def outcome(self, name: str, score: float) -> Outcome:
        if rule := self.rules.get(name):
            if rule.fail_at is not None and score >= rule.fail_at:
                return "flag" if name == "typing" else "fail"
            if rule.flag_at is not None and score >= rule.flag_at:
                return "flag"
        return "pass"

    def rejudge(self, finding: Finding) -> Finding:
        """The finding under this policy's thresholds. One with no score stays as it is."""
        if finding.score is None:
            return finding
        outcome = self.outcome(finding.name, finding.score)
        if (outcome == "pass") == (finding.outcome == "pass"):
            return replace(finding, outcome=outcome)
        unit = UNITS[finding.name]
        return replace(
            finding, outcome=outcome, reason=unit.FINE if outcome == "pass" else unit.ADVICE, passages=()
        )

    def verdict(self, findings: Iterable[Finding]) -> Verdict:
        """The sternest verdict that any finding leads to."""
        verdicts: list[Verdict] = ["accept"]
        for finding in findings:
            rule = self.rules.get(finding.name)
            if rule and finding.outcome != "pass":
                verdict = rule.on_fail if finding.outcome == "fail" else rule.on_flag
                # Neither typing nor a check that could not judge is ever a ground for rejection.
                unsure = finding.name == "typing" or (finding.outcome == "flag" and finding.score is None)
                verdicts.append("review" if unsure and verdict == "reject" else verdict)
        return max(verdicts, key=VERDICTS.index)


def _rules(**thresholds: tuple[float | None, float | None]) -> dict[str, Rule]:
    return {name: Rule("review", "reject", *pair) for name, pair in thresholds.items()}


POLICIES = {
    "default": Policy(
        "default",
        _rules(
            length=(None, 1),
            copy=(None, NEAR_COPY),
            topic=(1, 2),
            entities=(1, 4),
            grounding=(1, 2),
            language=(1, 2),
            reuse=(0.75, 0.9),
        )
        | {"typing": Rule("review", "review", 0.6, None)},
    ),
    "paper": Policy(
        "paper",
        _rules(length=(None, 1), copy=(None, 1), topic=(None, 2), entities=(None, 1), language=(None, 2)),
        lda_only=True,
    ),
}


def doubt(findings: Iterable[Finding]) -> float:
    """For ordering a review queue, highest first: failures, then flags, then nearness to a threshold."""
    total = 0.0
    for finding in findings:
        total += {"pass": 0, "flag": 1, "fail": 10}[finding.outcome]
        if finding.score and (rule := POLICIES["default"].rules.get(finding.name)):
            total += finding.score / (finding.score + (rule.flag_at or rule.fail_at or 1)) / len(UNITS)
    return total
