"""Campaigns with the researcher's own requests, for tests."""

from django.urls import reverse

from annotate.actions import campaigns, work, writing
from annotate.actions.imports import ingest
from annotate.designs.own_requests import OwnRequests
from ctrlsum.checks import POLICIES, Finding
from tests import build, samples

ASPECTS = OwnRequests("aspects", ("the flooding", "trains and buses"))


def corpus_of(folder, articles=2):
    rows = [[each["id"], each["text"], each["entity"]] for each in samples.ARTICLES[:articles]]
    return ingest(samples.write_csv(folder / "own.csv", [["id", "text", "Entity"], *rows]), "own").corpus


def campaign(corpus, requests=ASPECTS, policy=POLICIES["default"], **options):
    plan = campaigns.CampaignPlan("Own", "", policy, own_requests=requests, **options)
    opened = campaigns.open_campaign(corpus, plan)
    work.set_open(opened.pool, True)
    opened.pool.refresh_from_db()
    return opened


def lease_in(campaign):
    return work.claim(build.writer(campaign))


def page_of(lease, name="task"):
    return reverse(name, args=[lease.enrolment.key, lease.pk])


def accepted_work(campaign, declined=()):
    """Write every task, as if the checks had passed it."""
    while lease := lease_in(campaign):
        task = lease.unit.task
        texts = [f"On {brief.label} in {task.article.key}." for brief in task.briefs]
        writing.submit(lease, 1, texts, declined=declined)
        findings = {which: [Finding("length", "pass", "", (), 0)] for which in range(1, len(texts) + 1)}
        writing.judge(lease.submissions.get(), findings, POLICIES["default"])


def asked(campaign):
    tasks = campaign.tasks.order_by("pk")
    return [(task.article.key, [brief.phrases for brief in task.briefs]) for task in tasks]
