"""What a summary shares with its reference and with its article."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from typing import Any

import regex

from ctrlsum.text import ngrams, sentences, spaced_out, summary_sentences, without_sentence_marks, words


@lru_cache(100_000)
def _stem(word: str) -> str:
    """Published ROUGE scores use NLTK's Porter stemmer, so `ctrlsum.text.stem` would not be comparable."""
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem(word)


class _AnyScript:
    """rouge-score's stemming tokenizer, but keeping the non-Latin words that it would score as zero."""

    def tokenize(self, text: str) -> list[str]:
        tokens = regex.findall(r"[\p{L}\p{M}\p{N}]+", spaced_out(unicodedata.normalize("NFC", text).lower()))
        return [_stem(token) if token.isascii() and len(token) > 3 else token for token in tokens]


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer  # It loads NLTK, which no web process needs.

    return RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], tokenizer=_AnyScript())


def rouge(reference: str, summary: str) -> dict[str, float]:
    """F1 from 0 to 1, with stemming: "rouge1", "rouge2", "rougeL", and CTRLsum's ROUGE-L, "rougeLsum"."""
    lines = ("\n".join(summary_sentences(without_sentence_marks(text))) for text in (reference, summary))
    return {name: float(score.fmeasure) for name, score in _scorer().score(*lines).items()}


def _answer_words(text: str) -> Counter[str]:
    unpunctuated = regex.sub(r"[\p{P}\p{S}]", "", spaced_out(without_sentence_marks(text)).lower())
    return Counter(word for word in unpunctuated.split() if word not in ("a", "an", "the"))


def answer_f1(reference: str, answer: str) -> float:
    """SQuAD's word F1, which ignores case, punctuation and articles."""
    wanted = _answer_words(reference)
    given = _answer_words(answer)
    if not wanted and not given:
        return 0.0
    return 2 * (wanted & given).total() / (wanted.total() + given.total())


def word_count(summary: str) -> int:
    """The number of words between spaces. In a script without spaces, each character counts as a word."""
    count = 0
    for token in without_sentence_marks(summary).split():
        parts = spaced_out(token).split()
        if len(parts) == 1:
            count += 1
        else:
            count += sum(1 for part in parts if words(part))
    return count


def _compared(text: str) -> list[str]:
    return words(spaced_out(without_sentence_marks(text)))


def copied_whole(article: str, summary: str) -> bool:
    """Whether each sentence of the summary stands word for word in the article. False if it is empty."""
    source = f" {' '.join(_compared(article))} "
    unmarked = without_sentence_marks(summary)
    parts = sentences(summary) if unmarked == summary else summary_sentences(unmarked)
    said = [" ".join(found) for found in map(_compared, parts) if found]
    return bool(said) and all(f" {sentence} " in source for sentence in said)


def echoes(article: str, summary: str, phrases: str) -> bool:
    """Whether the summary repeats one of a topic's phrases, of two words or more, that the article lacks."""
    source, said, *listed = (
        f" {' '.join(_compared(text))} " for text in (article, summary, *phrases.split(","))
    )
    return any(len(phrase.split()) > 1 and phrase in said and phrase not in source for phrase in listed)


def copied_share(article: str, summary: str, n: int = 3) -> float:
    """The share of the summary's word n-grams that stand in the article."""
    source = set(ngrams(_compared(article), n))
    grams = list(ngrams(_compared(summary), n))
    return sum(gram in source for gram in grams) / len(grams) if grams else 0.0
