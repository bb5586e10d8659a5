"""What a summary shares with its reference and with its article."""

from functools import lru_cache

import regex
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from ctrlsum.text import ngrams, words

_stem = lru_cache(100_000)(PorterStemmer().stem)


class _AnyScript:
    """rouge-score's stemming tokenizer, but keeping the non-Latin words that it would score as zero."""

    def tokenize(self, text: str) -> list[str]:
        tokens = regex.findall(r"[\p{L}\p{M}\p{N}]+", text.lower())
        return [_stem(token) if token.isascii() and len(token) > 3 else token for token in tokens]


_scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=_AnyScript())


def rouge(reference: str, summary: str) -> dict[str, float]:
    """F1 from 0 to 1 for "rouge1", "rouge2" and "rougeL", with stemming."""
    return {name: float(score.fmeasure) for name, score in _scorer.score(reference, summary).items()}


def copied_share(article: str, summary: str, n: int = 3) -> float:
    """The share of the summary's word n-grams that stand in the article."""
    source, grams = set(ngrams(words(article), n)), list(ngrams(words(summary), n))
    return sum(gram in source for gram in grams) / len(grams) if grams else 0.0
