"""Finding the sentences that a summary lifted from its article, whole or nearly."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, Levenshtein

from ctrlsum.checks.quotations import MARKS, quotations
from ctrlsum.text import Span, sentence_spans, word_spans, words

# These are all counted in words.
_SHORTEST = 4  # Fewer than this in common is never a copy.
_SHORTEST_INSIDE = 12  # A shorter sentence that turns up inside one of the writer's own is only a clause.
_LONG_RUN = (
    40  # A run of this length counts as a whole sentence, however long the article's sentence goes on.
)
_LONGEST = 120  # Unpunctuated text is compared in pieces, which bounds the time.

_CANDIDATES = 40  # How many of the article's sentences are looked for across the summary's sentences.
# A writer who also joined or cut a sentence has done more, so there each changed word counts this much.
_COST_INSIDE = 3
_MOST_QUOTED = 0.5  # If a greater share of a summary's words is quoted, the marks excuse nothing.
_ONLY_NEARLY = 0.99  # Only a sentence for a sentence scores 1, which is how a policy tells exact copies.

# Texts are spelt with one character a word, so that string distances count words.
_FIRST_LETTER = 0x10000
_OTHER_WORD = "\0"
_QUOTED_WORD = "\1"
_WITHOUT_MARKS = str.maketrans(dict.fromkeys(MARKS, " "))


@dataclass(frozen=True)
class Copy:
    """A passage of the summary, the sentence of the article that it follows, and the share left unchanged."""

    share: float
    summary: Span
    article: Span


@dataclass(frozen=True)
class _Sentence:
    span: Span
    words: list[str]
    # The number of the span's words that come before these, if a long sentence was cut into pieces.
    skipped: int

    def locate(self, text: str) -> Span:
        """Where the words stand, from the first to the last."""
        spans = word_spans(text[self.span.start : self.span.end])[self.skipped :][: len(self.words)]
        return Span(self.span.start + spans[0].start, self.span.start + spans[-1].end)


def copies(summary: str, article: str, at_least: float, language: str = "en") -> list[Copy]:
    """The summary's passages that keep this share or more of a sentence of the article.

    A quotation is not a copy, unless the words around it are the article's too, or most of the summary is
    quoted.
    """
    letters = {word: chr(_FIRST_LETTER + number) for number, word in enumerate(dict.fromkeys(words(summary)))}
    ours = _sentences(summary, language)
    theirs = _sentences(article, language)
    if not ours or not theirs:
        return []
    codes = [_spelt(sentence.words, letters) for sentence in theirs]
    quoted = _quoted_words(summary)
    if sum(quoted.values()) > _MOST_QUOTED * len(quoted):
        quoted = dict.fromkeys(quoted, False)
    places = list(quoted)
    whole_text = _spelt(words(summary), letters)
    unquoted_text = "".join(
        _QUOTED_WORD if quoted[place] else letter for place, letter in zip(places, whole_text, strict=True)
    )

    found = []
    for share, own, index in _sentence_for_sentence(ours, codes, letters, at_least):
        here = own.locate(summary)
        if any(quoted[place] for place in places if here.start <= place.start < here.end):
            share = min(share, _share_around_quotations(summary, own.span, article, theirs[index].span))
        found.append(Copy(share, here, theirs[index].locate(article)))
    for share, first, last, index in _across_sentences(unquoted_text, codes, at_least):
        here = Span(places[first].start, places[last].end)
        found.append(Copy(share, here, theirs[index].locate(article)))
    return [copy for copy in found if round(copy.share, 3) >= at_least]


@lru_cache(maxsize=32)
def _sentences(text: str, language: str) -> list[_Sentence]:
    """The splitter keeps a quotation in one piece, so the sentences inside one are added."""
    spans = sentence_spans(text, language)
    spans += [
        _with_its_marks(text, span) for span in sentence_spans(text.translate(_WITHOUT_MARKS), language)
    ]
    found = []
    for span in dict.fromkeys(spans):
        its_words = words(text[span.start : span.end])
        for skipped in range(0, len(its_words) - _SHORTEST + 1, _LONGEST):
            found.append(_Sentence(span, its_words[skipped : skipped + _LONGEST], skipped))
    return found


def _with_its_marks(text: str, span: Span) -> Span:
    start, end = span.start, span.end
    if start > 0 and text[start - 1] in MARKS:
        start -= 1
    if end < len(text) and text[end] in MARKS:
        end += 1
    return Span(start, end)


def _spelt(its_words: list[str], letters: dict[str, str]) -> str:
    return "".join([letters.get(word, _OTHER_WORD) for word in its_words])


def _quoted_words(text: str) -> dict[Span, bool]:
    """Where each word is, and whether it is inside a quotation."""
    inside = {place for span in quotations(text) for place in range(span.start, span.end)}
    return {span: span.start in inside for span in word_spans(text)}


def _sentence_for_sentence(
    ours: list[_Sentence], codes: list[str], letters: dict[str, str], at_least: float
) -> Iterator[tuple[float, _Sentence, int]]:
    """For each of our sentences, the share that it keeps of the article's closest, and that one's index."""
    lengths = np.array([len(code) for code in codes])
    own_codes = [_spelt(own.words, letters) for own in ours]
    for own, edits in zip(ours, process.cdist(own_codes, codes, scorer=Levenshtein.distance), strict=True):
        longer = np.maximum(lengths, len(own.words))
        # A short sentence counts as ten words long, so that two edits do not disguise it.
        shares = 1 - edits / np.maximum(longer, 10)
        shares[(longer - edits < _SHORTEST) | ((longer <= 5) & (edits > 0))] = 0
        closest = int(shares.argmax())
        if round(shares[closest], 3) >= at_least:
            yield float(shares[closest]), own, closest


def _across_sentences(text: str, codes: list[str], at_least: float) -> Iterator[tuple[float, int, int, int]]:
    """The article's sentences that were padded, joined or cut in two.

    Each is given as its share, its first and last word in the summary, and its index.
    """
    sizes = np.clip([len(code) for code in codes], _SHORTEST_INSIDE, _LONG_RUN)
    at_most = process.cdist([text], codes, scorer=LCSseq.similarity)[0] / sizes
    for index in np.argsort(-at_most, kind="stable")[:_CANDIDATES].tolist():
        if at_most[index] < at_least:
            return
        for start in range(max(1, len(codes[index]) - _LONG_RUN + 1)):
            run = codes[index][start : start + _LONG_RUN]
            window = fuzz.partial_ratio_alignment(text, run)
            assert window is not None
            blocks = LCSseq.editops(text[window.src_start : window.src_end], run).as_matching_blocks()
            kept = [window.src_start + block.a + step for block in blocks for step in range(block.size)]
            if len(kept) >= _SHORTEST_INSIDE:
                share = 1 - _COST_INSIDE * (1 - len(kept) / len(run))
                yield min(share, _ONLY_NEARLY), kept[0], kept[-1], index


def _share_around_quotations(summary: str, here: Span, article: str, there: Span) -> float:
    """How alike two sentences are if each quotation counts as one word."""
    return Levenshtein.normalized_similarity(_outline(summary, here), _outline(article, there))


def _outline(text: str, sentence: Span) -> list[str]:
    outline = []
    text = text[sentence.start : sentence.end]
    start = 0
    for quotation in quotations(text):
        outline += [*words(text[start : quotation.start]), _QUOTED_WORD]
        start = quotation.end
    return outline + words(text[start:])
