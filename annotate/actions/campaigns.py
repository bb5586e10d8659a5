"""Opening a campaign."""

import random
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import F, Max

from annotate.actions import work
from annotate.errors import Refused
from annotate.formats.newts import Brief
from annotate.models import Article, Campaign, Corpus, Pool, Task, TopicSet
from annotate.queries.topics import selection
from ctrlsum.checks import Policy
from modelsvc import jobs

INSTRUCTIONS = """\
Read the article, then write two summaries of it: one for each topic.

Write at least three sentences in each. Keep to that summary's topic, and leave the other topic out as far \
as you can. Use only what the article says.

Write in your own words. Do not copy sentences, and do not use an AI tool."""


@dataclass(frozen=True)
class CampaignPlan:
    name: str
    instructions: str
    policy: Policy
    # Take the topic pairs of imported rows, not the selection of the corpus's topic model.
    imported_pairs: bool = False
    # Leave out the articles of the corpus's earlier campaigns.
    only_new: bool = False
    articles: int | None = None
    writers_per_article: int = 1
    tasks_per_writer: int | None = None
    lease_minutes: int = 60
    seed: int = 0


Plan = CampaignPlan  # Its name in release 0.1.


@transaction.atomic
def open_campaign(corpus: Corpus, plan: CampaignPlan) -> Campaign:
    """Create the campaign. It opens once a job has prepared its articles for the checks."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    seeded = corpus.topic_sets.filter(origin=TopicSet.Origin.SEEDED).first()
    topic_set = seeded if plan.imported_pairs else corpus.topic_set
    if not topic_set or not topic_set.artifact:
        raise Refused("The topic model is not ready. Finish the Topics step first.")
    pairs = (
        _imported_pairs(topic_set)
        if plan.imported_pairs
        else selection(topic_set, topic_set.each, topic_set.together).pairs.items()
    )
    briefs = _briefs(topic_set)
    covered = set(Task.objects.filter(campaign__corpus=corpus).values_list("article", flat=True))
    requests = [
        (article_id, [briefs[number] for number in pair])
        for article_id, pair in pairs
        if briefs.keys() >= set(pair) and not (plan.only_new and article_id in covered)
    ]
    if not requests:
        problem = "No article has two topics."
        if plan.only_new and covered:
            problem = "No article that earlier campaigns left out has two topics."
        raise Refused(f"{problem} Keep more topics, or lower the thresholds.")
    if plan.articles and plan.articles < len(requests):
        requests = random.Random(plan.seed).sample(requests, plan.articles)
    pool = Pool.objects.create(
        project=corpus.project,
        kind=Pool.Kind.WRITING,
        answers_per_unit=plan.writers_per_article,
        units_per_person=plan.tasks_per_writer,
        lease_minutes=plan.lease_minutes,
    )
    campaign = corpus.campaigns.create(
        pool=pool,
        name=plan.name,
        instructions=plan.instructions,
        policy=plan.policy.to_json(),
        topic_model=topic_set.artifact,
    )
    tasks = [
        Task(article_id=article_id, campaign=campaign, unit=unit, topics=topics)
        for (article_id, topics), unit in zip(requests, work.add_units(pool, len(requests)), strict=True)
    ]
    Task.objects.bulk_create(tasks, work.BATCH)
    title = f"Prepare the articles of “{plan.name}”"
    jobs.enqueue("prepare_campaign", title=title, scope=corpus.scope, campaign_id=campaign.pk)
    return campaign


def _briefs(topic_set: TopicSet) -> dict[int, dict]:
    """Copy the current wording of the kept topics, by number. This also gives the set its id offset."""
    if topic_set.id_offset is None:
        used = topic_set.corpus.topic_sets.aggregate(
            highest=Max(F("id_offset") + F("topics__number"), default=-1)
        )
        topic_set.id_offset = (used["highest"] // 1000 + 1) * 1000
        topic_set.save(update_fields=["id_offset"])
    briefs = {}
    for topic in topic_set.topics.filter(kept=True):
        exported_id = topic_set.id_offset + topic.number
        words = ", ".join(topic.words[:10])
        briefs[topic.number] = asdict(Brief(exported_id, topic.number, words, topic.phrases, topic.sentence))
    return briefs


def _imported_pairs(topic_set: TopicSet) -> Iterable[tuple[int, tuple[int, int]]]:
    tasks = Task.objects.filter(article__corpus=topic_set.corpus_id, campaign=None).order_by("pk")
    rows = tasks.values_list("article", "topics")
    return dict.fromkeys((pk, (topics[0]["number"], topics[1]["number"])) for pk, topics in rows)


def store_features(article_id: int, features: object) -> None:
    """Keep what the checks need of an article, so that no writer waits for it to be computed."""
    Article.objects.filter(pk=article_id).update(features=features)
