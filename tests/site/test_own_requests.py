"""A campaign whose requests are typed aspects, a column of the file, or nothing."""

import json
from collections import Counter

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import aspects, campaign_edits, campaigns
from annotate.actions.imports import ingest
from annotate.designs.own_requests import OwnRequests, aspects_in, in_tasks, least_asked
from annotate.errors import Refused
from annotate.models import Campaign, PassageVectors, TopicSet
from annotate.queries.campaigns import design_file, plan_from_file, plan_of
from ctrlsum.checks import Length
from tests import build, german, samples
from tests.site import own

FIRST, SECOND = (each["id"] for each in samples.ARTICLES[:2])


@pytest.fixture
def corpus(tmp_path):
    return own.corpus_of(tmp_path)


def opened_with(researcher, corpus, **fields):
    reply = researcher.post(reverse("campaigns", args=[corpus.pk]), {"form": "CampaignForm", **fields})
    assert reply.status_code == 302, reply.context["form"].errors
    return Campaign.objects.latest("pk")


def test_typed_aspects_need_no_topic_model_and_get_instructions_that_fit(researcher, corpus):
    typed = "- geography\n\n2. rescue  efforts\nGeography"
    length = {"unit": "words", "least": 40, "most": 60}
    campaign = opened_with(researcher, corpus, source="aspects", aspects=typed, **length)
    assert own.asked(campaign) == [(key, ["geography", "rescue efforts"]) for key in (FIRST, SECOND)]
    assert "40 to 60 words" in campaign.instructions and "three sentences" not in campaign.instructions
    build.run_jobs("prepare_campaign")
    campaign.pool.refresh_from_db()
    assert campaign.pool.state == "open" and not TopicSet.objects.exists()


def test_a_column_gives_each_article_its_own_request_and_its_name_says_what_kind(researcher, corpus):
    campaign = opened_with(researcher, corpus, source="column:Entity", instructions="Be brief.")
    assert own.asked(campaign) == [(each["id"], [each["entity"]]) for each in samples.ARTICLES[:2]]
    assert {task.control for task in campaign.tasks.all()} == {"entity"}
    assert campaign.instructions == "Be brief."


def test_an_article_on_several_rows_gathers_their_queries_also_from_a_later_file(tmp_path):
    rows = [
        {"id": "a", "text": "It rained.", "query": query} for query in ("Where?", " where? ", ["Why?"], "")
    ]
    (tmp_path / "first.jsonl").write_text("\n".join(map(json.dumps, rows)))
    corpus = ingest(tmp_path / "first.jsonl", "own").corpus
    later = [["id", "text", "QUERY"], ["a", "It rained.", "When?"], ["b", "It snowed.", ""]]
    ingest(samples.write_csv(tmp_path / "later.csv", later), "own")
    assert "All were there already" in str(ingest(tmp_path / "later.csv", "own"))
    campaign = own.campaign(corpus, OwnRequests("column", column="Query"))
    assert own.asked(campaign) == [("a", ["Where?", "Why?", "When?"])]
    assert campaign.tasks.get().control == "question"


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"source": "aspects", "aspects": " "}, "Type at least one aspect"),
        ({"source": "aspects", "aspects": "???"}, "has no letters"),
        ({"source": "none", "summaries_per_article": 3}, "raise the number of writers"),
        ({"source": "none", "least": 5, "most": 2}, "at least 5 sentences and at most 2"),
        ({"source": "none", "unit": "words", "least": 5000}, "from 1 to 1,000 words"),
    ],
)
def test_a_task_that_cannot_be_done_is_refused_with_its_cause(researcher, corpus, fields, problem):
    reply = researcher.post(reverse("campaigns", args=[corpus.pk]), {"form": "CampaignForm", **fields})
    assert problem in reply.text and not Campaign.objects.exists()


def test_the_form_offers_instructions_that_follow_its_choices(researcher, corpus):
    page = reverse("campaigns", args=[corpus.pk])
    assert "If the article does not cover it" in researcher.get(page).context["form"]["instructions"].value()
    choices = {"usual_instructions": "", "source": "column:Entity", "unit": "words", "least": "x", "most": 9}
    worded = researcher.get(page, choices).text
    assert "about each name" in worded and "1 to 9 words" in worded


def test_a_rule_that_is_switched_off_has_no_say_and_the_policy_loses_its_name(researcher, corpus):
    policy = opened_with(researcher, corpus, source="none", switched_off=["copy"]).policy
    assert (policy["name"], policy["ignored"]) == ("custom", ["copy"]) and "copy" not in policy["rules"]


def test_a_model_gives_one_summary_an_article_its_first_topic(tmp_path):
    (task,) = build.campaign(tmp_path, summaries_per_article=1).tasks.all()
    assert [brief.tid for brief in task.briefs] == samples.ARTICLES[0]["topics"][:1]


def test_a_drafts_usual_instructions_follow_its_length_and_its_articles_stay(researcher, corpus):
    draft = opened_with(researcher, corpus, source="aspects", aspects="floods", draft="on")
    page = reverse("edit_campaign", args=[draft.pk])
    researcher.post(page, {"form": "DraftCampaignForm", "least": 1, "most": 1})
    draft.refresh_from_db()
    assert "Length of a summary: 1 sentence." in draft.instructions
    assert own.asked(draft) == [(FIRST, ["floods"]), (SECOND, ["floods"])] and draft.requests.aspects == (
        "floods",
    )


def test_more_articles_get_the_same_kind_of_request(corpus, user):
    campaign = own.campaign(corpus, articles=1)
    assert (
        campaign_edits.extend(campaign, campaign_edits.More(articles=5), user)
        == "1 article, as no more qualify"
    )
    assert sorted(own.asked(campaign)) == [
        (key, list(own.ASPECTS.aspects)) for key in sorted([FIRST, SECOND])
    ]


@pytest.mark.parametrize(
    "requests", [own.ASPECTS, OwnRequests("column", column="Entity"), OwnRequests("none")]
)
def test_the_design_file_makes_the_same_campaign_again(corpus, requests):
    campaign = own.campaign(corpus, requests, length=Length("words", 20, 50), forbid_pasting=True)
    again = campaigns.create_campaign(corpus, plan_from_file(corpus, design_file(campaign)))
    assert plan_of(again) == plan_of(campaign) and own.asked(again) == own.asked(campaign)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[requests]\nsource = "column"', "go together"),
        ('[requests]\nsource = "aspects"', "at least one aspect"),
        (f'tasks = [{{article = "{FIRST}"}}]', "needs 'topics' or 'requests'"),
        (f'tasks = [{{article = "{FIRST}", requests = ["a", "A"]}}]', "there twice"),
        ("[length]\nleast = 0", "from 1 to 50 sentences"),
    ],
)
def test_a_design_file_names_its_mistake(corpus, text, problem):
    with pytest.raises(Refused, match=problem):
        plan_from_file(corpus, f'name = "Own"\n{text}')


def test_the_command_takes_aspects_and_a_length(corpus):
    create = ("campaign", "create", "--corpus", "own", "--words", "30-50", "--forbid-pasting")
    with pytest.raises(CommandError, match="They have: 'Entity'"):
        call_command(*create, "--column", "query")
    call_command(*create, "--aspects", "floods", "trains", "--summaries-per-article", "1")
    campaign = Campaign.objects.get()
    assert own.asked(campaign) == [(FIRST, ["floods"]), (SECOND, ["trains"])]
    assert (campaign.summary_length, campaign.forbid_pasting) == (Length("words", 30, 50), True)


def test_articles_are_suggested_by_meaning_and_the_bar_decides_which(researcher, user, tmp_path):
    corpus = ingest(german.articles_file(tmp_path), "Nachrichten").corpus
    page = reverse("aspects", args=[corpus.pk])
    researcher.post(page, {"form": "AspectsForm", "aspects": "Rettungsarbeiten\nmusic"})
    suggested = OwnRequests("aspects", ("Rettungsarbeiten", "music"), suggested_only=True)
    with pytest.raises(Refused, match="Not every article has been matched"):
        own.campaign(corpus, suggested)
    build.run_jobs("match_aspects")
    expected = [("beben", ["Rettungsarbeiten"]), ("flut", ["Rettungsarbeiten"]), ("chor", ["music"])]
    assert own.asked(own.campaign(corpus, suggested)) == expected
    assert "Lieder aus fünf Jahrhunderten" in researcher.get(page).text

    vectors = set(PassageVectors.objects.values_list("pk", flat=True))
    music = corpus.aspects.get(phrase="music")
    researcher.forge(reverse("aspect", args=[corpus.pk, music.pk]), {"bar": "1"})
    aspects.add(corpus, ["MUSIC", "Wetter"], user)
    build.run_jobs("match_aspects")
    assert set(PassageVectors.objects.values_list("pk", flat=True)) == vectors
    assert corpus.aspects.count() == 3 and own.asked(own.campaign(corpus, suggested)) == expected[:2]


def test_the_language_is_detected_until_the_researcher_chooses_one(researcher, tmp_path):
    corpus = ingest(german.articles_file(tmp_path), "news").corpus
    assert "seem to be in German" in researcher.get(reverse("articles", args=[corpus.pk])).text
    opened = own.campaign(corpus)
    assert ingest(samples.articles_file(tmp_path, 3), "news").corpus.language == "mul"
    researcher.post(reverse("articles", args=[corpus.pk]), {"form": "LanguageForm", "language": "nl"})
    assert ingest(samples.articles_file(tmp_path), "news").corpus.language == "nl"
    opened.refresh_from_db()
    assert opened.language == "de"
    assert researcher.get(opened.get_absolute_url()).text.count("cannot judge German") == 1


@given(st.lists(st.integers(), unique=True, min_size=1, max_size=50))
def test_requests_are_shared_evenly_among_tasks_and_none_is_lost(requests):
    tasks = in_tasks(requests)
    sizes = [len(task) for task in tasks]
    assert [request for task in tasks for request in task] == requests
    assert max(sizes) <= 6 and max(sizes) - min(sizes) <= 1 and 6 * (len(tasks) - 1) < len(requests)


@given(st.integers(1, 8), st.integers(1, 8), st.integers(1, 30))
def test_a_limit_on_summaries_asks_each_aspect_about_as_often(count, size, articles):
    names, asked = [str(number) for number in range(count)], Counter()
    assert all(len(least_asked(names, size, asked)) == min(size, count) for _ in range(articles))
    assert max(asked[name] for name in names) - min(asked[name] for name in names) <= 1


def test_a_number_or_a_dash_inside_an_aspect_is_kept():
    assert aspects_in(["1. 3.5 tonnes", "-5 degrees", "•"]) == ("3.5 tonnes", "-5 degrees")
