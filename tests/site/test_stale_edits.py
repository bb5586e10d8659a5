"""A page that was left open never undoes, unannounced, what someone has changed since."""

import html

from bs4 import BeautifulSoup
from django.urls import reverse

from annotate.models import Recruitment, Topic
from annotate.queries.summaries import policies
from tests import build
from tests.site.crowd import recruit


def test_stale_terms_are_refused_once_with_what_has_changed(researcher, tmp_path):
    pool = recruit(researcher, build.study(tmp_path).pool, currency="GBP", reward="9").pool
    path = reverse("terms", args=[pool.pk])
    left_open = researcher.get(path)
    researcher.post(path, {"currency": "USD", "reward": "1", "consent": "New words."})

    refusal = researcher.post(path, {"floor": "20"}, page=left_open)
    for now in ("USD", "1.00", "New words."):
        assert f"This is now “{now}”" in refusal.text
    assert Recruitment.objects.values_list("currency", "reward", "floor").get() == ("USD", 100, 1200)

    researcher.post(path, {"currency": "USD"}, page=refusal)
    assert Recruitment.objects.values_list("currency", "reward", "floor").get() == ("USD", 900, 2000)


def test_a_stale_policy_is_refused(researcher, tmp_path):
    corpus = build.campaign(tmp_path).corpus
    path = reverse("policy", args=[corpus.pk])
    left_open = researcher.get(path)
    researcher.post(path, {"copy_fail_at": "0.6", "apply": ""})
    refusal = researcher.post(path, {"entities_flag_at": "2", "apply": ""}, page=left_open)
    assert "This is now “0.6”" in refusal.text and "while your page was open" in refusal.text
    corpus.refresh_from_db()
    assert policies(corpus)["custom"].rules["copy"].fail_at == 0.6
    # Starting from another policy on purpose is no conflict.
    assert researcher.post(path + "?from=paper", {"apply": ""}).status_code == 302


def test_two_tabs_edit_a_topics_fields_apart_and_are_told_of_a_clash(researcher, tmp_path):
    build.campaign(tmp_path)
    topic = Topic.objects.order_by("-npmi", "number").first()
    path, left_open = reverse("topic", args=[topic.pk]), researcher.get(topic.topic_set.get_absolute_url())
    researcher.post(path, {"phrases": "first tab"}, page=left_open)
    saved = researcher.post(path, {"sentence": "Second tab."}, page=left_open)
    topic.refresh_from_db()
    assert (topic.phrases, topic.sentence) == ("first tab", "Second tab.")

    # The second tab goes on from what it has saved, and still has not seen the first tab's phrases.
    seen = BeautifulSoup(saved.text, "html.parser").input["value"]
    fields = researcher.fill(path, {"sentence": "Second tab, again."}, page=left_open) | {"seen": seen}
    assert researcher.forge(path, fields).status_code == 200
    clash = researcher.forge(path, fields | {"phrases": "second tab"})
    assert "changed the phrases to “first tab”" in html.unescape(clash.text)
    topic.refresh_from_db()
    assert (topic.phrases, topic.sentence) == ("first tab", "Second tab, again.")
