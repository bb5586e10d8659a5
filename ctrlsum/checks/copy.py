"""The task's second rule: no sentence copied from the article, whole or lightly edited."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, Levenshtein

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, Passage
from ctrlsum.text import Span, sentence_spans, word_spans, words

NEAR_COPY = 0.8

ABOUT = (
    "Looks for sentences copied from the article, whole or lightly edited; "
    "the score is the share of the closest sentence left unchanged."
)
FINE = "No sentence is copied from the article."
ADVICE = "Some of this follows the article almost word for word. Please say it in your own words."

_LONGEST = 120  # Words. Unpunctuated text is compared in pieces, which bounds the time.
_CANDIDATES = 5


@dataclass(frozen=True)
class Copy:
    share: float
    summary: Span
    article: Span


@dataclass(frozen=True)
class _Piece:
    """A sentence, spelt with one character a word so that string distances count words."""

    code: str
    sentence: Span
    skipped: int

    def locate(self, text: str, first: int, last: int) -> Span:
        start = self.sentence.start
        spans = word_spans(text[start : self.sentence.end])[self.skipped + first : self.skipped + last]
        return Span(start + spans[0].start, start + spans[-1].end)


def _pieces(text: str, letters: dict[str, str]) -> Iterator[_Piece]:
    for sentence in sentence_spans(text):
        code = "".join([letters.get(word, "\0") for word in words(text[sentence.start : sentence.end])])
        for skipped in range(0, len(code) - 3, _LONGEST):
            yield _Piece(code[skipped : skipped + _LONGEST], sentence, skipped)


def _compare(ours: str, theirs: str) -> tuple[float, tuple[int, int], tuple[int, int]]:
    """The share unchanged and the words concerned: sentence against sentence, or one within the other."""
    edits, longer = Levenshtein.distance(ours, theirs), max(len(ours), len(theirs))
    # Two edits disguise a short sentence no better than one of ten words, if four words are left.
    whole = 1 - edits / max(longer, 10) if longer - edits >= 4 and (longer > 5 or not edits) else 0
    part = fuzz.partial_ratio_alignment(ours, theirs)
    assert part is not None
    kept = LCSseq.similarity(ours[part.src_start : part.src_end], theirs[part.dest_start : part.dest_end])
    # Only a whole sentence scores 1, which is how a policy tells exact copies from near ones.
    within = min(kept / min(len(ours), len(theirs)), 0.99) if kept >= 8 else 0
    if whole >= within:
        return whole, (0, len(ours)), (0, len(theirs))
    return within, (part.src_start, part.src_end), (part.dest_start, part.dest_end)


def copies(summary: str, article: str, at_least: float) -> list[Copy]:
    """The summary's passages that keep this share or more of a sentence of the article."""
    letters = {word: chr(0x10000 + i) for i, word in enumerate(dict.fromkeys(words(summary)))}
    ours = list(_pieces(summary, letters))
    theirs = list({piece.code: piece for piece in _pieces(article, letters)}.values()) if ours else []
    common = process.cdist([p.code for p in ours], [p.code for p in theirs], scorer=LCSseq.similarity)
    lengths = np.array([len(piece.code) for piece in theirs])
    found = []
    for piece, row in zip(ours, common, strict=True):
        likeness = row / np.maximum(8, np.minimum(lengths, len(piece.code))) + row / (
            lengths + len(piece.code)
        )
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


def measure(case: Case) -> Concern:
    found = copies(case.summary, case.attempt.article, at_least=0.5)
    score = max((copy.share for copy in found), default=0)
    shown = [copy for copy in found if round(copy.share, 3) >= min(round(score, 3), NEAR_COPY)]
    passages = [Passage("summary", s.start, s.end) for s in merged([copy.summary for copy in shown])]
    passages += [Passage("article", s.start, s.end) for s in merged([copy.article for copy in shown])]
    return Concern(score, ADVICE, tuple(passages))
