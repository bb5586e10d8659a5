"""How a study's items are drawn, and that its methods text says just that."""

import html
import re
from collections import Counter

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.actions import studies
from annotate.actions.projects import project_named
from annotate.designs import PRESETS
from annotate.models import Article, Inputs, Output
from annotate.queries.draws import draw
from annotate.queries.offers import LEAD, Lineup, Offer
from annotate.queries.sampling import sampling
from tests import build

# Each request is an article's number, a group, and whether the systems' summaries of it are identical.
REQUESTS = st.lists(
    st.tuples(st.integers(1, 12), st.sampled_from(["", "major", "minor", "rare"]), st.booleans()),
    min_size=1,
    max_size=40,
)
PAIRS = [(article, group, False) for article in range(100) for group in ("important", "unimportant")]


def corpus_with(requests):
    corpus = project_named().corpora.create(name="news")
    numbers = sorted({article for article, _, _ in requests})
    articles = {n: Article(corpus=corpus, key=str(n), text=f"Story {n}.", digest=str(n)) for n in numbers}
    Article.objects.bulk_create(articles.values())
    systems = [corpus.systems.create(name=name) for name in ("alpha", "beta")]
    Output.objects.bulk_create(
        Output(
            system=system,
            article=articles[article],
            control="entity",
            value=f"Name {index}",
            group=group,
            text="The same." if identical else f"By {system.name}.",
        )
        for index, (article, group, identical) in enumerate(requests)
        for system in systems
    )
    return corpus


def create(corpus, design, items, systems=("alpha", "beta"), **options):
    plan = studies.StudyPlan("Trial", PRESETS[design], systems, items, target="alpha", **options)
    return studies.create_study(corpus, plan)


def datasheet(researcher, study):
    return researcher.get(reverse("datasheet", args=[study.pk])).text


@given(REQUESTS, st.integers(1, 45), st.integers(0, 99), st.booleans())
def test_groups_take_turns_and_only_one_that_runs_out_falls_behind(requests, wanted, seed, one_an_article):
    found = [
        Lineup(Offer(article, "entity", str(index), group, "same" if identical else "differs"), {})
        for index, (article, group, identical) in enumerate(requests)
    ]

    def run():
        def prepare(lineup):
            return lineup if lineup.request.text == "differs" else None

        return draw(found, wanted, seed, one_an_article=one_an_article, prepare=prepare)

    chosen, how = run()
    assert run() == (chosen, how)
    taken = [lineup.request for lineup in chosen]
    articles = {request.article_id for request in taken}
    assert len(set(taken)) == len(taken) <= wanted
    assert all(request.text == "differs" for request in taken)
    assert not one_an_article or len(articles) == len(taken)
    still_usable = [
        request
        for request in (lineup.request for lineup in found)
        if request.text == "differs" and request not in taken
        if not (one_an_article and request.article_id in articles)
    ]
    assert len(taken) == wanted or not still_usable
    sizes = Counter(request.group for request in taken)
    for request in still_usable:
        assert sizes[request.group] >= max(sizes.values()) - 1
    assert how.groups == Counter(group for _, group, _ in requests)


def test_every_group_can_be_drawn_when_there_are_fewer_items_than_groups():
    found = [Lineup(Offer(n, "entity", "Name", f"group {n}"), {}) for n in range(5)]
    drawn = {draw(found, 1, seed)[0][0].request.group for seed in range(40)}
    assert len(drawn) == 5


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(REQUESTS, st.integers(1, 45), st.integers(0, 99), st.sampled_from(["control", "factual", "choice"]))
def test_the_methods_text_agrees_with_the_items(requests, wanted, seed, design):
    requests = [*requests, (1, "major", False)]
    with transaction.atomic():
        study = create(corpus_with(requests), design, wanted, seed=seed)
        text, items = sampling(study), list(study.items.values_list("article", "group"))
        transaction.set_rollback(True)
    articles = {article for article, _ in items}
    assert re.search(r"(\d+) items? on (\d+) article", text).groups() == (str(len(items)), str(len(articles)))
    drawn = Counter(group or "in no group" for _, group in items)
    listed = re.search(r"Items by group: ([^.]+)\.", text)[1].split(", ")
    stated = {group: int(size) for size, group in (each.split(" ", 1) for each in listed)}
    assert stated == {group or "in no group": drawn[group or "in no group"] for _, group, _ in requests}
    assert ("every item available" in text) == (len(items) == len(requests))
    if "in turn" in text:
        assert ("ran out" in text) == (max(stated.values()) - min(stated.values()) > 1)
    if "at most one for each article" in text:
        assert len(articles) == len(items)
    if "identical" in text:
        assert design == "choice"


@pytest.mark.parametrize("design", ["factual", "quality"])
def test_a_study_that_hides_the_control_takes_half_from_each_group(researcher, design):
    study = create(corpus_with(PAIRS), design, 50)
    assert Counter(study.items.values_list("group", flat=True)) == {"important": 25, "unimportant": 25}
    assert (
        "- Sampling: The sample of 50 items on 50 articles was drawn at random (seed 0) from 200 items on "
        "100 articles, with at most one for each article, taking from each group in turn. "
        "Items by group: 25 important, 25 unimportant.\n"
    ) in datasheet(researcher, study)


def test_a_control_study_says_how_many_articles_it_covers_and_who_had_no_request(researcher):
    study = build.opened(create(corpus_with(PAIRS), "control", 50, ["alpha", LEAD]))
    build.rate(build.invite(study)[0])
    page = html.unescape(researcher.get(reverse("results", args=[study.pk])).text)
    assert "The sample of 50 items on 25 articles was drawn at random" in page
    assert "The request was not given to Lead-3." in page
    assert "practice round" not in page  # The design has one, but this rater never did it.


def test_a_study_with_no_record_is_not_said_to_be_balanced(researcher):
    study = create(corpus_with(PAIRS), "factual", 50)
    Inputs.objects.all().delete()
    study.items.update(group="important")
    text = datasheet(researcher, study)
    assert "Items by group: 50 important. How the groups were sampled was not recorded." in text
    assert "in turn" not in text and "at random" not in text
