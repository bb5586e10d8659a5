"""The jobs that check summaries: preparing a campaign, checking a submission, and auditing a corpus."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from annotate.actions import campaigns, writing
from annotate.errors import Refused
from annotate.models import Article, Campaign, Submission, Summary
from annotate.queries.policies import stored_policy
from annotate.queries.summaries import earlier_texts
from ctrlsum.checks import Attempt, Policy, Typing
from ctrlsum.neural.audit import audit
from ctrlsum.neural.checker import Checker
from ctrlsum.neural.entailment import shared_entailment
from ctrlsum.topics.lda import TopicModel
from modelsvc import artifacts, jobs
from modelsvc.faults import disk_is_full
from modelsvc.runner import JobError, Run


@cache
def checker() -> Checker:
    try:
        shared_entailment()
        return Checker()
    except OSError as error:
        if disk_is_full(error):
            raise
        cause = str(error).partition("\n")[0]
        raise JobError(f"The checks' models could not be downloaded. Is the Hub in reach? {cause}") from error


@lru_cache(4)
def topic_model(folder: Path) -> TopicModel:
    return TopicModel.load(folder)


def _policy(stored: dict[str, Any]) -> Policy:
    try:
        return stored_policy(stored)
    except Refused as error:
        raise JobError(str(error)) from error


def prepare_campaign(run: Run, campaign_id: int) -> None:
    if not (campaign := Campaign.objects.filter(pk=campaign_id).first()):
        run.log("The campaign has been deleted.")
        return
    run.log("Loading the checks' models. The first run downloads them.")
    waiting = list(
        campaign.tasks.filter(article__features__isnull=True).values_list("article", flat=True).distinct()
    )
    for done, pk in enumerate(waiting, 1):
        features = checker().article_features(Article.objects.get(pk=pk).text, campaign.language_for_checks)
        with run.step():
            campaigns.store_features(pk, features)
        run.progress(done, len(waiting))
    with run.finish():
        jobs.enqueue("warm", title="Load the checks' models", scope="")
        campaigns.open_if_waiting(campaign)


def check_submission(run: Run, submission_id: int) -> None:
    submission = Submission.objects.select_related("task__article", "task__campaign__topic_model").get(
        pk=submission_id
    )
    task, campaign = submission.task, submission.task.campaign
    assert campaign
    policy = _policy(campaign.policy)
    findings = {}
    if written := list(submission.summaries.filter(declined=False)):
        attempt = Attempt(
            task.article.text,
            tuple(summary.brief.topic if summary.brief.phrases else None for summary in written),
            tuple(summary.text for summary in written),
            earlier=tuple(earlier_texts(summary) for summary in written),
            typing=tuple(_typing(summary, campaign) for summary in written),
            length=campaign.summary_length,
            language=campaign.language_for_checks,
        )
        model = topic_model(artifacts.folder(campaign.topic_model)) if campaign.topic_model else None
        found = checker().check(attempt, policy, model, task.article.features)
        findings = {summary.which: each for summary, each in zip(written, found, strict=True)}
    with run.finish():
        writing.judge(submission, findings, policy)


def _typing(summary: Summary, campaign: Campaign) -> Typing | None:
    """Only the page's script can forbid pasting, so there a missing record is itself a sign."""
    if summary.typing:
        return Typing(**summary.typing)
    return Typing(0, 0, 0) if campaign.forbid_pasting else None


def audit_corpus(run: Run, corpus_id: int, policy: dict[str, Any]) -> None:
    rules = _policy(policy)
    imported = Submission.objects.filter(corpus=corpus_id, lease=None).order_by("pk")
    submissions = list(imported.select_related("task__article").prefetch_related("summaries"))
    attempts = []
    for submission in submissions:
        task, texts = submission.task, {summary.which: summary.text for summary in submission.summaries.all()}
        topics = task.briefs[0].topic, task.briefs[1].topic
        attempts.append(Attempt(task.article.text, topics, (texts.get(1, ""), texts.get(2, ""))))
    run.log(f"Checking {len(attempts):,} rows.")
    results = audit(attempts, rules, checker=checker(), progress=run.progress)
    with run.finish():
        for submission, findings in zip(submissions, results, strict=True):
            for summary in submission.summaries.all():
                writing.store_findings(summary, findings[summary.which - 1], rules)
