"""Sentence boundaries."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex
import sentencex

# sentencex passes over the space that ends a sentence in Thai and Lao.
_THAI_END = regex.compile(r"(?<=[\p{Thai}\p{Lao}] )(?=[\p{Thai}\p{Lao}])")
# It also passes over a full stop typed with no space in lower-case prose: "the goal.arsenal won".
_JOINED_WORDS = regex.compile(r"(?<= )(?P<before>\p{Ll}{3,20})\.(?P<after>\p{Ll}{2,20})(?= )")
_NEXT_STOP = regex.compile(r"[^.]{0,300}\. \p{Lu}")
_CAPITALS_AFTER_DOT = regex.compile(r"(?<=\p{L}\.)\p{Lu}{2,5}\b")
_OPENERS = "the he she it they we this that these there his her their its but and so at in on as if an"
_OPENING_WORDS = frozenset(_OPENERS.split())
# After a dot, these end the name of a site, a file or a library.
_ENDINGS = """
com org net gov edu info biz app dev xyz io ai js html htm php css json jsx tsx xml yaml yml toml csv tsv
txt pdf doc docx xls xlsx ppt pptx png jpg jpeg gif svg zip tar exe dll cpp java ini cfg log sql
"""
_NAME_ENDINGS = frozenset(_ENDINGS.split())
_LIBRARIES = frozenset(
    {"numpy", "scipy", "pandas", "torch", "sklearn", "nltk", "django", "java", "json", "sys"}
)
# What summarizers write between sentences, such as PEGASUS's <n>, BertSum's <q> and OpenNMT's <t> and </t>.
_SENTENCE_MARK = regex.compile(r"</?(?:[nqtsp]|br ?/?|sep|eos|pad)>|\[(?:X_)?SEP\]", regex.IGNORECASE)
# After an article, a German number with a dot is an ordinal: "im 19. Jahrhundert".
_GERMAN_ORDINAL = regex.compile(
    r"\b(?:[aiu]m|beim|vom|zu[mr]|ins|de[mnrs]|die|das|(?:sein|ihr|jed)(?:e[mnrs]?)?) \d{1,3}\. +",
    regex.IGNORECASE,
)
_WINDOW = 5000
_SURROGATE = regex.compile(r"\p{Cs}")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Span:
    """`text[start:end]`, in Python character offsets."""

    start: int
    end: int


def _starts(text: str, language: str) -> Iterator[int]:
    """sentencex's sentence starts. It is given a window at a time, because it can take quadratic time."""
    text = _SURROGATE.sub("\ufffd", text)
    offset = 0
    while offset < len(text):
        found = sentencex.get_sentence_boundaries(language, text[offset : offset + _WINDOW])
        starts = [sentence["start_index"] for sentence in found if sentence["start_index"]]
        if offset + _WINDOW < len(text):  # The window's end may have cut a sentence or a quotation.
            starts = [start for start in starts if start < 0.8 * _WINDOW]
            step = starts[-1] if starts and starts[-1] > 0.2 * _WINDOW else int(0.7 * _WINDOW)
        else:
            step = _WINDOW
        yield from (offset + start for start in starts)
        offset += step


def _missed_starts(text: str) -> Iterator[int]:
    yield from (match.end() for match in _THAI_END.finditer(text))
    for match in _JOINED_WORDS.finditer(text):
        before = match["before"]
        after = match["after"]
        is_name = len(after) == 2 or after in _NAME_ENDINGS or before in _LIBRARIES
        # Where the next full stop has its space and capital, this dot is unlikely to be a slip.
        next_stop = _NEXT_STOP.match(text, match.end())
        if after in _OPENING_WORDS or not (is_name or next_stop):
            yield match.start("after")


def _is_inside_name(text: str, start: int) -> bool:
    """Whether sentencex has cut a name such as "ASP.NET" at its dot."""
    found = _CAPITALS_AFTER_DOT.match(text, start)
    return bool(found and found[0].lower() in _NAME_ENDINGS)


def without_sentence_marks(text: str) -> str:
    """Replace each mark such as `<n>` with a line break, so that it is not counted as a word."""
    return _SENTENCE_MARK.sub("\n", text)


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """Where the sentences are, without their surrounding space. Punctuation alone is not a sentence."""
    starts = {start for start in _starts(text, language or "en") if not _is_inside_name(text, start)}
    if language == "de":
        starts -= {ordinal.end() for ordinal in _GERMAN_ORDINAL.finditer(text)}
    cuts = {0, len(text), *starts, *_missed_starts(text)}
    spans = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        if _ALPHANUMERIC.search(piece):
            spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str, language: str = "en") -> list[str]:
    return [text[span.start : span.end] for span in sentence_spans(text, language)]


def summary_sentences(text: str, language: str = "en") -> list[str]:
    """A summary's sentences. A line break ends one too, because news highlights have no full stops."""
    return [sentence for line in text.splitlines() for sentence in sentences(line, language)]
