import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from django.db.models import QuerySet

from annotate.actions.campaigns import give_seeded_model
from annotate.actions.topics import store_model
from annotate.models import Article, ArticleTopics, Corpus, Topic, TopicSet
from ctrlsum.topics import suggest_phrases, suggest_sentence
from ctrlsum.topics.lda import TopicModel
from modelsvc import artifacts
from modelsvc.runner import JobError, Run

MIN_SHARE = 0.01
EXAMPLES = 20


class CorpusTopics:
    """All the topic models of a corpus's summaries, combined under the topic ids that exports use."""

    def __init__(self, models: dict[int, TopicModel]) -> None:
        self.models, self.signature = models, "+".join(model.signature for model in models.values())

    @classmethod
    def of(cls, corpus: Corpus) -> Self | None:
        used = corpus.topic_sets.exclude(id_offset=None).order_by("pk")
        models = {}
        for topic_set in used:
            if topic_set.artifact:
                models[topic_set.id_offset or 0] = TopicModel.load(artifacts.folder(topic_set.artifact))
        return cls(models) if models else None

    def infer(self, text: str) -> dict[int, float]:
        return {
            offset + number: share
            for offset, model in self.models.items()
            for number, share in model.infer(text).items()
        }


def fit_topics(run: Run, corpus_id: int, k: int, seed: int) -> None:
    run.log(f"Fitting {k} topics with seed {seed}.")
    with _plain_errors():
        model = TopicModel.fit(_texts(corpus_id), k, seed=seed, progress=run.progress)
    _store(run, TopicSet(corpus_id=corpus_id, origin=TopicSet.Origin.FITTED), model)


def seed_topics(run: Run, corpus_id: int) -> None:
    topic_set = TopicSet.objects.get(corpus=corpus_id, origin=TopicSet.Origin.SEEDED)
    words = dict(topic_set.topics.values_list("number", "words"))
    run.log(f"Seeding a model from the words of {len(words)} topics.")
    with _plain_errors():
        model = TopicModel.seeded(_texts(corpus_id), words, progress=run.progress)
    _store(run, topic_set, model)


def load_topics(run: Run, corpus_id: int, folder: str) -> None:
    run.log(f"Reading {folder}.")
    with _plain_errors():
        model = TopicModel.from_gensim(Path(folder))
    _store(run, TopicSet(corpus_id=corpus_id, origin=TopicSet.Origin.LOADED), model)


def _store(run: Run, topic_set: TopicSet, model: TopicModel) -> None:
    texts = _texts(topic_set.corpus_id)
    run.log("Finding each article's topics.")
    total = Corpus.objects.get(pk=topic_set.corpus_id).articles.count()
    rows: list[ArticleTopics] = []
    strongest: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for pk, text in _articles(topic_set.corpus_id):
        shares = [
            (number, round(share, 4)) for number, share in model.infer(text).items() if share >= MIN_SHARE
        ]
        rows.append(ArticleTopics(topic_set=topic_set, article_id=pk, shares=shares))
        for number, share in shares:
            strongest[number].append((share, pk))
        run.progress(len(rows), total)
    run.log("Measuring coherence and suggesting phrases.")
    npmi = model.npmi(texts)
    known = {topic.number: topic for topic in topic_set.topics.all()} if topic_set.pk else {}
    topics = []
    for number in model.ids:
        examples = [pk for _, pk in heapq.nlargest(EXAMPLES, strongest[number])]
        topic = known.get(number) or _suggest(topic_set, number, model.top_words(number), examples)
        topic.npmi, topic.examples = npmi[number], examples[:3]
        topics.append(topic)
        run.progress(len(topics), len(model.ids))
    artifact = artifacts.write(
        "topic model", model.save, signature=model.signature, articles=artifacts.hash_texts(texts())
    )
    with run.finish():
        store_model(topic_set, artifact, topics, rows)
        if topic_set.origin == TopicSet.Origin.SEEDED:
            give_seeded_model(topic_set, set(model.ids))


def _suggest(topic_set: TopicSet, number: int, words: list[str], examples: list[int]) -> Topic:
    texts = Article.objects.filter(pk__in=examples).order_by("pk").values_list("text", flat=True)
    phrases = suggest_phrases(words, list(texts))
    sentence = suggest_sentence(phrases)
    return Topic(
        topic_set=topic_set, number=number, words=words, phrases=", ".join(phrases), sentence=sentence
    )


def _articles(corpus_id: int) -> Iterator[tuple[int, str]]:
    """Yield the articles page by page. SQLite would refuse to write progress while a read stays open."""
    rows: QuerySet = Article.objects.filter(corpus=corpus_id).order_by("pk").values_list("pk", "text")
    last = 0
    while page := list(rows.filter(pk__gt=last)[:500]):
        yield from page
        last = page[-1][0]


def _texts(corpus_id: int) -> Callable[[], Iterable[str]]:
    return lambda: (text for _, text in _articles(corpus_id))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise JobError(str(error)) from error
