"""Sentence boundaries."""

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
_SURROGATE = regex.compile(r"\p{Cs}")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Span:
    """`text[start:end]`, in Python character offsets."""

    start: int
    end: int


def sentence_spans(text: str) -> list[Span]:
    """Where the sentences are, without their surrounding space. Bare punctuation is no sentence."""
    found = sentencex.get_sentence_boundaries("en", _SURROGATE.sub("\ufffd", text))
    cuts = {0, len(text), *(s["start_index"] for s in found), *(m.end() for m in _MISSED_END.finditer(text))}
    spans = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        if _ALPHANUMERIC.search(piece):
            spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[span.start : span.end] for span in sentence_spans(text)]
