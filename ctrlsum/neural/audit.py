"""Checking a whole file of attempts, with no set-up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from ctrlsum.checks import Attempt, Finding, Policy, Reading, fingerprints
from ctrlsum.neural.checker import Checker, needs_entailment
from ctrlsum.neural.entailment import shared_entailment
from ctrlsum.neural.runtime import THREADS, one_core
from ctrlsum.text import content_words
from ctrlsum.topics.lda import TopicModel
from ctrlsum.topics.training import ProgressCallback

Result = TypeVar("Result")

_EARLIER = 10  # How many earlier texts are compared for each fingerprint.


def seed_topics(attempts: Sequence[Attempt]) -> TopicModel | None:
    """A model of the attempts' own topics and articles, whatever their order. Typed topics need none."""
    seeds: dict[int, set[str]] = defaultdict(set)
    for attempt in attempts:
        for topic in attempt.topics:
            if topic and topic.words:
                seeds[topic.id].update(
                    content_words(f"{topic.words}, {topic.phrases}", attempt.spoken_language)
                )
    if not any(seeds.values()):
        return None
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
            share_in_article = sum(word in article for word in found) / max(len(found), 1)
            order.append((-share_in_article, row, which))
    seen: dict[int, list[tuple[int, str]]] = defaultdict(list)
    earlier = {}
    for _, row, which in sorted(order):
        summary = attempts[row].summaries[which]
        keys = fingerprints(summary)
        texts = {text for key in keys for other, text in seen[key][-_EARLIER:] if other != row}
        earlier[row, which] = (*attempts[row].earlier[which], *sorted(texts))
        for key in keys:
            seen[key].append((row, summary))
    return [
        replace(attempt, earlier=tuple(earlier[row, which] for which in range(len(attempt.summaries))))
        for row, attempt in enumerate(attempts)
    ]


def read_all(
    attempts: Sequence[Attempt],
    checker: Checker,
    topic_model: TopicModel | None,
    progress: ProgressCallback | None = None,
) -> list[tuple[Reading, ...]]:
    """Run the models over the attempts, on all cores, embedding each article once."""
    features = lru_cache(maxsize=2000)(checker.article_features)

    def read(attempt: Attempt) -> tuple[Reading, ...]:
        return checker.read(attempt, topic_model, features(attempt.article, attempt.language))

    return _on_all_cores(read, attempts, progress)


def _on_all_cores(
    work: Callable[[Attempt], Result], attempts: Sequence[Attempt], progress: ProgressCallback | None
) -> list[Result]:
    results = []
    with one_core(), ThreadPoolExecutor(THREADS) as pool:
        # Leaving this loop by an exception cancels the attempts not yet begun.
        for result in pool.map(work, attempts):
            results.append(result)
            if progress:
                progress(len(results), len(attempts))
    return results


def audit(
    attempts: Sequence[Attempt],
    policy: Policy,
    *,
    checker: Checker | None = None,
    progress: ProgressCallback | None = None,
) -> list[tuple[list[Finding], ...]]:
    """The findings for each attempt's summaries, in order.

    `progress(done, total)` counts attempts; an exception from it cancels the audit.
    """
    if not attempts:
        return []
    topic_model = seed_topics(attempts)
    checker = checker or Checker()
    features = lru_cache(maxsize=2000)(checker.article_features)

    def check(attempt: Attempt) -> tuple[list[Finding], ...]:
        return checker.check(attempt, policy, topic_model, features(attempt.article, attempt.language))

    if any(needs_entailment(attempt, policy) for attempt in attempts):
        shared_entailment()  # Threads that each found it missing would each load it.
    return _on_all_cores(check, with_earlier(attempts), progress)
