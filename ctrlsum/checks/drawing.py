"""Which of the article's passages a summary draws on, and how those bear on each topic."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import regex

from ctrlsum.checks.case import Attempt, TopicSigns
from ctrlsum.control.topic import TopicBrief
from ctrlsum.text import content_stems

# A passage whose cosine is lower by this much is drawn on about a third as much.
_SPREAD = 0.1
_MOST_PHRASES = 20
_BETWEEN_PHRASES = regex.compile(r"[,;\n،，、；]")


def phrases_of(topic: TopicBrief) -> list[str]:
    """The topic's phrases or, if it has none, its words as one phrase."""
    parts = [part.strip() for part in _BETWEEN_PHRASES.split(topic.phrases)]
    return [part for part in parts if part][:_MOST_PHRASES] or [topic.words]


def stems_of(topic: TopicBrief | None, language: str) -> set[str]:
    return content_stems(f"{topic.words}, {topic.phrases}", language) if topic else set()


def topic_shares(shares: Mapping[int, float], topics: Sequence[TopicBrief | None]) -> tuple[float, ...]:
    """Each topic's LDA share. A typed topic has none, since its id means nothing to a topic model."""
    return tuple(shares.get(topic.id, 0.0) if topic and topic.words else 0.0 for topic in topics)


def drawn_on(sentence_vectors: np.ndarray, passage_vectors: np.ndarray) -> np.ndarray:
    """A weight for each passage. Each sentence spreads an equal share over the passages that are like it."""
    likeness = np.exp(sentence_vectors @ passage_vectors.T / _SPREAD)
    return (likeness / likeness.sum(axis=1, keepdims=True)).mean(axis=0)


def topic_signs(
    attempt: Attempt,
    sentence_vectors: Sequence[np.ndarray],
    passages: Sequence[str],
    passage_vectors: np.ndarray,
    phrase_vectors: Sequence[np.ndarray],
    infer: Callable[[str], Mapping[int, float]] | None,
) -> list[tuple[TopicSigns, ...]]:
    """For each summary, its signs for each topic. A summary with no sentence has none.

    `sentence_vectors` has a matrix for each summary, and `phrase_vectors` has one for each topic.
    """
    language = attempt.spoken_language
    wanted = [stems_of(topic, language) for topic in attempt.topics]
    passage_stems = [content_stems(passage, language) for passage in passages]
    # Each of these has a row for each passage, and a column for each topic.
    cosines = _with_closest_phrase(passage_vectors, phrase_vectors)
    word_counts = np.array([[len(stems & its_stems) for its_stems in wanted] for stems in passage_stems])
    shares = np.array([topic_shares(infer(text) if infer else {}, attempt.topics) for text in passages])

    def signs(vectors: np.ndarray) -> tuple[TopicSigns, ...]:
        if not len(vectors):
            return ()
        weights = drawn_on(vectors, passage_vectors)
        own_cosines = _with_closest_phrase(vectors, phrase_vectors).mean(axis=0)
        rows = np.column_stack([own_cosines, weights @ cosines, weights @ word_counts, weights @ shares])
        return tuple(TopicSigns(*row) for row in rows.tolist())

    return [signs(vectors) for vectors in sentence_vectors]


def _with_closest_phrase(vectors: np.ndarray, phrase_vectors: Sequence[np.ndarray]) -> np.ndarray:
    return np.column_stack([(vectors @ phrases.T).max(axis=1) for phrases in phrase_vectors])
