"""Quality rules for written summaries. Loads no model: `ctrlsum.neural.checker` supplies the readings."""

from ctrlsum.checks.case import Attempt, Reading, TopicBrief, Typing
from ctrlsum.checks.catalogue import CHECKS
from ctrlsum.checks.finding import Finding, Outcome, Passage
from ctrlsum.checks.length import MIN_SENTENCES
from ctrlsum.checks.policy import POLICIES, VERDICTS, Policy, Rule, Verdict, doubt
from ctrlsum.checks.reuse import fingerprints
from ctrlsum.checks.run import judge, live_marks

__all__ = [
    "CHECKS",
    "MIN_SENTENCES",
    "POLICIES",
    "VERDICTS",
    "Attempt",
    "Finding",
    "Outcome",
    "Passage",
    "Policy",
    "Reading",
    "Rule",
    "TopicBrief",
    "Typing",
    "Verdict",
    "doubt",
    "fingerprints",
    "judge",
    "live_marks",
]
