"""Controls taken from the reference summary. Results made with them are oracles, and are marked so."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ctrlsum.control.keywords import Keyword, joined, may_be_keyword, tokens
from ctrlsum.control.naming import name_forms
from ctrlsum.control.request import BUCKET_STARTS, length_bucket
from ctrlsum.text import ngrams, sentences, summary_sentences

ORACLES = ("entity", "length", "keywords")
# Sentences are cut to this many tokens, because matching takes time in the square of their length.
MAX_TOKENS = 300


def oracle_keywords(article: Sequence[str], reference: Sequence[str]) -> list[Keyword]:
    """CTRLsum's training keywords, from the sentences of an article and of its reference.

    Sentences are picked greedily by ROUGE-1 plus ROUGE-2 recall. Their longest contiguous matches with the
    reference give the keywords, less stop words and punctuation.
    """
    parts = [(part, token) for part, sentence in enumerate(reference) for token in tokens(sentence)]
    unmatched: list[object] = [token for _, token in parts[: 2 * MAX_TOKENS]]
    source = [tokens(sentence)[:MAX_TOKENS] for sentence in article]
    found = []
    for index in _greedy(source, list(map(str, unmatched)), min(max(3, len(reference)), 40)):
        left: list[object] = list(source[index])
        while (match := SequenceMatcher(None, left, unmatched, autojunk=False).find_longest_match()).size:
            for offset in range(match.size):
                in_source = match.a + offset
                in_reference = match.b + offset
                part, _ = parts[in_reference]
                found.append(Keyword(index, in_source, source[index][in_source], part=part))
                # The two sides are blanked with different values, so that they cannot match again.
                left[in_source] = 0
                unmatched[in_reference] = None
    return sorted(keyword for keyword in found if may_be_keyword(keyword.word))


def oracle_value(control: str, article: str, reference: str, buckets: Sequence[int] = BUCKET_STARTS) -> str:
    """The reference's length bucket, or the keywords or names that it shares with the article, if any."""
    if control == "length":
        return str(length_bucket(reference, buckets))
    if control == "entity":
        return "; ".join(name for name in name_forms(article) if name in reference)
    return joined(oracle_keywords(sentences(article), summary_sentences(reference)))


def _greedy(source: list[list[str]], target: list[str], limit: int) -> list[int]:
    """The indexes of up to `limit` sentences, each adding the most ROUGE-1 and ROUGE-2 recall."""

    def grams(sentence: list[str], size: int) -> set[tuple[str, ...]]:
        return set(ngrams([token.lower() for token in sentence if token[0].isalnum()], size))

    missing_words = grams(target, 1)
    missing_pairs = grams(target, 2)
    word_count = len(missing_words) or 1
    pair_count = len(missing_pairs) or 1
    offered = [(grams(sentence, 1), grams(sentence, 2)) for sentence in source]
    chosen: list[int] = []
    while offered and len(chosen) < limit:
        gains = [
            len(words & missing_words) / word_count + len(pairs & missing_pairs) / pair_count
            for words, pairs in offered
        ]
        if max(gains) == 0:
            break
        best = gains.index(max(gains))
        chosen.append(best)
        words, pairs = offered[best]
        missing_words -= words
        missing_pairs -= pairs
    return chosen
