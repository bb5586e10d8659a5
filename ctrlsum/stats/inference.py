"""The error of a mean, or of a difference of two means, when raters and items are both samples.

The variance is estimated by the method of moments and split into two parts: one measured by how the
raters differ, and the rest. Each part keeps its own t quantile, as in Banerjee's test, which holds its
level even at the small levels that Holm's correction asks for. With three raters, Satterthwaite's single t
does not, nor quite does Cochran and Cox's rule. docs/statistics.md has the formulas.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import scipy

from ctrlsum.stats.ratings import Codes, Floats, codes, firsts, means, varies
from ctrlsum.stats.results import LEVEL

# A set of these bits names both a way to cluster the rows and a random effect that each cluster shares:
# RATER is leniency, RATER | SIDE is taste for one side, and so on. `|` intersects two clusterings.
RATER, ITEM, SIDE = 1, 2, 4

# In a comparison, a rater of n screens weighs n / (n + HALF_LOAD). Otherwise the taste of the two or three
# fastest raters decides the result, and power falls by up to a third. Being fixed, it cannot favour a result.
HALF_LOAD = 10


class Undefined(Exception):
    """The data cannot give this figure. The message is the reason, in plain words."""


@dataclass(frozen=True)
class Error:
    """The variance of an estimate. The planner passes arrays for the variances."""

    scarce: float | Floats  # the part measured over raters, or over items if there are fewer of those
    scarce_df: float
    rest: float | Floats
    rest_df: float
    floor: float | Floats  # the variance if the scarce factor had no effect at all

    def margin(self, level: float = LEVEL) -> Floats:
        """Half the width of the interval that misses with probability `level`."""
        few = -scipy.special.stdtrit(self.scarce_df, level / 2)
        many = -scipy.special.stdtrit(self.rest_df, level / 2)
        margin = np.hypot(few * np.sqrt(self.scarce), many * np.sqrt(self.rest))
        # Three raters can tie by luck, which would otherwise make any difference look certain.
        return np.maximum(margin, many * np.sqrt(self.floor))

    def p(self, estimate: float) -> float:
        """The level at which the interval just reaches zero, to seven digits and no less than 1e-100."""
        step = 1e-8  # of the logarithm
        steps = bisect_left(
            range(10**10), True, key=lambda k: bool(self.margin(10 ** (-step * k)) >= abs(estimate))
        )
        return 10 ** (-step * steps)


@dataclass(frozen=True)
class Comparison:
    difference: float
    weighted: bool  # whether raters' loads were uneven, so that this is not the plain difference of means
    low: float | None = None
    high: float | None = None
    p: float | None = None
    reason: str | None = None


def compare(
    score: Floats, rater: Codes, item: Codes, side: Codes, *, bounded: bool = False, widen: float = 1.0
) -> Comparison:
    """Side 0's mean minus side 1's, from at most one row for each rater, item and side.

    `bounded` is for votes and ranks. Raters with strong tastes bunch at the ends of such a scale and so
    seem to agree, which a test on the logit of the difference allows for.
    """
    screen = codes(rater, item)
    first = firsts(screen)
    weight = 1 / (np.bincount(rater[first])[rater] + HALF_LOAD)
    weight /= weight.max()
    a, b = np.bincount(side, weight * score) / np.bincount(side, weight)
    difference, weighted = float(a - b), varies(weight)
    try:
        if len(score) == 2 * len(first):
            # Every screen shows both sides, so leniency and item difficulty cancel exactly.
            gaps = 2 * means(screen, score * (1 - 2 * side))
            found = error(gaps, rater[first], item[first], weight=weight[first])
        else:
            found = error(score, rater, item, side, weight)
    except Undefined as reason:
        return Comparison(difference, weighted, reason=str(reason))
    if bounded:
        bound = float(np.ptp(score))
        centre = math.atanh(difference / bound)
        widen /= bound * (1 - (difference / bound) ** 2)
    else:
        centre = difference
    margin = float(found.margin()) * widen
    low, high = (bound * math.tanh(end) if bounded else end for end in (centre - margin, centre + margin))
    return Comparison(difference, weighted, low, high, found.p(centre / widen))


def error(
    score: Floats, rater: Codes, item: Codes, side: Codes | None = None, weight: Floats | None = None
) -> Error:
    """The error of the weighted mean score, or of the difference between two sides. Raises `Undefined`."""
    design = _Design(rater, item, side, weight)
    scarce, other = sorted((RATER, ITEM), key=lambda factor: round(design.df[factor], 6))
    variance, sums, expected = design.moments(score)
    parts = {effect: variance[effect] * design.load(effect) for effect in variance}
    taste = scarce if side is None else scarce | SIDE
    measured = sums[scarce] * design.load(taste) / expected[scarce, taste]
    rest = max(0.0, sum(parts.values()) - measured)
    floor = max(0.0, sum(part for effect, part in parts.items() if effect & other))
    if max(measured + rest, floor) < 1e-12 * sums[RATER | ITEM]:
        raise Undefined("no variation between raters or between items")
    return Error(measured, design.df[scarce], rest, design.df[other], floor)


def variance_components(score: Floats, rater: Codes, item: Codes) -> tuple[float, float, float]:
    """Unbiased estimates of the rater, item and residual variance of one score for each rater and item."""
    variance = _Design(rater, item).moments(score)[0]
    return variance[RATER], variance[ITEM], variance[RATER | ITEM]


class _Design:
    """Who rated what: all that the error depends on, apart from the scores."""

    def __init__(
        self, rater: Codes, item: Codes, side: Codes | None = None, weight: Floats | None = None
    ) -> None:
        self.side = side = np.zeros_like(rater) if side is None else side
        sizes = np.bincount(side, weight)
        self.weight = (1 - 2 * side) * (1 if weight is None else weight) / sizes[side]
        self.cluster = {RATER: codes(rater), ITEM: codes(item), RATER | ITEM: codes(rater, item)}
        if len(sizes) == 2:
            self.cluster |= {key | SIDE: codes(cluster, side) for key, cluster in self.cluster.items()}
        # Each cluster's share of each side's weight.
        self.share = {key: self._by_side(key, np.abs(self.weight)) for key in self.cluster}
        for factor, name in ((RATER, "rater"), (ITEM, "item")):
            if np.count_nonzero(self.share[factor], axis=0).min() < 2:
                raise Undefined(f"only one {name}" if len(sizes) == 1 else f"one side has only one {name}")
        self.df = {factor: _df(self.share[factor]) for factor in (RATER, ITEM)}

    def _by_side(self, key: int, values: Floats) -> Floats:
        sides = range(self.side.max() + 1)
        return np.stack([np.bincount(self.cluster[key], values * (self.side == s)) for s in sides], axis=1)

    def _squares(self, key: int, values: Floats) -> float:
        return float(np.square(np.bincount(self.cluster[key], values)).sum())

    def load(self, effect: int) -> float:
        """What one unit of an effect's variance adds to the variance of the estimate."""
        return self._squares(effect, self.weight)

    def moments(
        self, score: Floats
    ) -> tuple[dict[int, float], dict[int, float], dict[tuple[int, int], float]]:
        """Each effect's variance, each clustering's sum of squares, and what each effect adds to each sum."""
        residual = score - np.bincount(self.side, np.abs(self.weight) * score)[self.side]
        if not varies(residual):
            raise Undefined("no variation")
        keys, sums, expected = list(self.cluster), {}, {}
        for key in keys:
            # A heavy cluster pulls the mean to itself and so understates its residual (Bell and McCaffrey).
            weight = self.weight / np.sqrt(1 - self.share[key][self.cluster[key], self.side])
            sums[key] = self._squares(key, weight * residual)
            totals = self._by_side(key, weight)
            row_totals = weight[:, None] * totals[self.cluster[key]]
            for effect, share in self.share.items():
                expected[key, effect] = float(
                    self._squares(key | effect, weight)
                    - 2 * np.vdot(row_totals, share[self.cluster[effect]])
                    + np.vdot(totals.T @ totals, share.T @ share)
                )
        matrix = np.array([[expected[key, effect] for effect in keys] for key in keys])
        scale = np.linalg.norm(matrix, axis=0)
        # Least squares, since a design can merge two effects: item and residual, with one rating an item.
        solution = np.linalg.lstsq(matrix / scale, list(sums.values()), rcond=1e-9)[0] / scale
        return dict(zip(keys, solution.tolist(), strict=True)), sums, expected


def _df(share: Floats) -> float:
    """Degrees of freedom of a sum of squares over clusters: one less than their number, if loads are even.

    It is tr(C)^2 / tr(C^2), for the covariance C = diag(d) + U V' of the clusters' weighted residuals.
    """
    weight = share / np.sqrt(1 - share)
    d = np.square(weight).sum(axis=1)
    u = np.hstack([weight, weight * share])
    v = np.hstack([weight * (np.square(share).sum(axis=0) - share), -weight])
    diagonal, small = (u * v).sum(axis=1), v.T @ u
    return max(1.0, float((d + diagonal).sum() ** 2 / (d @ d + 2 * d @ diagonal + np.trace(small @ small))))


def welch(a: Floats, b: Floats) -> float | None:
    """The two-sided p of Welch's t-test, or None if the samples are too small or do not vary."""
    if min(len(a), len(b)) < 2 or not (varies(a) or varies(b)):
        return None
    first, second = ((sample.mean(), sample.std(ddof=1), len(sample)) for sample in (a, b))
    return float(scipy.stats.ttest_ind_from_stats(*first, *second, equal_var=False).pvalue)


def holm(ps: list[float]) -> list[float]:
    """Holm's correction of these p-values.

    statsmodels' `multipletests` gives the same, as the tests check, but it runs Python's garbage collector
    on every call. That took 58 ms, which a results page would pay for each criterion, panel and group.
    """
    order = np.argsort(ps, kind="stable")
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1))
    return np.minimum(adjusted, 1).tolist()
