"""Throttles, logs, faults of the machine, and pages whose queries do not grow with the data."""

import logging

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotate.actions import crowd, rating, work, writing
from annotate.config.privacy import Redacting
from annotate.handlers import checks
from annotate.models import Answer, Recruitment, Summary, Visit
from modelsvc import jobs, runner
from modelsvc.models import Job
from tests import build, samples


def test_sign_in_is_throttled(client, user):
    tries = [client.post("/sign-in/", {"username": "lead", "password": "wrong"}) for _ in range(10)]
    assert [each.status_code for each in tries[-2:]] == [200, 429]


def test_entry_is_throttled(client, settings, tmp_path):
    link, settings.ENTRY_LIMIT = reverse("join", args=[build.campaign(tmp_path).pool.key]), 2
    cache.clear()
    assert [client.get(link).status_code for _ in range(3)] == [200, 200, 429]
    assert client.get(link, REMOTE_ADDR="192.0.2.1").status_code == 200


def test_a_log_holds_no_link_or_password():
    record = logging.makeLogRecord({"msg": "Error: /rate/abc_DEF/3/ at redis://:hunter2@host:6379/0"})
    assert Redacting().format(record) == "Error: /rate/…/3/ at redis://:…@host:6379/0"


@pytest.mark.django_db(transaction=True)
def test_a_full_disk_is_named_and_the_same_answer_is_taken_afterwards(client, tmp_path):
    (rater,) = build.invite(build.study(tmp_path))
    lease = rating.next_lease(rater)
    answer = (
        reverse("answer", args=[rater.key, lease.pk]),
        build.any_answers(build.sheet(lease)) | {"comment": "é" * 2000},
    )
    connection.cursor().execute("VACUUM")
    connection.cursor().execute("PRAGMA max_page_count = 1")  # No more pages than it has.
    refused = client.post(*answer)
    connection.cursor().execute("PRAGMA max_page_count = 1000000")
    assert refused.status_code == 503 and "disk is full" in refused.text and not Answer.objects.exists()
    assert client.post(*answer).status_code == 302 and Answer.objects.count() == 1


@pytest.mark.drill
def test_a_model_that_will_not_load_is_named_and_the_check_is_tried_again(researcher, tmp_path, monkeypatch):
    campaign = build.campaign(tmp_path)
    writing.submit(work.claim(build.writer(campaign)), 1, samples.GOOD)
    checks.checker.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
        runner.execute(Job.objects.get(kind="check").pk)
    assert "could not be downloaded" in researcher.get(reverse("summaries", args=[campaign.corpus_id])).text
    with override_settings(JOB_STALE_SECONDS=0):
        jobs.retry_failed("check")
    build.run_jobs("check")
    assert not Summary.objects.filter(verdict="pending").exists()


def test_researchers_pages_make_no_more_queries_for_more_data(researcher, tmp_path):
    campaign, study = (
        build.campaign(tmp_path, writers_per_article=9),
        build.study(tmp_path, items=4, raters_per_item=9),
    )
    recruitment, corpus = Recruitment.objects.create(pool=campaign.pool), campaign.corpus
    names = (
        "corpus articles topics campaigns summaries report samples policy releases systems trainings studies"
    )
    urls = ["/", "/status/", *(reverse(name, args=[corpus.pk]) for name in names.split())]
    urls += [
        each.get_absolute_url()
        for each in (corpus.project, campaign, study, recruitment, corpus.systems.first())
    ]
    urls.append(reverse("results", args=[study.pk]))

    def grow_and_count():
        for rater in build.invite(study, 3):
            build.rate_all(rater)
            build.written(
                campaign,
                ("flag", "pass"),
                lease=work.claim(crowd.enter(campaign.pool, None, Visit(recruitment=recruitment))),
            )
            researcher.post(
                reverse("rater", args=[rater.pk]), {"action": "revoke"}, page=study.get_absolute_url()
            )
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert researcher.get(url).status_code == 200
            counts[url] = len(queries)
        return counts

    assert grow_and_count() == grow_and_count()
