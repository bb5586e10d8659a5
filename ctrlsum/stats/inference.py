"""The error of a mean, or of a difference of two means, when raters and items are both samples.

The variance is estimated by the method of moments and split into two parts: one measured by how the
raters differ, and the rest. Each part keeps its own t quantile, as in Banerjee's test, which holds its
level even at the small levels that a correction asks for. With three raters, Satterthwaite's single t
does not, nor quite does Cochran and Cox's rule. docs/statistics.md has the formulas.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ctrlsum.stats.corrections import holm
from ctrlsum.stats.moments import ITEM, RATER, SIDE, NoVariation, Schedule, Undefined
from ctrlsum.stats.ratings import Codes, Floats, codes, firsts, means, varies
from ctrlsum.stats.results import LEVEL, Spread

__all__ = [
    "HALF_LOAD",
    "ITEM",
    "RATER",
    "SIDE",
    "Comparison",
    "Contrast",
    "Error",
    "Undefined",
    "compare",
    "error",
    "holm",
    "variance_components",
    "welch",
]

# In a comparison, a rater of n screens weighs n / (n + HALF_LOAD). Otherwise the taste of the two or three
# fastest raters decides the result, and power falls by up to a third. Being fixed, it cannot favour a result.
HALF_LOAD = 10
SMALLEST_P = 1e-100


@dataclass(frozen=True)
class Error:
    """The variance of an estimate. The planner passes arrays for the variances."""

    scarce: float | Floats  # the part measured over raters, or over items if there are fewer of those
    scarce_df: float
    rest: float | Floats
    rest_df: float
    floor: float | Floats  # the variance if the scarce factor had no effect at all
    # These two are set for a difference only. `taste_load` is what one unit of `spread.taste` adds to
    # `scarce`. It is 0 if `scarce` is not a measure of taste: it is over items, or holds raters' leniency.
    spread: Spread | None = None
    taste_load: float = 0.0

    def margin(self, level: float = LEVEL) -> Floats:
        """Half the width of the interval that misses with probability `level`."""
        few = -scipy.special.stdtrit(self.scarce_df, level / 2)
        many = -scipy.special.stdtrit(self.rest_df, level / 2)
        margin = np.hypot(few * np.sqrt(self.scarce), many * np.sqrt(self.rest))
        # Three raters can tie by luck, which would otherwise make any difference look certain.
        return np.maximum(margin, many * np.sqrt(self.floor))

    def p(self, estimate: float) -> float:
        """The level at which the interval just reaches zero, and no less than 1e-100."""

        def overshoot(log_level: float) -> float:
            # The logarithms make this nearly a straight line, so that few steps find its root.
            return math.log1p(float(self.margin(math.exp(log_level))) / abs(estimate)) - math.log(2)

        if abs(estimate) <= self.margin(1 - 1e-9):
            return 1.0
        if abs(estimate) >= self.margin(SMALLEST_P):
            return SMALLEST_P
        return math.exp(scipy.optimize.brentq(overshoot, math.log(SMALLEST_P), 0, xtol=1e-10))


@dataclass(frozen=True)
class Comparison:
    difference: float
    weighted: bool  # whether raters' loads were uneven, so that this is not the plain difference of means
    low: float | None = None
    high: float | None = None
    p: float | None = None
    reason: str | None = None


class Contrast:
    """Side 0's mean minus side 1's, from at most one row for each rater, item and side."""

    def __init__(self, rater: Codes, item: Codes, side: Codes) -> None:
        self.rater, self.item, self.side = rater, item, side
        self.screen = codes(rater, item)
        self.first = firsts(self.screen)
        # If every screen shows both sides, leniency and item difficulty cancel exactly.
        self.paired = len(side) == 2 * len(self.first)
        weight = 1 / (np.bincount(rater[self.first])[rater] + HALF_LOAD)
        self.weight = weight / weight.max()
        self.weighted = varies(self.weight)
        self.sign = np.where(side == 0, 1.0, -1.0)

    @cached_property
    def schedule(self) -> Schedule:
        if self.paired:
            return Schedule(self.rater[self.first], self.item[self.first], weight=self.weight[self.first])
        return Schedule(self.rater, self.item, self.side, self.weight)

    def difference(self, score: Floats) -> float:
        first, second = np.bincount(self.side, self.weight * score) / np.bincount(self.side, self.weight)
        if not varies(np.array([first, second])):
            return 0.0
        return float(first - second)

    def error(self, score: Floats) -> Error:
        """Raises `Undefined`."""
        schedule = self.schedule
        if self.paired:
            gaps = 2 * means(self.screen, self.sign * score)
            found, variance, scarce = _error(gaps, schedule)
            # A gap holds each effect twice, once for each side.
            spread = Spread(variance[RATER] / 2, variance[ITEM] / 2, variance[RATER | ITEM] / 2)
            load = 2 * schedule.load[RATER]
        else:
            found, variance, scarce = _error(score, schedule)
            spread = Spread(variance[RATER | SIDE], variance[ITEM | SIDE], variance[RATER | ITEM | SIDE])
            load = schedule.load[RATER | SIDE]
            # Raters who mostly saw one side leave their leniency in the difference.
            if schedule.load[RATER] > load / 10:
                return found
        return replace(found, spread=spread, taste_load=load if scarce == RATER else 0.0)


def tested(
    difference: float, found: Error, bound: float | None, widen: float = 1.0
) -> tuple[float, float, float]:
    """The two ends of a difference's interval, and its p.

    `bound` is the largest possible difference of votes or ranks. Raters with strong tastes bunch at the ends
    of such a scale and so seem to agree, which a test on the logit of the difference allows for.
    """
    if bound is None:
        margin = float(found.margin()) * widen
        return difference - margin, difference + margin, found.p(difference / widen)
    centre = math.atanh(difference / bound)
    widen /= bound * (1 - (difference / bound) ** 2)
    margin = float(found.margin()) * widen
    return bound * math.tanh(centre - margin), bound * math.tanh(centre + margin), found.p(centre / widen)


def compare(
    score: Floats, rater: Codes, item: Codes, side: Codes, *, bounded: bool = False, widen: float = 1.0
) -> Comparison:
    """Side 0's mean minus side 1's, with its interval and p. `bounded` is for votes and ranks."""
    contrast = Contrast(rater, item, side)
    difference = contrast.difference(score)
    try:
        found = contrast.error(score)
    except Undefined as reason:
        return Comparison(difference, contrast.weighted, reason=str(reason))
    bound = float(np.ptp(score)) if bounded else None
    return Comparison(difference, contrast.weighted, *tested(difference, found, bound, widen))


def error(
    score: Floats, rater: Codes, item: Codes, side: Codes | None = None, weight: Floats | None = None
) -> Error:
    """The error of the weighted mean score, or of the difference between two sides. Raises `Undefined`."""
    return _error(score, Schedule(rater, item, side, weight))[0]


def _error(score: Floats, schedule: Schedule) -> tuple[Error, dict[int, float], int]:
    """The error, each effect's variance, and the factor of which there are fewer."""
    scarce, other = sorted((RATER, ITEM), key=lambda factor: round(schedule.df[factor], 6))
    variance, sums = schedule.moments(score)
    parts = {effect: variance[effect] * schedule.load[effect] for effect in variance}
    taste = scarce | SIDE if schedule.has_sides else scarce
    measured = sums[scarce] * schedule.load[taste] / schedule.expected[scarce, taste]
    rest = max(0.0, sum(parts.values()) - measured)
    floor = max(0.0, sum(part for effect, part in parts.items() if effect & other))
    if max(measured + rest, floor) < 1e-12 * sums[RATER | ITEM]:
        raise NoVariation("no variation between raters or between items")
    return Error(measured, schedule.df[scarce], rest, schedule.df[other], floor), variance, scarce


def variance_components(score: Floats, rater: Codes, item: Codes) -> tuple[float, float, float]:
    """Unbiased estimates of the rater, item and residual variance of one score for each rater and item."""
    variance = Schedule(rater, item).moments(score)[0]
    return variance[RATER], variance[ITEM], variance[RATER | ITEM]


def welch(a: Floats, b: Floats) -> float | None:
    """The two-sided p of Welch's t-test, or None if the samples are too small or do not vary."""
    if min(len(a), len(b)) < 2 or not (varies(a) or varies(b)):
        return None
    first, second = ((sample.mean(), sample.std(ddof=1), len(sample)) for sample in (a, b))
    return float(scipy.stats.ttest_ind_from_stats(*first, *second, equal_var=False).pvalue)
