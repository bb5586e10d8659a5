"""Controls taken from the reference summary. Results made with them are oracles, and are marked so."""

from difflib import SequenceMatcher

import regex

from ctrlsum.control.request import length_bucket
from ctrlsum.text import STOP_WORDS, ngrams, sentences

_TOKEN = regex.compile(
    r"(?:\p{L}\.){2,}|\p{L}+n't|[\p{L}\p{M}\p{N}]+(?:(?:-(?=\p{N})|(?<=\p{N})[-.,:])[\p{L}\p{N}]+)*|['’]\p{L}+|\S"
)
# CTRLsum's stop list keeps "says", and drops small numbers and light verbs.
_LIGHT = """two three four five six eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
first third last next back call get give go make made put take see show keep move name part side top full
front become became becomes used using well really enough together former amount serious various whole alone
everyone everything nothing throughout beyond unless seems"""
_STOP = (STOP_WORDS - {"said", "says", "mr", "mrs", "ms", "like"}) | set(_LIGHT.split())


def oracle_keywords(article: str, reference: str) -> list[list[str]]:
    """CTRLsum's training keywords, grouped by the sentence of the article that they come from.

    Sentences are picked greedily by ROUGE-1 plus ROUGE-2 recall. Their longest contiguous matches with the
    reference give the keywords, less stop words and punctuation.
    """
    target = _TOKEN.findall(reference)
    source = [_TOKEN.findall(sentence) for sentence in sentences(article)]
    groups = []
    unmatched: list[str | None] = list(target)
    for index in _greedy(source, target, max(3, len(sentences(reference)))):
        left: list[str | int] = list(source[index])
        group: list[str] = []
        while (match := SequenceMatcher(None, left, unmatched, autojunk=False).find_longest_match()).size:  # type: ignore[misc]
            group += source[index][match.a : match.a + match.size]
            left[match.a : match.a + match.size] = [0] * match.size
            unmatched[match.b : match.b + match.size] = [None] * match.size
        if kept := [token for token in group if token[0].isalnum() and token.lower() not in _STOP]:
            groups.append(kept)
    return groups


def oracle_value(control: str, article: str, reference: str) -> str:
    """The length bucket or the keywords that the reference has."""
    if control == "length":
        return str(length_bucket(reference))
    return " | ".join(" ".join(group) for group in oracle_keywords(article, reference))


def _greedy(source: list[list[str]], target: list[str], limit: int) -> list[int]:
    def grams(tokens: list[str]) -> list[set[tuple[str, ...]]]:
        plain = [token.lower() for token in tokens if token[0].isalnum()]
        return [set(ngrams(plain, n)) for n in (1, 2)]

    wanted = grams(target)
    sizes = [len(each) or 1 for each in wanted]
    have = [grams(tokens) for tokens in source]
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
