"""Keywords: how they are written, dropped in training, and selected from a tagger's scores."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from ctrlsum.text import STOP_WORDS

_TOKEN = regex.compile(
    r"(?:\p{L}\.){2,}|\p{L}+n't|[\p{L}\p{M}\p{N}]+(?:(?:-(?=\p{N})|(?<=\p{N})[-.,:])[\p{L}\p{N}]+)*|['’]\p{L}+|\S"
)
# CTRLsum's stop list keeps "says", and drops small numbers and light verbs.
_LIGHT = """two three four five six eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
first third last next back call get give go make made put take see show keep move name part side top full
front become became becomes used using well really enough together former amount serious various whole alone
everyone everything nothing throughout beyond unless seems"""
_STOP = (STOP_WORDS - {"said", "says", "mr", "mrs", "ms", "like"}) | set(_LIGHT.split())


@dataclass(frozen=True, order=True)
class Keyword:
    """The token at `place` in the article's `sentence`. Sorting gives the article's order."""

    sentence: int
    place: int
    word: str
    # For an oracle keyword, the sentence of the reference that it matches.
    part: int = 0
    score: float = 1.0


@dataclass(frozen=True)
class Thresholds:
    """The paper's n_s, epsilon and m_max, as for news. Scores fall with position to the power of `decay`."""

    sentences: int = 10
    epsilon: float = 0.25
    most: int = 30
    decay: float = 0.0


def tokens(sentence: str) -> list[str]:
    return _TOKEN.findall(sentence)


def may_be_keyword(token: str) -> bool:
    return token[0].isalnum() and token.lower() not in _STOP


def joined(keywords: Iterable[Keyword]) -> str:
    """The keywords in the article's order, with a bar between those of different sentences."""
    groups = groupby(sorted(keywords), lambda keyword: keyword.sentence)
    return " | ".join(" ".join(keyword.word for keyword in group) for _, group in groups)


def dropout(keywords: Iterable[Keyword], chance: random.Random) -> list[Keyword]:
    """Of the n keywords for each sentence of the reference keep k, with k uniform in 1..n."""
    parts = defaultdict(list)
    for keyword in keywords:
        parts[keyword.part].append(keyword)
    kept = []
    for part in parts.values():
        kept += chance.sample(part, chance.randint(1, len(part)))
    return sorted(kept)


def select(scored: Sequence[Keyword], thresholds: Thresholds, count: int | None = None) -> list[Keyword]:
    """The best words of the sentences with the best mean scores, each spelling once.

    `scored` holds every token in order. With `count`, that many are taken whatever their scores.
    """

    def weight(keyword: Keyword) -> float:
        return keyword.score / (1 + keyword.sentence) ** thresholds.decay

    groups = [list(group) for _, group in groupby(scored, lambda keyword: keyword.sentence)]
    groups.sort(key=lambda group: -sum(map(weight, group)) / len(group))
    best_groups = groups[: thresholds.sentences]
    candidates = [keyword for group in best_groups for keyword in group if may_be_keyword(keyword.word)]
    chosen: dict[str, Keyword] = {}
    for keyword in sorted(candidates, key=weight, reverse=True):
        if len(chosen) >= (count or thresholds.most):
            break
        if count or weight(keyword) > thresholds.epsilon:
            chosen.setdefault(keyword.word.lower(), keyword)
    return sorted(chosen.values())


def agreement(ours: Iterable[str], theirs: Iterable[str]) -> float:
    """The F1 of two sets of words."""
    our_words = set(ours)
    their_words = set(theirs)
    if not our_words and not their_words:
        return 1.0
    return 2 * len(our_words & their_words) / (len(our_words) + len(their_words))
