"""Shares and their intervals: spot checks, pilots and forced choice."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ctrlsum.stats.frames import as_ratings
from ctrlsum.stats.inference import Undefined, error
from ctrlsum.stats.panel import panel_margin
from ctrlsum.stats.ratings import Codes, Floats, Rating, ScoreArrays, varies
from ctrlsum.stats.results import LEVEL, Proportion

if TYPE_CHECKING:
    from pandas import DataFrame


def _require_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise ValueError(f"The confidence must lie between 0 and 1, such as 0.95, not {confidence}.")


def _z(confidence: float) -> float:
    _require_confidence(confidence)
    return float(-scipy.special.ndtri((1 - confidence) / 2))


def sample_size(population: int, confidence: float, margin: float) -> int:
    """How many of `population` to check to know any share of it within `margin`, such as 0.05."""
    if population < 0:
        raise ValueError(f"The population cannot be negative, but is {population}.")
    if not 0 < margin < 1:
        raise ValueError(f"The margin must lie between 0 and 1, such as 0.05, not {margin}.")
    z = _z(confidence)
    if population <= 1:
        return population
    return math.ceil(population / (1 + (population - 1) * (2 * margin / z) ** 2))


def _wilson(share: float, n: float, confidence: float) -> Proportion:
    """SciPy's takes only whole numbers of trials, and an effective number is seldom one."""
    pull = _z(confidence) ** 2 / n
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(0, centre - margin), min(1, centre + margin)
    # At a share of 0 or 1, rounding error could leave the share just outside its own interval.
    return Proportion(share, min(share, float(low)), max(share, float(high)))


def proportion(successes: int, n: int, confidence: float = 0.95) -> Proportion:
    """The share of successes in `n` independent trials, with Wilson's interval."""
    if n < 1 or not 0 <= successes <= n:
        raise ValueError(f"{successes} successes in {n} trials is not a proportion.")
    return _wilson(successes / n, n, confidence)


def rated_share(votes: Floats, rater: Codes, item: Codes) -> Proportion:
    """Wilson's interval, at the number of independent votes that would be as precise as these."""
    share = float(votes.mean())
    try:
        margin = float(error(votes, rater, item).margin())
        n = min(len(votes), share * (1 - share) * (_z(1 - LEVEL) / margin) ** 2)
    except Undefined as reason:
        n = min(len(np.unique(rater)), len(np.unique(item)))
        if n < 2 or varies(votes):
            return Proportion(share, None, None, str(reason))
        # Unanimous votes show no spread to measure, so count each item once.
        n = len(np.unique(item))
    return _wilson(share, n, 1 - LEVEL)


def panel_share(votes: Floats, item: Codes) -> Proportion:
    """The same for these raters on other items."""
    share, items = float(votes.mean()), len(np.unique(item))
    try:
        n = min(len(votes), share * (1 - share) * (_z(1 - LEVEL) / panel_margin(votes, item)) ** 2)
    except Undefined as reason:
        if items < 2:
            return Proportion(share, None, None, str(reason))
        n = items
    return _wilson(share, n, 1 - LEVEL)


def choice_accuracy(ratings: "Sequence[Rating] | DataFrame", target: str) -> Proportion:
    """How often `target` was picked when shown, with a 95% interval that allows for raters and items."""
    scores = ScoreArrays.of(as_ratings(ratings), "choice")
    if target not in scores.systems:
        raise ValueError(f"No rating is of {target!r}. The systems are {', '.join(scores.systems)}.")
    rows = scores.system == scores.systems.index(target)
    return rated_share(scores.score[rows], scores.rater[rows], scores.item[rows])
