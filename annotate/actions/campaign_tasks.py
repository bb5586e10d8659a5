"""Choosing a campaign's articles and topics, by a draw or from a list. The caller locks the corpus."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from django.db.models import F, Max

from annotate.actions import topics, work
from annotate.designs.campaign_plan import CampaignPlan, ListedTask, ListedTopic
from annotate.designs.own_requests import OwnRequests
from annotate.errors import Refused
from annotate.formats.newts import Brief
from annotate.models import Campaign, Corpus, Task, Topic, TopicSet
from annotate.queries import own_requests
from annotate.queries.campaigns import article_ids
from annotate.queries.topics import selection
from modelsvc.models import Artifact

# An article's id, and a brief for each summary of it.
Request = tuple[int, tuple[Brief, ...]]
WORDS_IN_A_BRIEF = 10


@dataclass(frozen=True)
class Chosen:
    requests: Sequence[Request]
    # None for the researcher's own requests, and while a job seeds a model from the topics' words.
    topic_model: Artifact | None


def choose(corpus: Corpus, plan: CampaignPlan) -> Chosen:
    if plan.own_requests:
        return Chosen(_own(corpus, plan, plan.own_requests), None)
    if plan.tasks:
        return _from_list(corpus, plan.tasks)
    if (plan.summaries_per_article or 2) > 2:
        raise Refused("A topic model gives an article two topics, so it can have one or two summaries.")
    seeded = corpus.topic_sets.filter(origin=TopicSet.Origin.SEEDED).first()
    topic_set = seeded if plan.imported_pairs else corpus.topic_set
    if not topic_set or not topic_set.artifact:
        raise Refused("The topic model is not ready. Finish the Topics step first.")
    covered = articles_of_campaigns(corpus) if plan.only_new else set()
    requests = candidates(topic_set, plan.imported_pairs, current_briefs(topic_set), covered)
    if not requests:
        problem = "No article has two topics."
        if covered:
            problem = "No article that earlier campaigns left out has two topics."
        raise Refused(f"{problem} Keep more topics, or lower the thresholds.")
    drawn = sample(requests, plan.articles, plan.seed)
    return Chosen(with_first_topics(drawn, plan.summaries_per_article), topic_set.artifact)


def _own(corpus: Corpus, plan: CampaignPlan, own: OwnRequests) -> list[Request]:
    if plan.tasks:
        ids = article_ids(corpus, plan.tasks)
        return [(ids[task.article], tuple(map(Brief.typed, task.requests or [""]))) for task in plan.tasks]
    return own_requests.draw(
        corpus,
        own,
        articles=plan.articles,
        summaries_per_article=plan.summaries_per_article,
        left_out=articles_of_campaigns(corpus) if plan.only_new else (),
        seed=plan.seed,
    )


def with_first_topics(requests: Sequence[Request], count: int | None) -> list[Request]:
    return [(article_id, briefs[:count]) for article_id, briefs in requests]


def store(campaign: Campaign, requests: Sequence[Request]) -> None:
    units = work.add_units(campaign.pool, len(requests))
    shared = {"campaign": campaign, "control": campaign.requests.control if campaign.requests else "topic"}
    tasks = [
        Task(article_id=article_id, unit=unit, topics=[asdict(each) for each in briefs], **shared)
        for (article_id, briefs), unit in zip(requests, units, strict=True)
    ]
    Task.objects.bulk_create(tasks, work.BATCH)


def articles_of_campaigns(corpus: Corpus) -> set[int]:
    return set(Task.objects.filter(campaign__corpus=corpus).values_list("article", flat=True))


def candidates(
    topic_set: TopicSet, imported_pairs: bool, briefs: Mapping[int, Brief], left_out: Collection[int]
) -> list[Request]:
    """The articles whose two topics are among `briefs`, which are listed by their numbers in the model."""
    pairs: Iterable[tuple[int, tuple[int, int]]]
    if imported_pairs:
        pairs = _imported_pairs(topic_set)
    else:
        pairs = selection(topic_set, topic_set.each, topic_set.together).pairs.items()
    return [
        (article_id, (briefs[first], briefs[second]))
        for article_id, (first, second) in pairs
        if first in briefs and second in briefs and article_id not in left_out
    ]


def sample(requests: Sequence[Request], size: int | None, seed: int) -> Sequence[Request]:
    if size and size < len(requests):
        return random.Random(seed).sample(requests, size)
    return requests


def current_briefs(topic_set: TopicSet) -> dict[int, Brief]:
    """The present wording of the kept topics, by number."""
    offset = _id_offset(topic_set)
    return {
        topic.number: Brief(offset + topic.number, topic.number, _words(topic), topic.phrases, topic.sentence)
        for topic in topic_set.topics.filter(kept=True)
    }


def _words(topic: Topic) -> str:
    return ", ".join(topic.words[:WORDS_IN_A_BRIEF])


def _id_offset(topic_set: TopicSet) -> int:
    """A set is given its offset when a campaign first uses it."""
    if topic_set.id_offset is None:
        used = topic_set.corpus.topic_sets.aggregate(
            highest=Max(F("id_offset") + F("topics__number"), default=-1)
        )
        topic_set.id_offset = (used["highest"] // 1000 + 1) * 1000
        topic_set.save(update_fields=["id_offset"])
    return topic_set.id_offset


def _imported_pairs(topic_set: TopicSet) -> Iterable[tuple[int, tuple[int, int]]]:
    tasks = Task.objects.filter(article__corpus=topic_set.corpus_id, campaign=None).order_by("pk")
    rows = tasks.values_list("article", "topics")
    return dict.fromkeys((pk, (pair[0]["number"], pair[1]["number"])) for pk, pair in rows)


def _from_list(corpus: Corpus, tasks: Sequence[ListedTask]) -> Chosen:
    ids = article_ids(corpus, tasks)
    listed = list(dict.fromkeys(topic for task in tasks for topic in task.topics))
    topic_set, found = _model_with(corpus, listed) or _add_to_imported(corpus, listed)
    offset = _id_offset(topic_set)
    briefs = {
        each: Brief(offset + topic.number, topic.number, each.words, each.phrases, each.sentence)
        for each, topic in found.items()
    }
    requests = [(ids[task.article], tuple(briefs[each] for each in task.topics)) for task in tasks]
    # An imported topic gets its coherence when a model has been seeded from it.
    is_waiting = topic_set.origin == TopicSet.Origin.SEEDED and any(
        topic.npmi is None for topic in found.values()
    )
    if is_waiting:
        topics.seed_imported(corpus)
    return Chosen(requests, None if is_waiting else topic_set.artifact)


def _model_with(
    corpus: Corpus, listed: Sequence[ListedTopic]
) -> tuple[TopicSet, dict[ListedTopic, Topic]] | None:
    """The corpus's model that has all these topics. One that also gives them the same ids comes first."""
    by_words = None
    for topic_set in corpus.topic_sets.order_by("pk"):
        stored = list(topic_set.topics.all())
        if topic_set.id_offset is not None:
            with_id = {(topic_set.id_offset + topic.number, _words(topic)): topic for topic in stored}
            if all((each.id, _tidied(each.words)) in with_id for each in listed):
                return topic_set, {each: with_id[each.id, _tidied(each.words)] for each in listed}
        with_words = {_words(topic): topic for topic in stored}
        found = {each: with_words[words] for each in listed if (words := _tidied(each.words)) in with_words}
        if by_words is None and len(set(found.values())) == len(listed):
            by_words = topic_set, found
    return by_words


def _tidied(words: str) -> str:
    """As `_words` would give them, once they were stored."""
    return ", ".join([word.strip() for word in words.split(",") if word.strip()][:WORDS_IN_A_BRIEF])


def _add_to_imported(
    corpus: Corpus, listed: Sequence[ListedTopic]
) -> tuple[TopicSet, dict[ListedTopic, Topic]]:
    """Topics that no model of the corpus has are kept as those of an imported NEWTS file are."""
    briefs = [Brief(each.id, each.id, each.words, each.phrases, each.sentence) for each in listed]
    topics.add_imported(corpus, briefs)
    seeded = corpus.topic_sets.get(origin=TopicSet.Origin.SEEDED)
    stored = {topic.number: topic for topic in seeded.topics.all()}
    for each in listed:
        if _words(stored[each.id]) != _tidied(each.words):
            raise Refused(
                f"Topic {each.id} of this corpus has other words: {_words(stored[each.id])}. "
                "Give the file's topic an id that the corpus does not use."
            )
    return seeded, {each: stored[each.id] for each in listed}
