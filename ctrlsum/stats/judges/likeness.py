"""How a judge agrees with people, beside how they agree with each other, and what sways it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
import scipy

from ctrlsum.stats.agreement import uncorrelatable
from ctrlsum.stats.alpha import alphas
from ctrlsum.stats.judges.answers import Subject, by_subject, means_by_subject, subject_of
from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.ratings import Rating
from ctrlsum.stats.results import LEVEL

MIN_ITEMS = 5
# Bias toward length is given for a summary that is this much longer than its rival.
WORDS = 10
# The number of words in each summary, by item and system.
Lengths = Mapping[tuple[str, str], int]


@dataclass(frozen=True)
class Agreement:
    """Over `pairs` pairs of answers about the same subject. What cannot be computed is None."""

    pairs: int
    same: float | None = None
    alpha: float | None = None
    spearman: float | None = None


@dataclass(frozen=True)
class Bias:
    """An effect that would be 0 for a fair judge, with a 95% interval over items."""

    value: float
    low: float
    high: float
    items: int

    @property
    def is_clear(self) -> bool:
        return not self.low <= 0 <= self.high


@dataclass(frozen=True)
class Likeness:
    with_people: Agreement
    among_people: Agreement
    # The judge's score less the people's. It is None side by side.
    leniency: Bias | None
    # What being shown first gains: in points or, side by side, in the share of wins above a half.
    first: Bias | None
    # What ten more words gain from the judge beyond what they gain from people, in the same units.
    length: Bias | None
    # Side by side, the share of pairs whose answer changed with the order.
    flips: float | None


def likeness(people: Sequence[Rating], judge: Sequence[Rating], lengths: Lengths) -> Likeness:
    judged = means_by_subject(judge)
    shared = {subject: scores for subject, scores in by_subject(people).items() if subject in judged}
    side_by_side = any(against for _, _, against in judged)
    with_people = [(judged[each], score) for each, scores in shared.items() for score in scores.values()]
    among_people = [pair for scores in shared.values() for pair in combinations(scores.values(), 2)]
    gaps = {subject: judged[subject] - fmean(scores.values()) for subject, scores in shared.items()}
    return Likeness(
        _agreement(with_people, side_by_side, ordered=True),
        _agreement(among_people, side_by_side, ordered=False),
        None if side_by_side else _slope((item, 1, gap) for (item, _, _), gap in gaps.items()),
        _first_of_two(judge) if side_by_side else _first_of_many(judge),
        _length(gaps, lengths),
        _flips(judge) if side_by_side else None,
    )


def _agreement(pairs: Sequence[tuple[float, float]], side_by_side: bool, *, ordered: bool) -> Agreement:
    if not pairs:
        return Agreement(0)
    table = np.array(pairs, float)
    same = float(np.mean(np.abs(table[:, 0] - table[:, 1]) < 0.5))
    if side_by_side:
        # Each choice is entered both ways round, so that the systems' names do not matter.
        table = np.concatenate([table, -table])
    alpha = spearman = None
    with suppress(Undefined):
        unit = np.repeat(np.arange(len(table)), 2)
        alpha = alphas(unit, table.ravel(), np.zeros_like(unit))["ordinal"].value
    if not ordered:
        table = np.concatenate([table, table[:, ::-1]])
    if len(pairs) > 2 and not uncorrelatable(table[:, 0], table[:, 1], "pairs"):
        spearman = float(scipy.stats.spearmanr(table[:, 0], table[:, 1]).statistic)
    return Agreement(len(pairs), same, alpha, spearman)


def _first_of_two(judge: Sequence[Rating]) -> Bias | None:
    """Only a pair that was answered in both orders tells the order from the systems."""
    leads = [(item, fmean([orders[1], -orders[2]])) for (item, _, _), orders in _both_orders(judge).items()]
    return _slope((item, 1, lead / 2) for item, lead in leads)


def _flips(judge: Sequence[Rating]) -> float | None:
    both = _both_orders(judge).values()
    return fmean(orders[1] != orders[2] for orders in both) if both else None


def _both_orders(judge: Sequence[Rating]) -> dict[Subject, dict[int | None, float]]:
    found: dict[Subject, dict[int | None, float]] = defaultdict(dict)
    for rating in judge:
        found[subject_of(rating)][rating.position] = rating.score
    return {subject: orders for subject, orders in found.items() if {1, 2} <= orders.keys()}


def _first_of_many(judge: Sequence[Rating]) -> Bias | None:
    """The order is balanced over items, so each score is taken relative to its system's mean."""
    scores = defaultdict(list)
    for rating in judge:
        scores[rating.system].append(rating.score)
    usual = {system: fmean(given) for system, given in scores.items()}
    placed = [rating for rating in judge if rating.position is not None]
    return _slope(_within_items((r.item, float(r.position == 1), r.score - usual[r.system]) for r in placed))


def _length(gaps: Mapping[Subject, float], lengths: Lengths) -> Bias | None:
    choices, scores = [], []
    for (item, system, against), gap in gaps.items():
        if (item, system) not in lengths:
            continue
        if against:
            choices.append((item, (lengths[item, system] - lengths[item, against]) / WORDS, gap / 2))
        else:
            scores.append((item, lengths[item, system] / WORDS, gap))
    return _slope(choices or _within_items(scores))


def _within_items(rows: Iterable[tuple[str, float, float]]) -> list[tuple[str, float, float]]:
    """Each cause, less its item's mean, so that only summaries of one item are compared."""
    rows = list(rows)
    causes = defaultdict(list)
    for item, cause, _ in rows:
        causes[item].append(cause)
    return [(item, cause - fmean(causes[item]), effect) for item, cause, effect in rows]


def _slope(rows: Iterable[tuple[str, float, float]]) -> Bias | None:
    """The slope through the origin of rows of item, cause and effect, with a jackknife over items."""
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for item, cause, effect in rows:
        sums[item] += cause * effect, cause * cause
    table = np.array([each for each in sums.values() if each[1] > 1e-12])
    if len(table) < MIN_ITEMS:
        return None
    products, squares = table.sum(axis=0)
    without = (products - table[:, 0]) / (squares - table[:, 1])
    error = float(np.sqrt((len(table) - 1) * without.var()))
    margin = -float(scipy.special.stdtrit(len(table) - 1, LEVEL / 2)) * error
    value = float(products / squares)
    return Bias(value, value - margin, value + margin, len(table))
