"""Checking a whole file of attempts, with no set-up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from ctrlsum.checks import Attempt, Finding, Policy, fingerprints
from ctrlsum.neural.checker import Checker
from ctrlsum.text import content_words
from ctrlsum.topics.lda import TopicModel

_EARLIER = 10  # Texts kept for each fingerprint; more copies of one text say nothing new.


def seed_topics(attempts: Sequence[Attempt]) -> TopicModel:
    """A model of the attempts' own topics and articles, whatever their order."""
    seeds: dict[int, set[str]] = defaultdict(set)
    for attempt in attempts:
        for topic in attempt.topics:
            seeds[topic.id].update(content_words(f"{topic.words}, {topic.phrases}"))
    articles = sorted({attempt.article for attempt in attempts})
    return TopicModel.seeded(lambda: articles, {id: sorted(words) for id, words in seeds.items()})


def with_earlier(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Add to each summary the texts of other attempts that it may have been taken from.

    A file does not say who wrote first. Of two like texts, the one that shares more words with its own
    article counts as the original, and failing that the one higher in the file.
    """
    order = []
    for row, attempt in enumerate(attempts):
        article = set(content_words(attempt.article))
        for which, summary in enumerate(attempt.summaries):
            found = content_words(summary)
            order.append((-sum(word in article for word in found) / max(len(found), 1), row, which))
    seen: dict[int, list[tuple[int, str]]] = defaultdict(list)
    earlier = {}
    for _, row, which in sorted(order):
        summary = attempts[row].summaries[which]
        keys = fingerprints(summary)
        texts = {text for key in keys for other, text in seen[key][-_EARLIER:] if other != row}
        earlier[row, which] = (*attempts[row].earlier[which], *sorted(texts))
        for key in keys:
            seen[key].append((row, summary))
    return [replace(a, earlier=(earlier[row, 0], earlier[row, 1])) for row, a in enumerate(attempts)]


def audit(
    attempts: Sequence[Attempt],
    policy: Policy,
    *,
    checker: Checker | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[tuple[list[Finding], list[Finding]]]:
    """The findings for each attempt's two summaries, in order. `progress(done, total)` counts attempts."""
    if not attempts:
        return []
    progress = progress or (lambda done, total: None)
    progress(0, len(attempts))
    checker = checker or Checker()
    topic_model = seed_topics(attempts)
    features = lru_cache(maxsize=2000)(checker.article_features)
    results = []
    for attempt in with_earlier(attempts):
        results.append(checker.check(attempt, policy, topic_model, features(attempt.article)))
        progress(len(results), len(attempts))
    return results
