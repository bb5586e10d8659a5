"""Finding the passage of an article that comes closest to an aspect. The caller supplies the embeddings."""

import math

import numpy as np

from ctrlsum.text import Span, sentence_spans

# An article with more sentences than this is read several sentences at a time.
MAX_PASSAGES = 200
# Below this cosine, the closest passage was seldom about the aspect.
LOWEST_BAR = 0.15
# A writer can decline a wrong suggestion, but never sees a missed one, so the bar leans low.
SHARE_OF_BEST = 0.4


def passages(article: str, language: str = "en") -> list[Span]:
    found = sentence_spans(article, language) or [Span(0, len(article))]
    step = math.ceil(len(found) / MAX_PASSAGES)
    groups = [found[first : first + step] for first in range(0, len(found), step)]
    return [Span(group[0].start, group[-1].end) for group in groups]


def packed(vectors: np.ndarray) -> bytes:
    """The vectors' directions, with one byte for each dimension."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8).tobytes()


def closest(packed_passages: bytes, aspects: np.ndarray) -> list[tuple[int, float]]:
    """For each aspect's unit vector, the number of the closest passage and its cosine."""
    vectors = np.frombuffer(packed_passages, dtype=np.int8).reshape(-1, aspects.shape[1]).astype(np.float32)
    cosines = aspects @ (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).T
    return [(int(row.argmax()), float(row.max())) for row in cosines]


def usual_bar(best_score: float) -> float:
    """Where to start suggesting articles. An abstract aspect scores low everywhere, so it is relative."""
    return max(LOWEST_BAR, round(SHARE_OF_BEST * best_score, 2))
