"""Quality rules for written summaries. Loads no model: `ctrlsum.neural.checker` supplies the readings."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import Attempt, CheckedSummary, Reading, TopicBrief
from ctrlsum.checks.catalogue import descriptions
from ctrlsum.checks.finding import CheckOutcome, Concern, Finding, Outcome, Passage
from ctrlsum.checks.limits import MIN_SENTENCES, Length
from ctrlsum.checks.policy import Policy, doubt, standard_policies
from ctrlsum.checks.record import Typing
from ctrlsum.checks.reuse import fingerprints
from ctrlsum.checks.rule import VERDICTS, Rule, Verdict
from ctrlsum.checks.run import judge, live_findings, live_marks, skipped_for
from ctrlsum.registry import computed_on_use

CHECKS: dict[str, str]
POLICIES: dict[str, Policy]
__getattr__ = computed_on_use(__name__, CHECKS=descriptions, POLICIES=standard_policies)

__all__ = [
    "CHECKS",
    "MIN_SENTENCES",
    "POLICIES",
    "VERDICTS",
    "Attempt",
    "CheckKind",
    "CheckOutcome",
    "CheckedSummary",
    "Concern",
    "Finding",
    "Length",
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
    "live_findings",
    "live_marks",
    "skipped_for",
]
