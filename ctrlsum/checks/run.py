"""Running the checks."""

import math

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import Attempt, CheckedSummary, Reading
from ctrlsum.checks.catalogue import CHECK_KINDS
from ctrlsum.checks.copy import NEAR_COPY, copies, merged
from ctrlsum.checks.finding import Finding
from ctrlsum.checks.policy import IGNORED, Policy
from ctrlsum.text import Span, sentence_spans

_NOT_ENGLISH = "Our automatic checks read English only, so a person will read this instead."
_EMPTY = "There is no text to check yet."
_NOT_RUN = "Not run: the policy does not mention this check."


def judge(
    attempt: Attempt, readings: tuple[Reading, Reading], policy: Policy, models: str = ""
) -> tuple[list[Finding], list[Finding]]:
    """Every check's finding for each summary. `models` is the signature of what made the readings."""

    def findings(which: int) -> list[Finding]:
        case = CheckedSummary(attempt, which, readings, policy.lda_only)
        return [_finding(check, case, policy, models) for check in CHECK_KINDS.values()]

    return findings(0), findings(1)


def _finding(check: CheckKind, case: CheckedSummary, policy: Policy, models: str) -> Finding:
    if not policy.mentions(check.name):
        return Finding(check.name, "pass", _NOT_RUN, signature=f"{check.name}|not run")
    signature = _signature(check, policy, models)
    if not case.sentences and not check.measures_empty_text:
        return Finding(check.name, "pass", _EMPTY, signature=signature)
    if check.english_only and not case.in_english:
        if policy.ignores(check.name):
            return Finding(check.name, "pass", IGNORED, signature=signature)
        return Finding(check.name, "flag", _NOT_ENGLISH, signature=signature)

    with CHECK_KINDS.running(check.name):
        concern = check.measure(case)
        score = round(float(concern.score), 3)
        # A NaN is below no threshold and above none, so it would always pass.
        if not math.isfinite(score) or score < 0:
            raise ValueError(f"A check's score must be a number from 0 up, not {score}.")
    outcome = policy.outcome(check.name, score)
    if outcome == "pass":
        reason = IGNORED if policy.ignores(check.name) else check.fine
        passages = concern.passages if check.marks_when_passing else ()
        return Finding(check.name, outcome, reason, passages, score, signature)
    return Finding(check.name, outcome, concern.advice or check.advice, concern.passages, score, signature)


def _signature(check: CheckKind, policy: Policy, models: str) -> str:
    parts = [check.name, f"v{check.version}"]
    if rule := policy.rules.get(check.name):
        parts.append(f"flag:{rule.flag_at}|fail:{rule.fail_at}")
    else:
        parts.append("ignored")
    if check.uses_lda_only and policy.lda_only:
        parts.append("lda-only")
    if check.uses_models:
        parts.append(models)
    if package := CHECK_KINDS.package_of(check.name):
        parts.append(f"plugin:{package}")
    return "|".join(parts)


def live_marks(summary: str, article: str) -> tuple[int, list[Span]]:
    """The summary's sentence count and copied passages, as the length and copy checks see them."""
    copied = [copy.summary for copy in copies(summary, article, NEAR_COPY)]
    return len(sentence_spans(summary)), merged(copied)
