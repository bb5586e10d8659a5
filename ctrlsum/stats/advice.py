"""What further rating would settle the open pairs, worked out from a study's own variances."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ctrlsum.stats.inference import HALF_LOAD, Error
from ctrlsum.stats.pairs import OWN_TEST_FACTOR, borrowed_df
from ctrlsum.stats.ratings import Floats, ScoreArrays, codes, firsts
from ctrlsum.stats.results import LEVEL, Advice, Pair, Spread

POWER = 0.8
NEW_RATERS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)
# The shares of the study's items that a new rater may be asked to rate.
SHARES_OF_ITEMS = (0.2, 0.4, 0.6, 0.8, 1.0)
ADDED_ITEMS = (10, 20, 50, 100, 150, 200, 300, 500, 1000)
# Finding and training a rater is taken to cost as much as this many screens.
SCREENS_FOR_A_RATER = 50
# Nobody is asked in for fewer screens than this, unless the study has fewer items.
LEAST_SCREENS = 10


@dataclass(frozen=True)
class _Enlarged:
    """A study as it would be after more rating. Each load is what a unit of variance adds to the error."""

    raters: int
    items_each: int
    new_items: int
    screens: int
    rater_load: float
    item_load: float
    noise_load: float


def advise(scores: ScoreArrays, pairs: tuple[Pair, ...], best: str) -> tuple[Advice, ...]:
    """Advice for each system that is not yet told from the best one, the cheapest first."""
    spreads = [pair.spread for pair in pairs if pair.spread]
    open_pairs = [pair for pair in pairs if pair.a == best and not pair.significant and pair.spread]
    if not open_pairs:
        return ()
    pooled_taste = max(0.0, float(np.mean([spread.taste for spread in spreads])))
    options = sorted(_enlargements(scores), key=lambda option: _cost(option.screens, option.raters))
    found = []
    for pair in open_pairs:
        assert pair.spread is not None
        advice = Advice(pair.a, pair.b)
        for option in options:
            if _settles(option, pair.difference, pair.spread, pooled_taste, scores):
                work = option.raters, option.items_each, option.new_items, option.screens
                advice = Advice(pair.a, pair.b, *work)
                break
        found.append(advice)
    return tuple(sorted(found, key=lambda advice: _cost(advice.screens or math.inf, advice.raters)))


def _cost(screens: float, raters: int) -> float:
    return screens + SCREENS_FOR_A_RATER * raters


def _enlargements(scores: ScoreArrays) -> list[_Enlarged]:
    screens = firsts(codes(scores.rater, scores.item))
    loads, items = np.bincount(scores.rater[screens]).astype(float), len(scores.items)
    raters_an_item = max(1, round(len(screens) / items))
    least = min(LEAST_SCREENS, items)
    options = []
    for raters in NEW_RATERS:
        for each in {max(least, math.ceil(share * items)) for share in SHARES_OF_ITEMS if raters}:
            after = np.append(loads, [each] * raters)
            weight = _weights(after)
            new_weight = weight[len(loads) :].sum()
            # The new raters are spread over the items, but may be too few to reach them all.
            item_load = (1 - new_weight**2) / items + new_weight**2 / min(items, raters * each)
            options.append(_enlarged(raters, each, 0, raters * each, after, item_load))
        for added in ADDED_ITEMS:
            work = added * raters_an_item
            share_of_work = work / (len(loads) + raters)
            if raters and share_of_work < least:
                continue
            after = np.append(loads, [0] * raters) + share_of_work
            options.append(_enlarged(raters, 0, added, work, after, 1 / (items + added)))
    return options


def _weights(loads: Floats) -> Floats:
    weight = loads / (loads + HALF_LOAD)
    return weight / weight.sum()


def _enlarged(raters: int, each: int, added: int, screens: int, loads: Floats, item_load: float) -> _Enlarged:
    squares = np.square(_weights(loads))
    return _Enlarged(raters, each, added, screens, squares.sum(), item_load, (squares / loads).sum())


def _settles(
    option: _Enlarged, difference: float, spread: Spread, pooled_taste: float, scores: ScoreArrays
) -> bool:
    """Whether the enlarged study would find this difference with the wanted power, at the strictest step."""
    systems = len(scores.systems)
    rater_df, item_df = max(1.0, 1 / option.rater_load - 1), max(1.0, 1 / option.item_load - 1)
    # A few raters measure taste badly, and often too low, so the larger of the two estimates is planned for.
    taste = max(spread.taste, pooled_taste)
    noise = 2 * max(0.0, spread.noise) * option.noise_load
    by_raters = 2 * taste * option.rater_load + noise
    by_items = 2 * max(0.0, spread.item) * option.item_load
    own = Error(by_raters, rater_df, by_items, item_df, by_items + noise)
    moderated = Error(by_raters, rater_df + borrowed_df(rater_df, systems), by_items, item_df, own.floor)
    pairs = math.comb(systems, 2)
    margin = max(own.margin(LEVEL / min(OWN_TEST_FACTOR, pairs)), moderated.margin(LEVEL / pairs))
    return bool(abs(difference) >= margin + scipy.special.ndtri(POWER) * math.sqrt(by_raters + by_items))
