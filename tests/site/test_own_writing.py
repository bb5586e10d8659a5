"""Writing for the researcher's own requests, and where that work goes."""

import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotate.actions import review, studies
from annotate.actions.releases import start_release
from annotate.designs import PRESETS
from annotate.designs.own_requests import OwnRequests
from annotate.designs.plan import ListedItem
from annotate.handlers.asks import _topics
from annotate.models import Lease, Summary
from annotate.queries import datasets, offers
from annotate.queries.inputs import draw_of
from annotate.queries.policies import without_rules
from annotate.queries.sampling import sampling
from annotate.queries.summaries import accepted
from ctrlsum.checks import POLICIES, Length, Rule
from modelsvc import artifacts
from tests import build, samples
from tests.samples import ARTICLES, GOOD
from tests.site import own

COPIED = ARTICLES[0]["text"].split(". ")[0] + "."


@pytest.fixture
def corpus(tmp_path):
    return own.corpus_of(tmp_path, 1)


def verdicts():
    return list(Summary.objects.filter(submission__current=True).values_list("verdict", flat=True))


def test_a_writer_may_say_that_the_article_does_not_cover_an_aspect(corpus, client, researcher):
    campaign = own.campaign(corpus, OwnRequests("aspects", ("the flooding", "football")))
    page = own.page_of(own.lease_in(campaign))
    assert "or say that the article does not cover this" in client.post(page, {"summary1": GOOD[0]}).text
    client.post(page, {"summary1": GOOD[0], "summary2": "Half a thought", "declined2": "yes"})
    build.run_jobs("check")
    assert verdicts() == ["accept", "uncovered"] and Lease.objects.get().state == "done"
    assert [summary.text for summary in accepted(corpus)] == GOOD[:1]
    shown = client.get(page).text
    assert "Your work is accepted" in shown and "You said that the article does not cover this" in shown
    asked = researcher.get(reverse("campaign_articles", args=[campaign.pk])).context["topics"]
    assert [(brief.phrases, declined) for brief, _, declined in asked] == [
        ("the flooding", 0),
        ("football", 1),
    ]


def test_a_task_that_is_declined_whole_is_read_by_a_person(corpus, client, user):
    campaign = own.campaign(corpus)
    client.post(own.page_of(own.lease_in(campaign)), {"declined1": "yes", "declined2": "yes"})
    build.run_jobs("check")
    assert verdicts() == ["review", "review"]
    first, second = Summary.objects.all()
    review.decide(first, user, accept=True)
    review.decide(second, user, accept=False)
    assert verdicts() == ["uncovered", "reject"] and not accepted(corpus).exists()
    assert own.lease_in(campaign), "The task is offered again."


def test_a_topic_or_a_plain_summary_cannot_be_declined(corpus, client):
    page = own.page_of(own.lease_in(own.campaign(corpus, OwnRequests("none"))))
    assert "does not cover" not in client.get(page).text
    client.forge(page, {"number": 1, "declined1": "yes"})
    assert not Summary.objects.exists()


@pytest.mark.parametrize(
    ("text", "policy"),
    [
        (GOOD[0], POLICIES["default"]),
        (COPIED, POLICIES["default"]),
        (COPIED.replace("month", "week"), POLICIES["paper"]),
        (COPIED, POLICIES["default"].with_rule("copy", Rule("review", "reject", None, None))),
    ],
)
def test_the_page_says_while_typing_what_the_checks_then_say(corpus, client, text, policy):
    lease = own.lease_in(own.campaign(corpus, OwnRequests("none"), policy, length=Length("words", 5, 25)))
    typed = {"number": 1, "revision": 1, "summary1": text}
    hints = client.forge(own.page_of(lease, "task_draft"), typed).json()["marks"]["summary1"]
    client.post(own.page_of(lease), {"summary1": text})
    build.run_jobs("check")
    concerns = {check.name: check for check in Summary.objects.get().checks.exclude(outcome="pass")}
    words = f"{len(text.split())} words"
    assert hints["length"] == (concerns["length"].reason if "length" in concerns else words)
    assert hints["problem"] == (concerns["copy"].reason if "copy" in concerns else "")
    assert "topic" not in concerns


def test_the_papers_policy_does_not_fail_an_aspect_for_lacking_an_lda_share(corpus, client):
    client.post(
        own.page_of(own.lease_in(own.campaign(corpus, policy=POLICIES["paper"]))),
        {"summary1": GOOD[0], "summary2": GOOD[1]},
    )
    build.run_jobs("check")
    assert verdicts() == ["accept", "accept"]


def test_a_release_holds_the_requests_and_names_its_language(corpus, user):
    own.accepted_work(
        own.campaign(corpus, OwnRequests("aspects", ("=floods", "trains", "golf"))), declined=[3]
    )
    release = start_release(corpus, licence="", with_text=True, user=user)
    build.run_jobs("release")
    release.refresh_from_db()
    rows = list(datasets.frozen(release, "summaries"))
    shown = [
        (row["control"], row["topic_id"], row["topic_phrases"], row["other_topic_phrases"]) for row in rows
    ]
    assert shown == [("topic", None, "=floods", "trains"), ("topic", None, "trains", "golf")]
    folder = artifacts.folder(release.artifact)
    assert not (folder / "newts.csv").exists()
    assert [row["topic_phrases"] for row in samples.read_csv(folder / "summaries.csv")] == [
        "'=floods",
        "trains",
    ]
    card = (folder / "README.md").read_text()
    assert 'language:\n- "en"' in card and "- Language: English" in card and "hf upload YOUR-NAME/own" in card
    assert "used typed aspects, on every article" in card and "Not covered: 1" in card
    assert "\n\n| Request | Summaries |\n|---|---:|\n" in card and "\n| trains | 1 |\n" in card
    assert json.loads((folder / "croissant.json").read_text())["inLanguage"] == "en"
    asks = list(_topics(None, 1, rows))
    assert [(ask.value, ask.topics, len(ask.other_references)) for ask in asks] == [
        ("=floods", [], 1),
        ("trains", [], 0),
    ]


def test_a_csv_file_has_a_row_a_summary_since_the_newts_layout_cannot_hold_them(corpus, researcher, tmp_path):
    own.accepted_work(own.campaign(corpus, OwnRequests("none")))
    with pytest.raises(CommandError, match="Choose csv, jsonl"):
        call_command("export", "own", "--format", "newts", "--out", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
    call_command("export", "own", "--out", tmp_path / "out.csv")
    (row,) = samples.read_csv(tmp_path / "out.csv")
    assert (row["control"], row["topic_phrases"], row["which"]) == ("none", "", "1")
    download = researcher.get(reverse("export", args=[corpus.pk, "csv"]))
    assert b"".join(download.streaming_content) == (tmp_path / "out.csv").read_bytes()


@pytest.mark.parametrize("control", ["entity", "topic"])
def test_a_study_sets_writers_beside_a_system_that_answered_the_same_request(corpus, control):
    own.accepted_work(own.campaign(corpus, OwnRequests("column", column="Entity")))
    request = {"article": corpus.articles.get(), "control": control, "value": ARTICLES[0]["entity"]}
    corpus.systems.create(name="alpha").outputs.create(text="It flooded.", **request)
    assert offers.OTHER_TOPIC not in offers.system_names(corpus)
    study = studies.create_study(
        corpus, studies.StudyPlan("Own", PRESETS["control"], [offers.WRITERS, "alpha"])
    )
    (item,) = study.items.all()
    assert (item.control, item.value, item.candidates.count()) == ("entity", ARTICLES[0]["entity"], 2)


def test_a_study_takes_plain_summaries_beside_requested_ones_and_says_whose_it_left_out(corpus):
    own.accepted_work(own.campaign(corpus, OwnRequests("column", column="Entity")))
    own.accepted_work(own.campaign(corpus, OwnRequests("none"), writers_per_article=3))
    plan = studies.StudyPlan("Both", PRESETS["quality"], [offers.WRITERS, offers.LEAD])
    study = studies.create_study(corpus, plan)
    assert draw_of(study).requests == 2
    plain = studies.create_study(
        corpus, replace(plan, name="Plain", item_list=[ListedItem(ARTICLES[0]["id"], "none")])
    )
    assert "one summary was picked at random, which leaves out 2." in sampling(plain)


def test_the_card_names_the_rules_that_were_switched_off(corpus):
    own.accepted_work(own.campaign(corpus, policy=without_rules(POLICIES["default"], ["copy"])))
    assert "had no say in its verdicts: copy." in datasets.about(corpus).tasks[0]
