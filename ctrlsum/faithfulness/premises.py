"""Choosing the few sentences of an article, of any length, that a summary's sentence is tested against."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ctrlsum.text import Span, content_stems, ngrams, sentence_spans, words

# A longer sentence is cut into pieces, so that a premise and a claim always fit the model together.
MAX_WORDS = 80
MAX_COVERING = 3
CONTEXT_WORDS = 150
# What a shared pair of words adds to a sentence's closeness. A shared rare word adds about 3.
PAIR_WEIGHT = 0.5

# A bullet, a list's number or a heading's mark, and then perhaps a label such as "Summary:".
_OPENING = re.compile(r"\s*(?:(?:[-*•–]|#+|\d{1,2}[.)])\s+)?(?:\**summary\**:\**\s*)?", re.IGNORECASE)
_OF_ITSELF = re.compile(r"\b(?:summary|summari[sz]ed?|(?:key|main) points)\b", re.IGNORECASE)


def pieces(text: str) -> list[Span]:
    """An article's sentences."""
    return _sentences(text, 0, len(text))


def claim_spans(summary: str) -> list[Span]:
    """A summary's sentences. A line break ends one too, and what only lays the summary out is left out."""
    spans = []
    for line in re.finditer(r"[^\n]+", summary):
        opening = _OPENING.match(summary, *line.span())
        start = opening.end() if opening else line.start()
        spans += _sentences(summary, start, line.end())
    return [span for span in spans if _is_claim(summary[span.start : span.end])]


def _is_claim(sentence: str) -> bool:
    """A lead-in such as "Here is a summary:" says nothing about the article, and nor does a rule."""
    bare = sentence.strip("*_ ")
    is_lead_in = bare.endswith(":") and _OF_ITSELF.search(bare)
    return any(map(str.isalnum, bare)) and not is_lead_in and not _OF_ITSELF.fullmatch(bare)


def _sentences(text: str, start: int, end: int) -> list[Span]:
    spans = sentence_spans(text[start:end])
    return [piece for span in spans for piece in _cut(text, start + span.start, start + span.end)]


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    found = [match.span() for match in re.compile(r"\S{1,40}").finditer(text, start, end)]
    size = math.ceil(len(found) / math.ceil(len(found) / MAX_WORDS))
    for first in range(0, len(found), size):
        yield Span(found[first][0], found[first : first + size][-1][1])


class Source:
    """An article, prepared once for all the claims about it."""

    def __init__(self, article: str) -> None:
        self.spans = pieces(article)
        self.texts = [article[span.start : span.end] for span in self.spans]
        self._stems = [content_stems(text) for text in self.texts]
        self._pairs = [set(ngrams(words(text), 2)) for text in self.texts]
        counts = Counter(stem for stems in self._stems for stem in stems)
        self._weights = {stem: math.log(1 + len(self.texts) / count) for stem, count in counts.items()}
        self._places = {_plain(text): place for place, text in enumerate(self.texts)}

    def place_of(self, claim: str) -> int | None:
        """Where the claim stands as a whole sentence of the article, if it does."""
        return self._places.get(_plain(claim))

    def premises(self, claim: str) -> list[list[int]]:
        """The sentences that between them cover the claim's words, and then those with their context.

        The model is sharpest on the short premise. The longer one tells it who "he" is.
        """
        if not self.texts:
            return []
        stems, pairs = content_stems(claim), set(ngrams(words(claim), 2))
        closeness = [
            self._weight(stems & own_stems) + PAIR_WEIGHT * len(pairs & own_pairs)
            for own_stems, own_pairs in zip(self._stems, self._pairs, strict=True)
        ]
        closest = sorted(range(len(self.texts)), key=lambda place: -closeness[place])
        covering = self._covering(stems, closest[0])
        context = self._within_budget([*covering, max(0, closest[0] - 1), 0, *closest])
        return [sorted(covering)] if set(context) == set(covering) else [sorted(covering), sorted(context)]

    def _covering(self, stems: set[str], first: int) -> list[int]:
        chosen, left = [first], stems - self._stems[first]
        while len(chosen) < MAX_COVERING:
            gains = [self._weight(left & own) for own in self._stems]
            if not max(gains):
                break
            chosen.append(gains.index(max(gains)))
            left -= self._stems[chosen[-1]]
        return chosen

    def _within_budget(self, wanted: Sequence[int]) -> list[int]:
        taken: list[int] = []
        size = 0
        for place in dict.fromkeys(wanted):
            more = len(self.texts[place].split())
            if not taken or size + more <= CONTEXT_WORDS:
                taken.append(place)
                size += more
        return taken

    def _weight(self, stems: set[str]) -> float:
        # An exact sum does not depend on a set's order, which differs between processes.
        return math.fsum(self._weights[stem] for stem in stems)


def _plain(sentence: str) -> str:
    return "".join(sentence.casefold().split())
