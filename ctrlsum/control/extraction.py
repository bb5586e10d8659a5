"""Choosing the sentences that a writer on a topic would use, and a writer with no topic would not."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from ctrlsum.text import stem, words

# Only the likeliest sentences are tried, and a word counts only this many times.
CANDIDATES = 15
MAX_REPEATS = 20
_NUMBER = regex.compile(r"\d")
_QUOTATION = regex.compile(r"""["“”„«»「]|(^|\s)['‘]\w""")


@dataclass(frozen=True)
class Writer:
    """A model of a person who summarizes. `benchmarks/aspects.py` cross-validates these values."""

    # The words in their summary, and the share of them that are taken from the article.
    length: int = 80
    taken: float = 0.8
    # What a sentence's log odds of being used gain from its relevance, and from the log of its word count.
    focus: float = 1.6
    fullness: float = 1.15
    # What they gain from a number, and lose from a quotation and from the log of the sentence's place.
    number: float = 0.5
    quotation: float = 0.2
    lateness: float = 0.28
    # How much a word is worth less because a writer with no topic would use it too.
    contrast: float = 0.45


TYPICAL_WRITER = Writer()


class Extractor:
    """An article's sentences, with the words that a writer on one topic is expected to take from them."""

    def __init__(
        self,
        texts: Sequence[str],
        relevance: np.ndarray,
        language: str = "en",
        writer: Writer = TYPICAL_WRITER,
    ) -> None:
        self.texts = texts
        self.language = language
        self.writer = writer
        self._bags = [self._bag(text) for text in texts]
        self._sizes = np.array([max(bag.total(), 1) for bag in self._bags])
        general = (
            writer.fullness * np.log1p(self._sizes)
            + writer.number * np.array([bool(_NUMBER.search(text)) for text in texts])
            - writer.quotation * np.array([bool(_QUOTATION.search(text)) for text in texts])
            - writer.lateness * np.log1p(np.arange(len(texts)))
        )
        topical = general + writer.focus * relevance
        self._general_rates = self._rates(general)
        self._topical_rates = self._rates(topical)
        self._candidates = np.argsort(np.log(self._sizes) - topical, kind="stable")[:CANDIDATES].tolist()
        self._worth = lru_cache(None)(self._word_worth)

    def sentences(self, most: int = 4) -> list[str]:
        """At least one sentence, in the article's order. Each step adds the one that most raises `merit`."""
        chosen: list[int] = []
        for _ in range(most):
            options = [[*chosen, index] for index in self._candidates if index not in chosen]
            if chosen:
                options.insert(0, chosen)
            chosen = max(options, key=self._merit_of_sentences)
        return [self.texts[index] for index in sorted(chosen)]

    def merit(self, summary: str) -> float:
        """Its expected word F1 with the writer's summary, less a part of that with a general summary."""
        return self._merit_of_words(self._bag(summary))

    def _merit_of_sentences(self, chosen: Sequence[int]) -> float:
        return self._merit_of_words(sum((self._bags[index] for index in chosen), Counter[str]()))

    def _merit_of_words(self, said: Counter[str]) -> float:
        worth = sum(self._worth(word, min(count, MAX_REPEATS)) for word, count in said.items())
        return 2 * worth / (said.total() + self.writer.length)

    def _word_worth(self, word: str, count: int) -> float:
        general = expected_matches(self._general_rates[word], count)
        return expected_matches(self._topical_rates[word], count) - self.writer.contrast * general

    def _rates(self, log_odds: np.ndarray) -> dict[str, float]:
        """How often the summary is expected to have each word, if it draws on sentences with these odds."""
        odds = np.exp(log_odds - log_odds.max())
        weights = self.writer.length * self.writer.taken * odds / odds.sum() / self._sizes
        rates: dict[str, float] = defaultdict(float)
        for weight, bag in zip(weights.tolist(), self._bags, strict=True):
            for word, count in bag.items():
                rates[word] += weight * count
        return rates

    def _bag(self, text: str) -> Counter[str]:
        return Counter(stem(word, self.language) for word in words(text))


def expected_matches(rate: float, count: int) -> float:
    """The mean of min(count, X), where X is Poisson with this rate."""
    return count - sum((count - k) * math.exp(-rate) * rate**k / math.factorial(k) for k in range(count))
