"""Ratings, and their checked form as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ctrlsum.stats.scales import Scale, measurement_of

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

MAX_SCORE = 1e9


@dataclass(frozen=True, slots=True)
class Rating:
    """One rater's score for one system's summary of one item, shown at `position` on the screen."""

    item: str
    rater: str
    system: str
    score: float
    position: int | None = None


def codes(*columns: Codes) -> Codes:
    """Numbers the distinct rows of these columns from 0, in sorted order."""
    key = np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
    return np.unique(key, return_inverse=True)[1]


def firsts(group: Codes) -> Codes:
    """The first row of each group."""
    return np.unique(group, return_index=True)[1]


def means(group: Codes, values: Floats) -> Floats:
    return np.bincount(group, values) / np.bincount(group)


def rows_by(group: Codes) -> list[Codes]:
    """The rows of each group, in order."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding error."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * max(1.0, np.abs(values).max()))


@dataclass(frozen=True)
class ScoreArrays:
    """One row for each system, item and rater, in that order. The code columns index the lists of names."""

    systems: list[str]
    items: list[str]
    raters: list[str]
    system: Codes
    item: Codes
    rater: Codes
    score: Floats
    position: Floats  # NaN where unknown

    @classmethod
    def of(cls, ratings: Sequence[Rating], scale: Scale = "ordinal") -> "ScoreArrays":
        """Checks the ratings. A rater's repeated scores of one summary count once, as their mean."""
        _check(ratings, scale)
        systems, system = _named([rating.system for rating in ratings])
        items, item = _named([rating.item for rating in ratings])
        raters, rater = _named([rating.rater for rating in ratings])
        score = np.array([rating.score for rating in ratings], dtype=float)
        position = np.array([rating.position for rating in ratings], dtype=float)
        # A full sort makes every later sum, to its last bit, independent of the order of the input.
        order = np.lexsort((score, position))
        row = codes(system, item, rater)[order]
        kept = order[firsts(row)]
        score = means(row, score[order])
        return cls(systems, items, raters, system[kept], item[kept], rater[kept], score, position[kept])

    @cached_property
    def summary(self) -> Codes:
        """Each row's summary: one system's output for one item."""
        return codes(self.system, self.item)

    @cached_property
    def medians(self) -> Floats:
        """Each summary's median score."""
        ordered = self.score[np.lexsort((self.score, self.summary))]
        start, count = firsts(self.summary), np.bincount(self.summary)
        return (ordered[start + (count - 1) // 2] + ordered[start + count // 2]) / 2

    def medians_of(self, rows: Codes) -> Floats:
        """The medians of one system's summaries, given all of its rows."""
        return self.medians[self.summary[rows[0]] : self.summary[rows[-1]] + 1]

    def name(self, row: int) -> tuple[str, str]:
        """The item and the system of a row."""
        return self.items[self.item[row]], self.systems[self.system[row]]


Sheet = ScoreArrays  # Its name in release 0.1.


def _named(values: list[str]) -> tuple[list[str], Codes]:
    names = sorted(set(values))
    index = {name: code for code, name in enumerate(names)}
    return names, np.array([index[value] for value in values], dtype=np.intp)


def _check(ratings: Sequence[Rating], scale: Scale) -> None:
    measurement = measurement_of(scale)
    if not ratings:
        raise ValueError("There are no ratings to analyze.")
    for rating in ratings:
        if measurement.is_share and rating.score not in (0, 1):
            wanted = f"0 or 1 on a {scale} scale"
        elif not abs(rating.score) <= MAX_SCORE:
            wanted = f"a number no larger than {MAX_SCORE:,.0f}"
        else:
            continue
        raise ValueError(
            f"Rater {rating.rater!r} gave {rating.system!r} a score of {rating.score} "
            f"on item {rating.item!r}. A score must be {wanted}."
        )
