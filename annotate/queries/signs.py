"""The signs that only reviewers see. One in any box or any version of a task holds for the whole task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotate.models import Check, Submission, Task
from ctrlsum.checks import Finding, Policy, chatbot
from ctrlsum.checks.catalogue import CHECK_KINDS

# How the signature of a finding ends if it was made in another of the task's texts.
CARRIED = "|carried"
OF_EARLIER_VERSION = "From a version that the writer has since revised:"
OF_OTHER_SUMMARY = "From another of the writer’s summaries of this article:"
OF_OTHERS_EARLIER_VERSION = "From an earlier version of another of the writer’s summaries of this article:"


@dataclass(frozen=True)
class _Seen:
    """A finding, with the summary that it was made in."""

    finding: Finding
    which: int
    text: str
    is_current: bool

    def told_beside(self, which: int) -> str:
        origin = OF_OTHER_SUMMARY
        if not self.is_current:
            origin = OF_EARLIER_VERSION if which == self.which else OF_OTHERS_EARLIER_VERSION
        said = f"{origin} {self.finding.reason}"
        for passage in self.finding.passages[:1]:
            said += f" “{self.text[passage.start : passage.end][:80].strip()}”"
        return said


def with_signs(
    submission: Submission, findings: Mapping[int, Sequence[Finding]], policy: Policy
) -> dict[int, list[Finding]]:
    """The findings of each summary, by its number, with all that is known of the task now."""
    task = Task.objects.select_related("article").defer("article__features").get(pk=submission.task_id)
    texts = dict(submission.summaries.values_list("which", "text"))
    own = {
        which: [_compared(finding, task, which, texts[which], policy) for finding in found]
        for which, found in findings.items()
    }
    seen = _earlier(submission)
    seen += [_Seen(finding, which, texts[which], True) for which, found in own.items() for finding in found]
    signs = {each.finding.name: each for each in seen if _is_sign(each.finding)}

    def carried(finding: Finding, which: int) -> Finding:
        if finding.name not in signs or finding.outcome != "pass":
            return finding
        sign = signs[finding.name]
        flagged = replace(sign.finding, passages=(), signature=sign.finding.signature + CARRIED)
        return flagged.saying(sign.told_beside(which))

    return {which: [carried(finding, which) for finding in found] for which, found in own.items()}


def _compared(finding: Finding, task: Task, which: int, text: str, policy: Policy) -> Finding:
    """The chat model's text may have come after the checks ran."""
    if finding.name != chatbot.CHECK.name or finding.score is None or not task.chat_texts:
        return finding
    given = f"{task.article.text}\n{task.briefs[which - 1].phrases}"
    concern = chatbot.concern_about(text, given, [task.chat_texts[which - 1]])
    score = round(concern.score, 3)
    if score <= finding.score:
        return finding
    outcome = policy.outcome(finding.name, score)
    if outcome == "pass":
        return replace(finding, score=score)
    signature = finding.signature.removesuffix(CARRIED)
    flagged = replace(finding, outcome=outcome, score=score, passages=concern.passages, signature=signature)
    return flagged.saying(concern.advice)


def _earlier(submission: Submission) -> list[_Seen]:
    if not submission.lease_id:
        return []
    versions = Submission.objects.filter(lease=submission.lease_id, pk__lt=submission.pk)
    checks = Check.objects.filter(summary__submission__in=versions, current=True).exclude(outcome="pass")
    rows = checks.select_related("summary").order_by("pk")
    return [_Seen(check.finding, check.summary.which, check.summary.text, False) for check in rows]


def _is_sign(finding: Finding) -> bool:
    if finding.outcome == "pass" or finding.signature.endswith(CARRIED):
        return False
    return finding.name in CHECK_KINDS and CHECK_KINDS[finding.name].for_reviewers
