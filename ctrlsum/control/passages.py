"""Choosing the sentences of a document that matter most."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ctrlsum.text import content_words


def best(
    texts: Sequence[str], scores: Sequence[float] | np.ndarray, words: int, count: int | None = None
) -> str:
    """The best-scored sentences that fit in `words`, at least one and at most `count`, in their own order."""
    chosen: dict[str, int] = {}
    used = 0
    for index in np.argsort(-np.asarray(scores, dtype=float), kind="stable"):
        size = len(texts[index].split())
        if texts[index] not in chosen and (not chosen or used + size <= words):
            chosen[texts[index]] = index
            used += size
        if len(chosen) == count:
            break
    return " ".join(sorted(chosen, key=chosen.__getitem__))


def centrality(texts: Sequence[str]) -> np.ndarray:
    """Continuous LexRank (Erkan and Radev, 2004), scaled to a mean of 1.

    The sentences' similarity matrix is never formed, so time and memory are linear in the document.
    """
    vocabulary: dict[str, int] = {}
    cells = [
        (count, row, vocabulary.setdefault(word, len(vocabulary)))
        for row, text in enumerate(texts)
        for word, count in Counter(content_words(text)).items()
    ]
    if not cells:
        return np.ones(len(texts))
    counts, rows, columns = map(np.array, zip(*cells, strict=True))
    weights = counts * np.log1p(len(texts) / np.bincount(columns))[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors = csr_array((weights, (rows, columns)), shape=(len(texts), len(vocabulary)))
    itself = np.bincount(rows, weights**2, len(texts))

    def spread(values: np.ndarray) -> np.ndarray:
        return vectors @ (vectors.T @ values) - itself * values

    rank = np.ones(len(texts))
    degree = np.maximum(spread(rank), 1e-6)
    for _ in range(40):
        rank = 0.15 + 0.85 * spread(rank / degree)
    return rank / rank.mean()


def earliness(count: int) -> np.ndarray:
    """From 1 down towards 0: news and papers put what matters first."""
    return 1 / np.sqrt(1 + np.arange(count))
