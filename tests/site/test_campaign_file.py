"""A campaign's design, written as a file and read again."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.actions import launching
from annotate.actions.campaigns import create_campaign
from annotate.actions.imports import ingest
from annotate.designs.campaign_plan import CampaignPlan, ListedTask, ListedTopic
from annotate.errors import Refused
from annotate.formats.campaign_file import read_campaign, write_campaign
from annotate.queries.campaigns import design_file, plan_from_file
from ctrlsum.checks import POLICIES
from tests import build, samples

texts = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=30).map(
    "a".__add__
)


@st.composite
def plans(draw):
    topics = [ListedTopic(number, draw(texts), draw(texts), draw(texts)) for number in range(3)]
    keys = draw(st.lists(texts, max_size=4, unique=True))
    return CampaignPlan(
        "A name",
        draw(texts),
        draw(st.sampled_from(list(POLICIES.values()))),
        writers_per_article=draw(st.integers(1, 20)),
        tasks_per_writer=draw(st.none() | st.integers(1, 99)),
        seed=0 if keys else draw(st.integers(0, 99)),
        tasks=tuple(ListedTask(key, tuple(draw(st.permutations(topics))[:2])) for key in keys),
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(plans())
def test_any_plan_comes_back_from_its_file(plan):
    assert read_campaign(write_campaign(plan)) == plan


def asked(campaign):
    return list(campaign.tasks.order_by("pk").values_list("article__key", "topics"))


def test_the_file_makes_the_same_campaign_again(tmp_path):
    first = build.campaign(tmp_path, 3, writers_per_article=2, tasks_per_writer=5)
    first.corpus.topic_sets.get().topics.update(phrases="edited since")
    second = create_campaign(first.corpus, plan_from_file(first.corpus, design_file(first)))
    assert asked(second) == asked(first)
    assert (second.topic_model, second.policy) == (first.topic_model, first.policy)
    assert (second.pool.slots.count(), second.pool.state) == (6, "draft")
    assert design_file(second) == design_file(first)


def test_a_corpus_with_only_the_articles_gets_a_model_seeded_from_the_file(tmp_path):
    first = build.campaign(tmp_path, 2)
    rows = [["id", "article"], *first.corpus.articles.values_list("key", "text")]
    other = ingest(samples.write_csv(tmp_path / "plain.csv", rows), "elsewhere").corpus
    second = create_campaign(other, plan_from_file(other, design_file(first)))
    with pytest.raises(Refused, match="still being made"):
        launching.set_open(second.pool, True, None)
    build.run_jobs("seed_topics")
    second.refresh_from_db()
    launching.set_open(second.pool, True, None)
    assert asked(second) == asked(first)
    assert second.topic_model == other.topic_sets.get().artifact


def test_other_rules_do_not_pass_under_a_standard_name():
    policy = POLICIES["paper"]
    changed = policy.with_rule("copy", replace(policy.rules["copy"], on_fail="review"))
    assert read_campaign(write_campaign(CampaignPlan("A", "B", changed))).policy.name == "custom"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lease_minutes", "lease_minuts", "Did you mean 'lease_minutes'"),
        ("writers_per_article = 1", "writers_per_article = 0", "writers_per_article: "),
        ('{article = "', '{article = "x', "has no article “x"),
        ("topics = [", "topics = [1, ", "tasks 1, topics"),
        ("\nid = ", "\nid = 77", "None of the"),
        ("\ncopy = ", "\ncopying = ", "No check named “copying”"),
        ("format = 1", "systems = []", "rating study"),
        ("format = 1", "format =", "not valid TOML"),
        ('words = "', 'words = "unheard, ', "has other words"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, message):
    first = build.campaign(tmp_path)
    text = design_file(first)
    assert old in text
    with pytest.raises(Refused, match=message):
        create_campaign(first.corpus, plan_from_file(first.corpus, text.replace(old, new, 1)))
    assert first.corpus.campaigns.count() == 1
