"""Running the checks."""

import math

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import Attempt, CheckedSummary, Reading
from ctrlsum.checks.catalogue import CHECK_KINDS
from ctrlsum.checks.copy import NEAR_COPY
from ctrlsum.checks.finding import Finding, Passage, gettext_noop
from ctrlsum.checks.framing import framing
from ctrlsum.checks.lifting import copies
from ctrlsum.checks.limits import Length
from ctrlsum.checks.policy import IGNORED, Policy
from ctrlsum.checks.spans import blanked, merged, outside
from ctrlsum.text import Span, sentence_spans

_OTHER_LANGUAGE = gettext_noop("Skipped: this check cannot judge this language.")
_NO_TOPIC = gettext_noop("Skipped: no topic was requested.")
_EMPTY = gettext_noop("There is no text to check yet.")
_NOT_RUN = gettext_noop("Not run: the policy does not mention this check.")
# These need no model, so a page can run them while the writer types.
_LIVE_CHECKS = ("length", "copy")


def judge(
    attempt: Attempt, readings: tuple[Reading, ...], policy: Policy, models: str = ""
) -> tuple[list[Finding], ...]:
    """Every check's finding for each summary. `models` is the signature of what made the readings."""

    def findings(which: int) -> list[Finding]:
        case = CheckedSummary(attempt, which, readings, policy.lda_only)
        return [_finding(check, case, policy, models) for check in CHECK_KINDS.values()]

    return tuple(findings(which) for which in range(len(attempt.summaries)))


def live_findings(
    summary: str, article: str, policy: Policy, length: Length, language: str = ""
) -> list[Finding]:
    """The findings of `length` and `copy`, exactly as `judge` will give them. It uses no model."""
    attempt = Attempt(article, (None,), (summary,), length=length, language=language)
    case = CheckedSummary(attempt, 0, (), policy.lda_only)
    return [_finding(CHECK_KINDS.named(name), case, policy, "") for name in _LIVE_CHECKS]


def skipped_for(language: str) -> list[str]:
    """The names of the checks that cannot judge the language with this ISO 639-1 code."""
    return [name for name, check in CHECK_KINDS.items() if not check.can_judge(language)]


def _finding(check: CheckKind, case: CheckedSummary, policy: Policy, models: str) -> Finding:
    def unmeasured(reason: str, signature: str) -> Finding:
        return Finding(check.name, "pass", reason, signature=signature, template=reason)

    if not policy.mentions(check.name):
        return unmeasured(_NOT_RUN, f"{check.name}|not run")
    if not check.can_judge(case.language):
        return unmeasured(_OTHER_LANGUAGE, f"{check.name}|v{check.version}|skipped|language:{case.language}")
    if check.needs_topic and case.topic is None:
        return unmeasured(_NO_TOPIC, f"{check.name}|v{check.version}|skipped|no topic")
    signature = _signature(check, policy, models)
    has_text = bool(case.summary.strip() if check.for_reviewers else case.sentences)
    if not has_text and not check.measures_empty_text:
        return unmeasured(_EMPTY, signature)

    with CHECK_KINDS.running(check.name):
        concern = check.measure(case)
        score = round(float(concern.score), 3)
        # A NaN is below no threshold and above none, so it would always pass.
        if not math.isfinite(score) or score < 0:
            raise ValueError(f"A check's score must be a number from 0 up, not {score}.")
        outcome = policy.outcome(check.name, score)
        passages = concern.passages if outcome != "pass" or check.marks_when_passing else ()
        if not check.for_reviewers:
            passages = _clear_of_framing(passages, case.summary)
        finding = Finding(check.name, outcome, "", passages, score, signature)
        if outcome == "pass":
            return finding.saying(IGNORED if policy.ignores(check.name) else check.fine)
        return finding.saying(concern.advice or check.advice, concern.values)


def _clear_of_framing(passages: tuple[Passage, ...], summary: str) -> tuple[Passage, ...]:
    """Marking a chatbot's framing would teach the writer what to delete."""
    framed = framing(summary) if passages else []
    clear = []
    for passage in passages:
        if passage.where == "article" or not framed:
            clear.append(passage)
            continue
        parts = outside(Span(passage.start, passage.end), framed)
        clear += [
            Passage("summary", part.start, part.end)
            for part in parts
            if summary[part.start : part.end].strip()
        ]
    return tuple(clear)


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
    """The summary's sentence count and copied passages, as the default policy sees them in English."""
    copied = [copy.summary for copy in copies(blanked(summary, framing(summary)), article, NEAR_COPY)]
    return len(sentence_spans(summary)), merged(copied)
