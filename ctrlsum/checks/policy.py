"""Policies, which turn scores into outcomes, and outcomes into a verdict."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, Self

from ctrlsum.checks.catalogue import CHECK_KINDS, UNITS
from ctrlsum.checks.finding import CheckOutcome, Finding, gettext_noop
from ctrlsum.checks.rule import VERDICTS, Rule, Verdict
from ctrlsum.registry import computed_on_use

IGNORED = gettext_noop("Not judged: the policy ignores this check.")
_DOUBT_OF_OUTCOME = {"pass": 0, "flag": 1, "fail": 10}


@dataclass(frozen=True)
class Policy:
    """A policy gives each check a rule, or lists it as `ignored`. An ignored check is scored but not judged.

    A check that it does not mention, such as one added after it was stored, is not run, so that the policy's
    verdicts stay the same. That check's findings say so.
    """

    name: str
    rules: Mapping[str, Rule]
    # Whether topics are scored by their LDA share alone, as in the NEWTS paper.
    lda_only: bool = False
    # None warns of any check that has no rule. Those that release 0.1 had are then ignored, as they were.
    ignored: Collection[str] | None = None

    def __post_init__(self) -> None:
        for name in sorted([*self.rules, *(self.ignored or ())]):
            CHECK_KINDS.named(name)
        without_rule = [name for name in CHECK_KINDS if name not in self.rules]
        if self.ignored is None and without_rule:
            warnings.warn(
                f"The policy {self.name!r} has no rule for {', '.join(without_rule)}, so it ignores them. "
                "Give each a rule, or list it in `ignored`.",
                stacklevel=3,
            )
        listed = UNITS if self.ignored is None else self.ignored
        ignored = [name for name in without_rule if name in listed]
        object.__setattr__(self, "ignored", tuple(ignored))

    def ignores(self, name: str) -> bool:
        return name in (self.ignored or ())

    def mentions(self, name: str) -> bool:
        return name in self.rules or self.ignores(name)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "rules": {name: asdict(rule) for name, rule in self.rules.items()},
            "lda_only": self.lda_only,
            "ignored": list(self.ignored or ()),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Raises ValueError if the policy is malformed, or has a rule for a check that is not installed."""
        try:
            rules = {name: Rule(**rule) for name, rule in data["rules"].items()}
            # Release 0.1 stored no such list, and ignored those of its checks that had no rule.
            ignored = [name for name in data.get("ignored", UNITS) if name in CHECK_KINDS]
            return cls(data["name"], rules, data.get("lda_only", False), ignored)
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                "A policy needs a name and rules, each with on_flag, on_fail, flag_at and fail_at."
            ) from error

    def with_rule(self, name: str, rule: Rule) -> Self:
        return replace(self, rules={**self.rules, name: rule})

    def outcome(self, name: str, score: float) -> CheckOutcome:
        check = CHECK_KINDS.named(name)
        rule = self.rules.get(name)
        if rule is None:
            return "pass"
        if rule.fail_at is not None and score >= rule.fail_at:
            return "fail" if check.can_reject else "flag"
        if rule.flag_at is not None and score >= rule.flag_at:
            return "flag"
        return "pass"

    def rejudge(self, finding: Finding) -> Finding:
        """The finding under this policy's thresholds. One with no score stays as it is."""
        check = CHECK_KINDS.named(finding.name)
        if finding.score is None:
            return finding
        outcome = self.outcome(finding.name, finding.score)
        kept = finding.passages if check.marks_when_passing else ()
        if finding.name not in self.rules:
            return replace(finding, outcome=outcome, passages=kept).saying(IGNORED)
        if outcome == "pass":
            return replace(finding, outcome=outcome, passages=kept).saying(check.fine)
        if finding.outcome == "pass":
            return replace(finding, outcome=outcome, passages=kept).saying(check.advice)
        return replace(finding, outcome=outcome)

    def verdict(self, findings: Iterable[Finding]) -> Verdict:
        """The sternest verdict that any finding leads to."""
        verdicts = [self._verdict_of(finding) for finding in findings]
        return max(verdicts, key=VERDICTS.index, default="accept")

    def _verdict_of(self, finding: Finding) -> Verdict:
        check = CHECK_KINDS.named(finding.name)
        rule = self.rules.get(finding.name)
        if rule is None or finding.outcome == "pass":
            return "accept"
        verdict = rule.on_fail if finding.outcome == "fail" else rule.on_flag
        could_not_judge = finding.outcome == "flag" and finding.score is None
        if verdict == "reject" and (could_not_judge or not check.can_reject):
            return "review"
        return verdict


@cache
def standard_policies() -> dict[str, Policy]:
    """The policies that come with sumlab, by name. They are also available as `POLICIES`."""
    default = Policy("default", {name: check.default_rule for name, check in CHECK_KINDS.items()})
    # The NEWTS paper's five filters. It is fixed, so a check that is added later does not join it.
    fails_at = {"length": 1, "copy": 1, "topic": 2, "entities": 1, "language": 2}
    paper = Policy(
        "paper",
        {name: Rule("review", "reject", None, threshold) for name, threshold in fails_at.items()},
        lda_only=True,
        ignored=("grounding", "reuse", "typing"),
    )
    return {"default": default, "paper": paper}


POLICIES: dict[str, Policy]
__getattr__ = computed_on_use(__name__, POLICIES=standard_policies)


def doubt(findings: Iterable[Finding]) -> float:
    """For ordering a review queue, highest first: failures, then flags, then nearness to a threshold."""
    total = 0.0
    for finding in findings:
        check = CHECK_KINDS.named(finding.name)
        total += _DOUBT_OF_OUTCOME[finding.outcome]
        if finding.score:
            # Each nearness is under 1, so all of them together count for less than one flag.
            threshold = check.flag_at or check.fail_at or 1
            nearness = finding.score / (finding.score + threshold)
            total += nearness / len(CHECK_KINDS)
    return total
