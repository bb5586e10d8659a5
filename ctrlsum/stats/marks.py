"""Errors that raters have marked in summaries: how many there are, and whether raters mark the same words."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ctrlsum.stats.alpha import alphas
from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.ratings import Rating
from ctrlsum.stats.results import Alpha
from ctrlsum.text import word_spans


@dataclass(frozen=True)
class Mark:
    """One error, at `text[start:end]`. Offsets count Unicode code points, as Python's do."""

    start: int
    end: int
    categories: tuple[str, ...] = ()

    def overlaps(self, other: "Mark") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class MarkedText:
    """All that one rater marked in one summary. With no marks, they found no error."""

    item: str
    rater: str
    system: str
    text: str
    marks: tuple[Mark, ...]

    @cached_property
    def _word_bounds(self) -> tuple[list[int], list[int]]:
        spans = word_spans(self.text)
        return [span.start for span in spans], [span.end for span in spans]

    @property
    def words(self) -> int:
        return len(self._word_bounds[0])

    def marks_of(self, category: str | None) -> list[Mark]:
        """The marks of one category, or with None all of them."""
        return [mark for mark in self.marks if category is None or category in mark.categories]

    def marked_words(self, category: str | None = None) -> set[int]:
        """The places of the words that a mark touches."""
        starts, ends = self._word_bounds
        places: set[int] = set()
        for mark in self.marks_of(category):
            places.update(range(bisect_right(ends, mark.start), bisect_left(starts, mark.end)))
        return places


@dataclass(frozen=True)
class SpanAgreement:
    """Over the summaries that have two or more raters. A figure that cannot be computed is None."""

    # Krippendorff's nominal alpha on whether each word is marked, and why it is undefined if it is.
    alpha: Alpha | None
    reason: str | None
    # Twice the words that both of two raters marked, over the words that each marked, summed over all pairs.
    word_f1: float | None
    # How often a mark overlaps one by a given other rater of the same summary.
    matched: float | None


def errors_per_summary(texts: Iterable[MarkedText], category: str | None = None) -> list[Rating]:
    """Ratings to analyze on the scale "errors"."""
    return [Rating(each.item, each.rater, each.system, len(each.marks_of(category))) for each in texts]


def errors_per_100_words(texts: Iterable[MarkedText], category: str | None = None) -> list[Rating]:
    """Ratings to analyze on the scale "error_rate". A summary without words has no rate, and is left out."""
    return [
        Rating(each.item, each.rater, each.system, 100 * len(each.marks_of(category)) / each.words)
        for each in texts
        if each.words
    ]


def span_agreement(texts: Iterable[MarkedText], category: str | None = None) -> SpanAgreement:
    """Agreement on where the errors of one category are, or with None those of any.

    Of a rater who met a summary on several screens, only the first reading counts.
    """
    by_summary: dict[tuple[str, str], dict[str, MarkedText]] = defaultdict(dict)
    for each in texts:
        by_summary[each.item, each.system].setdefault(each.rater, each)
    votes = []
    shared_words = all_words = matched_marks = all_marks = 0
    for (item, _), by_rater in sorted(by_summary.items()):
        readings = list(by_rater.values())
        marked = [each.marked_words(category) for each in readings]
        table = np.zeros((len(readings), readings[0].words))
        for row, places in enumerate(marked):
            table[row, list(places)] = 1
        votes.append((item, table))
        for first, second in combinations(marked, 2):
            shared_words += 2 * len(first & second)
            all_words += len(first) + len(second)
        for ours, theirs in combinations([each.marks_of(category) for each in readings], 2):
            matched_marks += _overlapping(ours, theirs) + _overlapping(theirs, ours)
            all_marks += len(ours) + len(theirs)
    return SpanAgreement(
        *alpha_of_parts(votes),
        word_f1=shared_words / all_words if all_words else None,
        matched=matched_marks / all_marks if all_marks else None,
    )


def _overlapping(marks: Sequence[Mark], others: Sequence[Mark]) -> int:
    return sum(any(mark.overlaps(other) for other in others) for mark in marks)


def alpha_of_parts(summaries: Iterable[tuple[str, np.ndarray]]) -> tuple[Alpha | None, str | None]:
    """Nominal alpha over the parts of summaries, such as words, or the reason that there is none.

    Each summary comes with its item, and its votes: a row for each rater and a column for each part.
    """
    units, values, items = [], [], []
    item_codes: dict[str, int] = {}
    parts_so_far = 0
    for item, table in summaries:
        raters, parts = table.shape
        units.append(np.tile(np.arange(parts_so_far, parts_so_far + parts), raters))
        values.append(table.ravel())
        items.append(np.full(table.size, item_codes.setdefault(item, len(item_codes))))
        parts_so_far += parts
    if not parts_so_far:
        return None, "no summary has words"
    try:
        return alphas(np.concatenate(units), np.concatenate(values), np.concatenate(items))["nominal"], None
    except Undefined as reason:
        return None, str(reason)
