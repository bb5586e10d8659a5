"""Controls taken from the reference summary. Results made with them are oracles, and are marked so."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ctrlsum.control.keywords import Keyword, joined, may_be_keyword, tokens
from ctrlsum.control.naming import name_forms
from ctrlsum.control.request import BUCKET_STARTS, length_bucket
from ctrlsum.text import ngrams, sentences, summary_sentences

ORACLES = ("entity", "length", "keywords")
# A longer run of tokens is no sentence, and matching it would take time in the square of its length.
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
            for a, b in zip(range(match.a, match.a + match.size), range(match.b, len(parts)), strict=False):
                found.append(Keyword(index, a, source[index][a], part=parts[b][0]))
                left[a], unmatched[b] = 0, None
    return sorted(keyword for keyword in found if may_be_keyword(keyword.word))


def oracle_value(control: str, article: str, reference: str, buckets: Sequence[int] = BUCKET_STARTS) -> str:
    """The reference's length bucket, or the keywords or names that it shares with the article, if any."""
    if control == "length":
        return str(length_bucket(reference, buckets))
    if control == "entity":
        return "; ".join(name for name in name_forms(article) if name in reference)
    return joined(oracle_keywords(sentences(article), summary_sentences(reference)))


def _greedy(source: list[list[str]], target: list[str], limit: int) -> list[int]:
    def grams(sentence: list[str]) -> list[set[tuple[str, ...]]]:
        plain = [token.lower() for token in sentence if token[0].isalnum()]
        return [set(ngrams(plain, n)) for n in (1, 2)]

    wanted = grams(target)
    sizes = [len(each) or 1 for each in wanted]
    have = [grams(sentence) for sentence in source]
    chosen: list[int] = []
    while have and len(chosen) < limit:
        gains = [
            sum(len(g & w) / size for g, w, size in zip(each, wanted, sizes, strict=True)) for each in have
        ]
        if not max(gains):
            break
        chosen.append(gains.index(max(gains)))
        wanted = [w - g for w, g in zip(wanted, have[chosen[-1]], strict=True)]
    return chosen
