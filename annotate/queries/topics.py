"""Selecting the articles that have two strong topics, and measuring how evenly the topics are covered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Avg, Count, Q, QuerySet

from annotate.models import Corpus, Topic, TopicSet
from ctrlsum.topics import pick_pair


@dataclass(frozen=True)
class Balance:
    topic: Topic
    articles: int
    # The topic's part of the selection's topic pairs, and of the kept topics' weight in the whole corpus.
    selection_share: float
    corpus_share: float


@dataclass(frozen=True)
class Selection:
    each: float
    together: float
    articles: int
    pairs: dict[int, tuple[int, int]]
    balance: list[Balance]

    @property
    def largest_share(self) -> float:
        return max((max(row.selection_share, row.corpus_share) for row in self.balance), default=1)


def topic_sets(corpus: Corpus) -> QuerySet[TopicSet]:
    return corpus.topic_sets.annotate(
        k=Count("topics"), kept=Count("topics", filter=Q(topics__kept=True)), npmi=Avg("topics__npmi")
    ).order_by("pk")


def selection(topic_set: TopicSet, each: float, together: float) -> Selection:
    kept = {topic.number: topic for topic in topic_set.topics.filter(kept=True)}
    weight = dict.fromkeys(kept, 0.0)
    pairs, articles = {}, 0
    for article_id, shares in _shares(topic_set):
        articles += 1
        for number in shares.keys() & kept.keys():
            weight[number] += shares[number]
        if pair := pick_pair(shares, kept, each, together):
            pairs[article_id] = pair
    picked = Counter(number for pair in pairs.values() for number in pair)
    total = sum(weight.values()) or 1
    balance = [
        Balance(topic, picked[number], picked[number] / (picked.total() or 1), weight[number] / total)
        for number, topic in kept.items()
    ]
    return Selection(each, together, articles, pairs, sorted(balance, key=lambda row: -row.articles))


def _shares(topic_set: TopicSet) -> Iterator[tuple[int, dict[int, float]]]:
    for article_id, shares in (
        topic_set.article_topics.order_by("article").values_list("article", "shares").iterator()
    ):
        yield article_id, dict(shares)
