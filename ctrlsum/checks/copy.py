"""The task's second rule: no sentence copied from the article, whole or lightly edited."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, Levenshtein

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop
from ctrlsum.text import Span, sentence_spans, word_spans, words

NEAR_COPY = 0.8

ABOUT = (
    "Looks for sentences copied from the article, whole or lightly edited; "
    "the score is the share of the closest sentence left unchanged."
)
FINE = gettext_noop("No sentence is copied from the article.")
ADVICE = gettext_noop(
    "Some of this follows the article almost word for word. Please say it in your own words."
)

_LONGEST = 120  # Words. Unpunctuated text is compared in pieces, which bounds the time.
_CANDIDATES = 5  # How many of the article's pieces are compared closely with each piece of the summary.
_SHORTEST = 4  # Words. Fewer than this in common is never a copy.
_SHORTEST_CLAUSE = 8  # Words, for a copy that is only part of a sentence.
_FIRST_LETTER = 0x10000  # The code point that stands for the summary's first word.


@dataclass(frozen=True)
class Copy:
    """A passage of the summary, the passage of the article that it follows, and the share left unchanged."""

    share: float
    summary: Span
    article: Span


@dataclass(frozen=True)
class _Piece:
    """A sentence, spelt with one character a word so that string distances count words."""

    code: str
    sentence: Span
    # The number of the sentence's words that come before this piece.
    skipped: int

    def locate(self, text: str, first: int, last: int) -> Span:
        """Where this piece's words from `first` up to `last` stand in the text."""
        start = self.sentence.start
        spans = word_spans(text[start : self.sentence.end])[self.skipped + first : self.skipped + last]
        return Span(start + spans[0].start, start + spans[-1].end)


def _pieces(text: str, letters: dict[str, str]) -> Iterator[_Piece]:
    for sentence in sentence_spans(text):
        sentence_words = words(text[sentence.start : sentence.end])
        code = "".join([letters.get(word, "\0") for word in sentence_words])
        for skipped in range(0, len(code) - _SHORTEST + 1, _LONGEST):
            yield _Piece(code[skipped : skipped + _LONGEST], sentence, skipped)


def _compare(ours: str, theirs: str) -> tuple[float, tuple[int, int], tuple[int, int]]:
    """The share unchanged and the words concerned: sentence against sentence, or one within the other."""
    edits = Levenshtein.distance(ours, theirs)
    longer = max(len(ours), len(theirs))
    whole = 0.0
    if longer - edits >= _SHORTEST and (longer > 5 or edits == 0):
        # A short sentence counts as ten words long, so that two edits do not disguise it.
        whole = 1 - edits / max(longer, 10)
    part = fuzz.partial_ratio_alignment(ours, theirs)
    assert part is not None
    kept = LCSseq.similarity(ours[part.src_start : part.src_end], theirs[part.dest_start : part.dest_end])
    within = 0.0
    if kept >= _SHORTEST_CLAUSE:
        # Only a whole sentence scores 1, which is how a policy tells exact copies from near ones.
        within = min(kept / min(len(ours), len(theirs)), 0.99)
    if whole >= within:
        return whole, (0, len(ours)), (0, len(theirs))
    return within, (part.src_start, part.src_end), (part.dest_start, part.dest_end)


def copies(summary: str, article: str, at_least: float) -> list[Copy]:
    """The summary's passages that keep this share or more of a sentence of the article."""
    distinct_words = dict.fromkeys(words(summary))
    letters = {word: chr(_FIRST_LETTER + number) for number, word in enumerate(distinct_words)}
    ours = list(_pieces(summary, letters))
    if not ours:
        return []
    theirs_by_code = {piece.code: piece for piece in _pieces(article, letters)}
    theirs = list(theirs_by_code.values())
    common = process.cdist([piece.code for piece in ours], list(theirs_by_code), scorer=LCSseq.similarity)
    lengths = np.array([len(piece.code) for piece in theirs])
    found = []
    for piece, words_in_common in zip(ours, common, strict=True):
        shorter = np.maximum(_SHORTEST_CLAUSE, np.minimum(lengths, len(piece.code)))
        together = lengths + len(piece.code)
        likeness = words_in_common / shorter + words_in_common / together
        for index in np.argsort(-likeness, kind="stable")[:_CANDIDATES]:
            share, here, there = _compare(piece.code, theirs[index].code)
            if round(share, 3) >= at_least:
                found.append(Copy(share, piece.locate(summary, *here), theirs[index].locate(article, *there)))
    return found


def merged(spans: list[Span]) -> list[Span]:
    """The same stretches of text, in order and without overlaps."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start <= result[-1].end:
            result[-1] = Span(result[-1].start, max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def measure(case: CheckedSummary) -> Concern:
    found = copies(case.summary, case.attempt.article, at_least=0.5)
    score = max((copy.share for copy in found), default=0)
    # Every near copy is marked or, if there is none, the closest one.
    least_shown = min(round(score, 3), NEAR_COPY)
    shown = [copy for copy in found if round(copy.share, 3) >= least_shown]
    in_summary = merged([copy.summary for copy in shown])
    in_article = merged([copy.article for copy in shown])
    passages = [Passage("summary", span.start, span.end) for span in in_summary]
    passages += [Passage("article", span.start, span.end) for span in in_article]
    return Concern(score, ADVICE, tuple(passages))


CHECK = CheckKind(
    name="copy",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    fail_at=NEAR_COPY,
    highest_threshold=1,
)
