"""Prediction-powered inference (PPI++; Angelopoulos, Duchi and Zrnic, 2023).

People rate a random sample of the items, and a judge rates all. The estimate is the people's mean, moved by
how the judge's scores of the other items differ from its scores of the sample. It is about what these people
would say, however wrong the judge is.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

import numpy as np
import scipy

from ctrlsum.stats.corrections import holm
from ctrlsum.stats.judges.answers import Subject, means_by_subject
from ctrlsum.stats.ratings import Floats, Rating
from ctrlsum.stats.results import LEVEL

# With fewer items from people, the judge's weight cannot be estimated well enough to use.
MIN_SAMPLE = 10
# A judge that takes less than this share off the variance may owe it to chance, and saves nothing.
MIN_GAIN = 0.05
# Below this p, the judge scores the people's items so unlike the rest that they are no random sample.
NOT_RANDOM = 0.001

# See `_growth`. Any share above 0 keeps an interval from vanishing when all the scores are the same.
IMAGINED = 0.1

# A value for each item.
Values = Mapping[str, float]


@dataclass(frozen=True)
class Interval:
    """`low` and `high` bound `value` at 95%. With one item they are None, as is `p`."""

    value: float
    low: float | None = None
    high: float | None = None
    variance: float = 0.0
    # Of the test that the value is 0.
    p: float | None = None


@dataclass(frozen=True)
class Corrected:
    """One mean or difference, three ways."""

    corrected: Interval
    people: Interval
    judge: Interval | None
    # PPI++'s lambda. With 0, the judge is not used.
    weight: float
    sample: int
    rest: int
    # Of the test that the judge scores the sample as it does the rest.
    p_random: float = 1.0
    # For a difference, the corrected estimate's p after Holm's correction.
    p_adjusted: float | None = None


@dataclass(frozen=True)
class Correction:
    # Best first. Side by side, a system's mean is the share of its meetings that it won.
    systems: dict[str, Corrected]
    pairs: dict[tuple[str, str], Corrected]
    ratings: int
    side_by_side: bool

    @property
    def _all(self) -> list[Corrected]:
        return [*self.systems.values(), *self.pairs.values()]

    @property
    def has_other_items(self) -> bool:
        return any(each.rest for each in self._all)

    @property
    def looks_random(self) -> bool:
        return all(each.p_random * len(self.systems) >= NOT_RANDOM for each in self.systems.values())

    @property
    def variance_left(self) -> float:
        """The corrected estimates' variance, as a share of that from the people alone."""
        alone = sum(each.people.variance for each in self._all)
        return sum(each.corrected.variance for each in self._all) / alone if alone else 1.0

    @property
    def ratings_saved(self) -> int:
        """How many more ratings the people alone would have needed for intervals this narrow."""
        if self.variance_left > 1 - MIN_GAIN:
            return 0
        return round(self.ratings * (1 / self.variance_left - 1))


def correct(
    people: Sequence[Rating], judge: Sequence[Rating], scale: tuple[float, float] | None = None
) -> Correction:
    """Each system's mean and each difference. `scale` is the lowest and highest score that can be given."""
    if not people:
        raise ValueError("A judge can be corrected only by people's ratings, and there are none.")
    human, model = means_by_subject(people), means_by_subject(judge)
    side_by_side = any(against for _, _, against in human)
    if side_by_side:
        scale = (0, 1)
    low, high = scale or (min(each.score for each in people), max(each.score for each in people))
    by_people, by_judge = _by_system(human), _by_system(model)
    found = {name: corrected_mean(by_people[name], by_judge[name], (low, high)) for name in by_people}
    systems = dict(sorted(found.items(), key=lambda entry: (-entry[1].corrected.value, entry[0])))
    pairs = {}
    for a, b in combinations(systems, 2):
        if side_by_side:
            ours, theirs = _leads(human, a, b), _leads(model, a, b)
        else:
            ours, theirs = _differences(by_people, a, b), _differences(by_judge, a, b)
        if ours:
            pairs[a, b] = corrected_mean(ours, theirs, (low - high, high - low))
    tested = {names: p for names, each in pairs.items() if (p := each.corrected.p) is not None}
    for names, p in zip(tested, holm(list(tested.values())), strict=True):
        pairs[names] = replace(pairs[names], p_adjusted=p)
    return Correction(systems, pairs, len(people), side_by_side)


def _by_system(answers: Mapping[Subject, float]) -> dict[str, dict[str, float]]:
    gathered: dict[tuple[str, str], list[float]] = defaultdict(list)
    for (item, system, against), value in answers.items():
        if against:
            gathered[system, item].append((1 + value) / 2)
            gathered[against, item].append((1 - value) / 2)
        else:
            gathered[system, item].append(value)
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for (system, item), values in gathered.items():
        found[system][item] = fmean(values)
    return found


def _differences(values: Mapping[str, Values], a: str, b: str) -> Values:
    return {item: value - values[b][item] for item, value in values[a].items() if item in values[b]}


def _leads(answers: Mapping[Subject, float], a: str, b: str) -> Values:
    """Where the two met, A's wins less B's."""
    signs = {(a, b): 1, (b, a): -1}
    return {
        item: signs[system, against] * lead
        for (item, system, against), lead in answers.items()
        if (system, against) in signs
    }


def corrected_mean(people: Values, judge: Values, bounds: tuple[float, float]) -> Corrected:
    """`bounds` are the least and the most that a value can be."""
    human = np.array(list(people.values()))
    alone = _mean_of(human, bounds)
    if not judge:
        return Corrected(alone, alone, None, 0.0, len(human), 0)
    judged = np.array(list(judge.values()))
    # An item stays in the sample even if the judge failed on it, or the estimate would be of easy items.
    on_sample = np.array([judge.get(item, judged.mean()) for item in people])
    on_rest = np.array([value for item, value in judge.items() if item not in people])
    unaided = Corrected(alone, alone, _mean_of(judged, bounds), 0.0, len(human), len(on_rest))
    if len(human) < MIN_SAMPLE or not len(on_rest):
        return unaided
    unaided = replace(unaided, p_random=_p_alike(on_sample, on_rest))
    if not (fit := _regression(human, on_sample, on_rest)):
        return unaided
    value, variance, weight, residuals = fit
    aided = _interval(value, variance, residuals, human, len(human) - 2, bounds)
    return replace(unaided, corrected=aided, weight=weight) if aided.variance < alone.variance else unaided


def _regression(
    human: Floats, on_sample: Floats, on_rest: Floats
) -> tuple[float, float, float, Floats] | None:
    """The estimate, its variance, lambda and the residuals. None if the judge tells nothing about people.

    The lambda of least variance is the slope of the people's scores on the judge's, times the share of
    items that only the judge rated. Residuals are those of leaving each item out, so that the variance
    includes the error of having estimated that slope.
    """
    everything = np.concatenate([on_sample, on_rest])
    centred = on_sample - on_sample.mean()
    spread = float(centred @ centred)
    if spread < 1e-12:
        return None
    slope = float(centred @ human) / spread
    leverage = 1 / len(human) + centred**2 / spread
    if slope <= 0 or leverage.max() > 1 - 1e-9:
        return None
    shift = everything.mean() - on_sample.mean()
    residuals = (human - human.mean() - slope * centred) / (1 - leverage)
    pulls = 1 / len(human) + shift * centred / spread
    variance = np.square(pulls * residuals).sum() + slope**2 * everything.var(ddof=1) / len(everything)
    return (
        float(human.mean() + slope * shift),
        float(variance),
        slope * len(on_rest) / len(everything),
        residuals,
    )


def _mean_of(values: Floats, bounds: tuple[float, float]) -> Interval:
    if len(values) < 2:
        return Interval(float(values[0]))
    variance = float(values.var(ddof=1)) / len(values)
    return _interval(float(values.mean()), variance, values - values.mean(), values, len(values) - 1, bounds)


def _interval(
    value: float, variance: float, residuals: Floats, sample: Floats, df: int, bounds: tuple[float, float]
) -> Interval:
    """A t interval that allows for skew, as Wilson's does for a share.

    A sample of mostly top scores understates the variance just when it overstates the mean. So each end is
    set by the variance that the estimate would have if the truth lay there.
    """
    low, high = bounds
    value = min(max(value, low), high)
    t = -float(scipy.special.stdtrit(df, LEVEL / 2))
    downward, upward = _growth(-residuals, sample, value - low), _growth(residuals, sample, high - value)
    # Each margin solves margin ** 2 = t ** 2 * (variance + growth * margin).
    below, above = (
        t**2 * growth / 2 + math.sqrt((t**2 * growth / 2) ** 2 + t**2 * variance)
        for growth in (downward, upward)
    )
    at_zero = variance + abs(value) * (downward if value > 0 else upward)
    p = 2 * float(scipy.special.stdtr(df, -abs(value) / math.sqrt(at_zero))) if at_zero else 1.0
    ends = max(low, value - below), min(high, value + above)
    return Interval(value, *ends, ((below + above) / (2 * t)) ** 2, p)


def _growth(residuals: Floats, sample: Floats, room: float) -> float:
    """How fast the estimate's variance grows as the true mean rises: the third moment over the second.

    A fraction of an item is imagined at the end of the scale, `room` away, since the sample may have none.
    It is weighed against the sample's own spread, or a judge would be trusted less the fewer errors it made.
    """
    imagined = IMAGINED * room**2
    of_residuals = float(np.square(residuals).sum()) + imagined
    of_sample = max(of_residuals, float(sample.var()) * len(sample) + imagined)
    if of_residuals < 1e-12:
        return 0.0
    skew = float(np.power(residuals, 3).sum()) / of_residuals + imagined * room / of_sample
    return max(0.0, skew) / len(residuals)


def _p_alike(first: Floats, second: Floats) -> float:
    """By the spread of all the values, which does not vanish when one side has only top scores."""
    error = np.concatenate([first, second]).std(ddof=1) * math.sqrt(1 / len(first) + 1 / len(second))
    if error < 1e-12:
        return 1.0
    return float(2 * scipy.special.ndtr(-abs(first.mean() - second.mean()) / error))
