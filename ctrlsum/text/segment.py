"""Sentence boundaries."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex
import sentencex

# Two ends that sentencex passes over: a full stop typed with no space in lower-case prose ("the goal.arsenal
# won", but not "example.com"), and the space that ends a sentence in Thai and Lao.
_MISSED_END = regex.compile(
    r"(?<= \p{Ll}{3,20}\.)(?!(?:com|org|net|gov|edu|info|co|uk|io|tv)\b)(?=\p{Ll}{2,20} )"
    r"|(?<=[\p{Thai}\p{Lao}] )(?=[\p{Thai}\p{Lao}])"
)
_WINDOW = 5000
_SURROGATE = regex.compile(r"\p{Cs}")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Span:
    """`text[start:end]`, in Python character offsets."""

    start: int
    end: int


def _starts(text: str) -> Iterator[int]:
    """sentencex's sentence starts, a window at a time: on some texts its time grows with the square."""
    text, offset = _SURROGATE.sub("\ufffd", text), 0
    while offset < len(text):
        found = sentencex.get_sentence_boundaries("en", text[offset : offset + _WINDOW])
        starts = [sentence["start_index"] for sentence in found if sentence["start_index"]]
        if offset + _WINDOW < len(text):  # The window's end may have cut a sentence or a quotation.
            starts = [start for start in starts if start < 0.8 * _WINDOW]
            step = starts[-1] if starts and starts[-1] > 0.2 * _WINDOW else int(0.7 * _WINDOW)
        else:
            step = _WINDOW
        yield from (offset + start for start in starts)
        offset += step


def sentence_spans(text: str) -> list[Span]:
    """Where the sentences are, without their surrounding space. Bare punctuation is no sentence."""
    cuts = {0, len(text), *_starts(text), *(match.end() for match in _MISSED_END.finditer(text))}
    spans = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        if _ALPHANUMERIC.search(piece):
            spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[span.start : span.end] for span in sentence_spans(text)]


def summary_sentences(text: str) -> list[str]:
    """In a summary a line break ends a sentence too: highlights come one a line, with no full stop."""
    return [sentence for line in text.splitlines() for sentence in sentences(line)]
