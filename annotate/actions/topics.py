"""Topic models of a corpus, and the selection of articles by them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F

from annotate.errors import Refused
from annotate.formats.newts import Brief
from annotate.models import ArticleTopics, Corpus, Topic, TopicSet
from annotate.queries import installation
from annotate.queries.topics import selection
from modelsvc import jobs
from modelsvc.models import Artifact, Job


@transaction.atomic
def start_fitting(corpus: Corpus, counts: Sequence[int], seed: int) -> None:
    installation.require(installation.TOPICS)
    for k in counts:
        jobs.enqueue(
            "fit_topics", title=f"Fit {k} topics", scope=corpus.scope, corpus_id=corpus.pk, k=k, seed=seed
        )


def start_loading(corpus: Corpus, folder: str) -> None:
    installation.require(installation.TOPICS)
    jobs.enqueue(
        "load_topics", title="Load a gensim model", scope=corpus.scope, corpus_id=corpus.pk, folder=folder
    )


def add_imported(corpus: Corpus, briefs: Iterable[Brief]) -> int:
    """Keep the topics of an imported file under their own ids. Returns how many were new."""
    topic_set, _ = corpus.topic_sets.get_or_create(origin=TopicSet.Origin.SEEDED, defaults={"id_offset": 0})
    known = set(topic_set.topics.values_list("number", flat=True))
    new = [
        Topic(
            topic_set=topic_set,
            number=brief.topic.id,
            words=[word.strip() for word in brief.words.split(",") if word.strip()],
            phrases=brief.phrases,
            sentence=brief.sentence,
        )
        for brief in {brief.number: brief for brief in briefs if brief.number not in known}.values()
    ]
    others = Topic.objects.filter(topic_set__corpus=corpus).exclude(topic_set=topic_set)
    taken = set(others.values_list(F("topic_set__id_offset") + F("number"), flat=True))
    if clashes := sorted(taken & {topic.number for topic in new}):
        raise Refused(
            f"Topic {clashes[0]} already names a topic of this corpus's campaigns. Use a new corpus."
        )
    return len(Topic.objects.bulk_create(new))


def seed_imported(corpus: Corpus) -> None:
    """Start the job that seeds a model from the corpus's imported topics, if it has any."""
    waiting = Job.objects.filter(kind="seed_topics", scope=corpus.scope, state=Job.State.QUEUED)
    if corpus.topic_sets.filter(origin=TopicSet.Origin.SEEDED).exists() and not waiting.exists():
        title = "Seed a topic model from the imported topics"
        jobs.enqueue("seed_topics", title=title, scope=corpus.scope, corpus_id=corpus.pk)


def store_model(
    topic_set: TopicSet, artifact: Artifact, topics: Sequence[Topic], shares: Sequence[ArticleTopics]
) -> None:
    """Store a model with its topics and every article's shares. Call it inside a job's `finish`."""
    artifact.save()
    topic_set.artifact = artifact
    topic_set.save(update_fields=["artifact"] if topic_set.pk else None)
    Topic.objects.bulk_update([topic for topic in topics if topic.pk], ["npmi", "examples"])
    Topic.objects.bulk_create([topic for topic in topics if not topic.pk])
    topic_set.article_topics.all().delete()
    ArticleTopics.objects.bulk_create(shares, 1000)


@transaction.atomic
def edit_topic(
    topic: Topic, phrases: str, sentence: str, kept: bool, seen: Mapping[str, Any] | None = None
) -> None:
    """Store the fields that differ from `seen`, which is what the editor's page last knew of them.

    Campaigns that exist keep the wording that they opened with.
    """
    stored = Topic.objects.select_for_update(no_key=True).get(pk=topic.pk)
    changes: dict[str, Any] = {}
    for name, value in {"phrases": phrases, "sentence": sentence, "kept": kept}.items():
        now = getattr(stored, name)
        before = (seen or {}).get(name, now)
        if value == before:
            continue
        if now not in (before, value):
            raise Refused(
                f"Another window has changed the {name} to “{now}”. "
                "Copy what you have typed, and reload the page to choose."
            )
        changes[name] = value
    Topic.objects.filter(pk=topic.pk).update(**changes)


@transaction.atomic
def keep_best(topic_set: TopicSet, percent: int) -> None:
    """Keep the most coherent `percent` of the topics, and drop the others."""
    ranked = list(topic_set.topics.order_by("-npmi", "number").values_list("pk", flat=True))
    topic_set.topics.update(kept=False)
    topic_set.topics.filter(pk__in=ranked[: max(2, round(len(ranked) * percent / 100))]).update(kept=True)


def select(topic_set: TopicSet, each: float, together: float) -> None:
    """Make this model and these thresholds choose the articles of the corpus's next campaigns."""
    if not topic_set.artifact_id:
        raise Refused("This topic model is still being made. Try again when its job has finished.")
    if not selection(topic_set, each, together).pairs:
        raise Refused(
            "No article has two kept topics above these thresholds, so nothing was selected. "
            "Lower the thresholds, or keep more topics."
        )
    with transaction.atomic():
        TopicSet.objects.filter(pk=topic_set.pk).update(each=each, together=together)
        Corpus.objects.filter(pk=topic_set.corpus_id).update(topic_set=topic_set)
