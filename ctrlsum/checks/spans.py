"""Joining and cutting stretches of a text."""

from collections.abc import Iterable

from ctrlsum.text import Span


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same stretches of text, in order and without overlaps."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start <= result[-1].end:
            result[-1] = Span(result[-1].start, max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of these stretches. Its line breaks and its offsets stay the same."""
    letters = list(text)
    for span in spans:
        for place in range(span.start, span.end):
            if letters[place] != "\n":
                letters[place] = " "
    return "".join(letters)


def outside(span: Span, holes: Iterable[Span]) -> list[Span]:
    """The parts of a stretch that none of the holes covers."""
    parts = []
    start = span.start
    for hole in merged(holes):
        parts.append(Span(start, min(hole.start, span.end)))
        start = max(start, hole.end)
    parts.append(Span(start, span.end))
    return [part for part in parts if part.start < part.end]
