"""Running the checks."""

from ctrlsum.checks.case import Attempt, Case, Reading
from ctrlsum.checks.catalogue import ENGLISH_ONLY, UNITS, VERSION
from ctrlsum.checks.copy import NEAR_COPY, copies, merged
from ctrlsum.checks.finding import Finding, Outcome
from ctrlsum.checks.policy import Policy
from ctrlsum.text import Span, is_english, is_latin, sentence_spans

_NOT_ENGLISH = "Our automatic checks read English only, so a person will read this instead."
_EMPTY = "There is no text to check yet."


def judge(
    attempt: Attempt, readings: tuple[Reading, Reading], policy: Policy, models: str = ""
) -> tuple[list[Finding], list[Finding]]:
    """Every check's finding for each summary. `models` is the signature of what made the readings."""
    first, second = (Case(attempt, which, readings, policy.lda_only) for which in (0, 1))
    return _findings(first, policy, models), _findings(second, policy, models)


def _findings(case: Case, policy: Policy, models: str) -> list[Finding]:
    english = is_latin(case.summary) and is_english(case.attempt.article)
    findings = []
    for name, unit in UNITS.items():
        rule = policy.rules.get(name)
        parts = [name, f"v{VERSION}", f"flag:{rule.flag_at}|fail:{rule.fail_at}" if rule else "ignored"]
        parts += ["lda-only"] * (name == "topic" and policy.lda_only) + [models] * (name in ENGLISH_ONLY)
        signature = "|".join(parts)
        if name != "length" and not case.sentences:
            findings.append(Finding(name, "pass", _EMPTY, signature=signature))
        elif name in ENGLISH_ONLY and not english:
            outcome: Outcome = "flag" if rule else "pass"
            findings.append(Finding(name, outcome, _NOT_ENGLISH, signature=signature))
        else:
            concern = unit.measure(case)
            score = round(float(concern.score), 3)
            outcome = policy.outcome(name, score)
            if outcome == "pass":
                findings.append(Finding(name, outcome, unit.FINE, (), score, signature))
            else:
                findings.append(
                    Finding(name, outcome, concern.advice or unit.ADVICE, concern.passages, score, signature)
                )
    return findings


def live_marks(summary: str, article: str) -> tuple[int, list[Span]]:
    """The summary's sentence count and copied passages, as the length and copy checks see them."""
    return len(sentence_spans(summary)), merged(
        [copy.summary for copy in copies(summary, article, NEAR_COPY)]
    )
