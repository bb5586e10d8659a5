"""A recruited writer's last task, their code, and the cap on their tasks."""

import pytest
from django.urls import reverse

from annotate.actions import rating, review, work, writing
from annotate.models import Lease, Visit
from annotate.queries.crowd import ledger
from annotate.queries.summaries import accepted
from tests import build
from tests.samples import GOOD
from tests.site.crowd import enter, recruit


@pytest.fixture
def campaign(tmp_path):
    return build.campaign(tmp_path, articles=3)


@pytest.fixture
def writer(campaign, researcher):
    """Promised 1.00 for finishing and 0.25 for each of two tasks."""
    return enter(recruit(researcher, campaign.pool))


def url(lease):
    return reverse("task", args=[lease.enrolment.key, lease.pk])


def send(client, lease, page=None):
    return client.post(url(lease), {"summary1": GOOD[0], "summary2": GOOD[1]}, page=page, follow=True).text


def cost():
    return ledger(Visit.objects.get().recruitment).cost


def test_the_last_submit_gives_the_code_and_earns_the_reward(client, writer):
    assert "Task 1 of 2" in (page := send(client, work.claim(writer))) and "Next article" in page
    assert not Visit.objects.get().code
    page = send(client, work.claim(writer))
    assert "Task 2 of 2" in page and "Next article" not in page
    assert Visit.objects.get().code in page and cost() == 150


def test_the_last_task_can_be_revised_after_finishing(client, campaign, writer):
    build.written(campaign, lease=work.claim(writer))
    last = work.claim(writer)
    writing.submit(last, 1, GOOD)
    assert "still being checked" in client.get(writer.get_absolute_url()).text
    build.judged(last, ("fail", "pass"))
    page = client.get(writer.get_absolute_url()).text
    assert "Revise it" in page and Visit.objects.get().code in page
    assert "needs a change" in client.get(url(last)).text
    build.written(campaign, lease=last)
    assert accepted(campaign.corpus).count() == 4 and cost() == 150


def test_skipping_and_going_back_does_not_earn_more_than_the_cap(client, campaign, writer):
    tabs = {}
    for _ in range(2):
        lease = work.claim(writer)
        tabs[lease] = client.get(url(lease))
        writing.skip(lease)
    dealt = work.claim(writer)
    tabs[dealt] = client.get(url(dealt))
    pages = [send(client, lease, tab) for lease, tab in tabs.items()]
    assert ["is not paid" in page for page in pages] == [False, False, True]
    assert Lease.objects.filter(state="done").count() == 2 and cost() == 150
    assert campaign.pool.slots.filter(free=True).count() == 1


def test_a_banned_writer_is_told_so_and_keeps_their_code(client, campaign, writer, user):
    build.written(campaign, lease=work.claim(writer))
    review.set_banned(writer, user, True, "")
    for _ in range(2):
        page = client.get(writer.get_absolute_url()).text
        assert "You have finished" not in page and "The researcher has ended your part" in page
        assert Visit.objects.get().code in page


@pytest.mark.parametrize("check_every", [0, 2])
def test_a_rater_finishes_with_their_last_screen_and_not_before_a_hidden_check(
    researcher, tmp_path, check_every
):
    rater = enter(recruit(researcher, build.study(tmp_path, check_every=check_every).pool))
    build.rate(rater)
    build.rate(rater)
    if check_every:
        assert not Visit.objects.get().code
        build.rate(rater)
    assert Visit.objects.get().code and rating.next_lease(rater) is None
