"""Editing a draft campaign, adding to one that has opened, and dropping its articles."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.actions import campaign_edits, campaigns, work, writing
from annotate.actions.campaign_edits import More
from annotate.errors import Refused
from annotate.models import Campaign, Event
from annotate.queries import cards, summaries
from annotate.queries.work import progress
from tests import build


def url(name, row):
    return reverse(name, args=[row.pk])


def asked(campaign):
    return list(campaign.tasks.order_by("pk").values_list("article", "topics"))


@pytest.fixture
def draft(tmp_path):
    return campaign_edits.clone(build.campaign(tmp_path, 3), "Second", None)


def test_a_draft_waits_to_be_opened_and_is_not_on_the_dataset_card(researcher, tmp_path):
    corpus = build.campaign(tmp_path, 2).corpus
    sent = {"name": "Later", "instructions": "Never shown.", "only_new": False, "draft": True}
    researcher.post(url("campaigns", corpus), sent)
    created = corpus.campaigns.get(name="Later")
    campaigns.open_if_waiting(created)
    assert Campaign.objects.get(pk=created.pk).pool.state == "draft"
    assert cards.about(corpus).campaigns == (("Write well.", "default"),)


def test_a_design_is_downloaded_and_imported_on_the_site(researcher, tmp_path):
    first = build.campaign(tmp_path, 2)
    text = researcher.get(url("campaign_file", first)).content.replace(b'"First"', b'"Again"')
    page = researcher.post(
        url("campaigns", first.corpus), {"file": SimpleUploadedFile("a.toml", text)}, follow=True
    )
    again = Campaign.objects.get(name="Again")
    assert asked(again) == asked(first)
    for task in again.tasks.all():
        assert task.article.key in page.text and task.briefs[0].phrases in page.text
    refused = researcher.post(
        url("campaigns", first.corpus), {"file": SimpleUploadedFile("b.toml", b"name =")}
    )
    assert "b.toml: It is not valid TOML" in refused.text


def test_an_edit_keeps_the_link_and_the_articles_unless_it_draws_again(researcher, draft):
    before, key = asked(draft), draft.pool.key
    researcher.post(
        url("edit_campaign", draft), {"instructions": "New.", "writers_per_article": 2, "policy": "paper"}
    )
    draft = Campaign.objects.get(pk=draft.pk)
    assert (asked(draft), draft.pool.key, draft.pool.slots.count()) == (before, key, 6)
    assert (draft.instructions, draft.policy["name"]) == ("New.", "paper")
    assert "needs a new draw" in researcher.post(url("edit_campaign", draft), {"articles": 1}).text
    refused = researcher.post(url("edit_campaign", draft), {"source": "imported"})
    assert "earlier campaigns left out" in refused.text and asked(draft) == before
    researcher.post(url("edit_campaign", draft), {"source": "imported", "articles": 1, "only_new": False})
    assert draft.tasks.count() == 1 and Campaign.objects.get(pk=draft.pk).policy["name"] == "paper"


def test_a_stale_edit_and_an_edit_after_opening_are_refused(researcher, draft):
    address = url("edit_campaign", draft)
    old_tab = researcher.get(address)
    researcher.post(address, {"instructions": "Theirs."})
    refused = researcher.post(address, {"instructions": "Mine."}, page=old_tab)
    assert "changed while your page was open" in refused.text and "Mine." in refused.text
    work.set_open(draft.pool, True)
    assert "design is fixed" in researcher.post(address, {}, page=refused).text
    assert Campaign.objects.get(pk=draft.pk).instructions == "Theirs."


def test_a_finished_campaign_gets_more_articles_with_its_own_wording(researcher, tmp_path):
    campaign = build.campaign(tmp_path, 3)
    every = dict(asked(campaign))
    campaign.tasks.exclude(pk=campaign.tasks.first().pk).delete()
    campaign.pool.units.filter(task=None).delete()
    ((_, wording),) = asked(campaign)
    campaign.corpus.topic_sets.get().topics.filter(number=wording[0]["number"]).update(phrases="reworded")
    build.written(campaign)
    work.set_open(campaign.pool, False)
    address = url("campaign_articles", campaign)
    old_tab = researcher.get(address)
    page = researcher.post(address, {"articles": 9, "writers": 1}, follow=True)
    assert "Added 1 writer for each article and 2 articles, as no more qualify" in page.text
    assert dict(asked(campaign)) == every
    campaign = Campaign.objects.get(pk=campaign.pk)
    assert (campaign.pool.state, progress(campaign.pool).wanted) == ("open", 6)
    assert "changed while your page was open" in researcher.post(address, {"writers": 1}, page=old_tab).text
    assert "already in this" in researcher.post(address, {"articles": 1, "writers": 1}).text
    assert progress(campaign.pool).wanted == 6


def test_a_late_answer_takes_the_place_that_is_added(tmp_path):
    campaign = build.campaign(tmp_path)
    slow = work.claim(build.writer(campaign))
    build.time_out(slow)
    build.written(campaign)
    build.written(campaign, lease=slow)
    assert summaries.accepted(campaign.corpus).count() == 2
    campaign_edits.extend(campaign, More(writers=1), None)
    assert summaries.accepted(campaign.corpus).count() == 4


def test_dropping_a_broken_article_lets_the_campaign_finish(researcher, tmp_path):
    campaign = build.campaign(tmp_path, 2)
    good = build.written(campaign).task
    lease = work.claim(build.writer(campaign))
    writing.skip(lease)
    broken = lease.unit.task
    listed = researcher.get(url("campaign_articles", campaign) + "?unfinished=on").text
    assert "1 skipped" in listed and url("campaign_task", good) not in listed
    researcher.post(url("campaign_task", broken), {"reason": "Cut off"})
    assert (progress(campaign.pool).done, progress(campaign.pool).wanted) == (1, 1)
    assert work.claim(build.writer(campaign)) is None
    assert broken.article.key not in researcher.get(url("campaign_file", campaign)).text
    assert "last article" in researcher.post(url("campaign_task", good), {"reason": "Too"}).text
    researcher.post(url("campaign_task", broken), {"put_back": ""})
    assert "takes 2 accepted summaries out" in researcher.get(url("campaign_task", good)).text
    researcher.post(url("campaign_task", good), {"reason": "Wrong text"})
    assert not summaries.accepted(campaign.corpus).exists()
    researcher.post(url("campaign_task", good), {"put_back": ""})
    assert summaries.accepted(campaign.corpus).count() == 2
    assert Event.objects.filter(action="dropped an article").count() == 2


def test_any_history_leaves_each_live_article_with_the_places_wanted(tmp_path):
    campaign = build.campaign(tmp_path, 3)
    tasks = list(campaign.tasks.all())
    steps = st.tuples(st.sampled_from(["drop", "put back", "add", "write"]), st.sampled_from(tasks))

    @settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(steps, min_size=3, max_size=8))
    def check(history):
        with transaction.atomic():
            dropped, each = set(), 1
            for step, task in history:
                if step == "drop" and len(dropped | {task}) == len(tasks):
                    with pytest.raises(Refused):
                        campaign_edits.drop(task, "Broken", None)
                elif step == "drop":
                    campaign_edits.drop(task, "Broken", None)
                    dropped.add(task)
                elif step == "put back":
                    campaign_edits.put_back(task, None)
                    dropped.discard(task)
                elif step == "add":
                    campaign_edits.extend(campaign, More(writers=1), None)
                    each += 1
                elif lease := work.claim(build.writer(campaign)):
                    assert lease.unit.task not in dropped
                    build.written(campaign, lease=lease)
            now = progress(campaign.pool)
            assert now.wanted == each * (len(tasks) - len(dropped))
            assert now.done + campaign.pool.slots.filter(free=True).count() == now.wanted
            assert summaries.accepted(campaign.corpus).count() == 2 * now.done
            transaction.set_rollback(True)

    check()
