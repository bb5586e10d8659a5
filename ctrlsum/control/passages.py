"""Choosing the sentences of a document that matter most."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ctrlsum.text import STOP_WORDS, content_stems, content_words, fold, stem, word_spans, words

MIN_COVERING_WORDS = 40
# How papers announce their contributions, and patents their purpose.
CUES = {
    "contribution": r"\b(our|main|key) contribution|\bth(is|e present) (paper|work|article|letter|study)\b"
    r"|\bwe (\w+ )?(propose|present|introduce|show|find|found|demonstrate|develop|derive|report|prove"
    r"|conclude)",
    "purpose": r"\b(object|objective|purpose|aim|goal)s? of (the|this) (present )?(invention|disclosure)"
    r"|\b(invention|disclosure) (\w+ )?(relates|provides|is directed|concerns|pertains|seeks|aims)"
    r"|\bis a need\b",
}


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
    itself = np.bincount(rows, weights**2, len(texts))

    def spread(values: np.ndarray) -> np.ndarray:
        by_word = np.bincount(columns, weights * values[rows])
        return np.bincount(rows, weights * by_word[columns], len(texts)) - itself * values

    rank = np.ones(len(texts))
    degree = np.maximum(spread(rank), 1e-6)
    for _ in range(40):
        rank = 0.15 + 0.85 * spread(rank / degree)
    return rank / rank.mean()


def earliness(count: int) -> np.ndarray:
    """A weight for each sentence that falls from 1 towards 0, since what matters tends to come first."""
    return 1 / np.sqrt(1 + np.arange(count))


def salience(texts: Sequence[str]) -> np.ndarray:
    """Each sentence's importance when there is no control. It is highest for early and central ones."""
    return centrality(texts) + 4 * earliness(len(texts))


def overlap(texts: Sequence[str], query: str) -> np.ndarray:
    """A score for each sentence from the query's words in it. Words that are rare here count for more."""
    wanted = content_stems(query)
    found = [content_stems(text) & wanted for text in texts]
    counts = Counter(word for words in found for word in words)
    return np.array([sum(np.log1p(len(texts) / counts[word]) for word in sorted(words)) for words in found])


def cued(texts: Sequence[str], control: str) -> np.ndarray:
    """Whether each sentence announces a "contribution" or a "purpose"."""
    return np.array([bool(re.search(CUES[control], text, re.IGNORECASE)) for text in texts])


def keyword_forms(text: str, keywords: str) -> dict[str, str]:
    """Each keyword with the text's word for it: the same word, or else one of its stem, or else nothing.

    Function words count only in capitals, as in "WHO", or if there are no others.
    """
    same: dict[str, str] = {}
    by_stem: dict[str, str] = {}
    for spelt in _spellings(text):
        for word in words(spelt):
            same.setdefault(fold(word), spelt)
            by_stem.setdefault(stem(word), spelt)
    asked = _spellings(keywords)
    telling = [each for each in asked if content_words(each) or (each.isupper() and len(each) > 1)]
    exact = set(_spellings(text))
    forms = {}
    for keyword in telling or asked:
        word = "".join(words(keyword))
        if keyword in exact:
            forms[keyword] = keyword
        elif keyword.isupper() and word in STOP_WORDS:
            forms[keyword] = ""
        else:
            forms[keyword] = same.get(fold(word)) or by_stem.get(stem(word), "")
    return forms


def _spellings(text: str) -> list[str]:
    """The text's words as it spells them, each once, without possessive endings."""
    spelt = (re.sub("['’]s$", "", text[span.start : span.end]) for span in word_spans(text))
    return list(dict.fromkeys(spelt))


def covering(texts: Sequence[str], keywords: str) -> str:
    """Up to five sentences, each adding the most keywords that are still missing. Empty if none has any.

    If they are short they get their neighbours, so that there is enough to summarize.
    """
    wanted = set(keyword_forms(" ".join(texts), keywords).values())
    found = [wanted.intersection(_spellings(text)) for text in texts]
    chosen: list[int] = []
    while len(chosen) < 5 and any(found):
        chosen.append(max(range(len(texts)), key=lambda index: len(found[index])))
        found = [forms - found[chosen[-1]] for forms in found]
    for neighbour in [index + step for step in (-1, 1, -2, 2) for index in chosen]:
        enough = sum(len(texts[index].split()) for index in chosen) >= MIN_COVERING_WORDS
        if not enough and 0 <= neighbour < len(texts) and neighbour not in chosen:
            chosen.append(neighbour)
    return " ".join(texts[index] for index in sorted(chosen))
