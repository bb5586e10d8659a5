"""What further choices would settle the open pairs, worked out from a study's own variances."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy

from ctrlsum.stats.advice import ADDED_ITEMS, NEW_RATERS, POWER, SCREENS_FOR_A_RATER
from ctrlsum.stats.choices.data import ChoiceArrays
from ctrlsum.stats.choices.model import Estimate
from ctrlsum.stats.choices.results import Matchup
from ctrlsum.stats.inference import Error
from ctrlsum.stats.ratings import codes
from ctrlsum.stats.results import LEVEL, Advice


def advise(
    choices: ChoiceArrays, open_pairs: list[tuple[Matchup, Estimate]], choices_per_screen: float
) -> tuple[Advice, ...]:
    """The least work for each pair, the cheapest first."""
    screens = len(choices.a) / choices_per_screen
    options = sorted(_enlargements(choices, screens), key=_cost)
    found = []
    for pair, gap in open_pairs:
        enough = (option for option in options if _settles(option, gap, choices, screens))
        found.append(replace(next(enough, Advice("", "")), a=pair.a, b=pair.b))
    return tuple(sorted(found, key=_cost))


def _cost(advice: Advice) -> float:
    return (advice.screens or math.inf) + SCREENS_FOR_A_RATER * advice.raters


def _enlargements(choices: ChoiceArrays, screens: float) -> Iterator[Advice]:
    """New raters who each do as much as the present ones did, or new items that all raters share."""
    raters, items = len(choices.raters), len(choices.items)
    items_each = math.ceil((codes(choices.rater, choices.item).max() + 1) / raters)
    for new_raters in NEW_RATERS:
        if new_raters:
            yield Advice("", "", new_raters, items_each, screens=math.ceil(new_raters * screens / raters))
        for new_items in ADDED_ITEMS:
            added = math.ceil(new_items * screens / items)
            # Each new rater must get at least half as much work as an old one has done, to weigh enough.
            if not new_raters or 2 * added / (raters + new_raters) >= screens / raters:
                yield Advice("", "", new_raters, new_items=new_items, screens=added)


def _settles(option: Advice, gap: Estimate, choices: ChoiceArrays, screens: float) -> bool:
    assert gap.parts is not None and gap.for_panel is not None and option.screens is not None
    taste, by_item, noise = gap.parts
    loads = np.bincount(choices.rater) * screens / len(choices.a)
    before = _effective_raters(loads)
    loads = np.append(loads, np.zeros(option.raters))
    if option.new_items:
        loads += option.screens / len(loads)
    else:
        loads[-option.raters :] = option.screens / option.raters
    raters = _effective_raters(loads)
    more_items = 1 + option.new_items / len(choices.items)
    taste, by_item = taste * before / raters, by_item / more_items
    noise *= screens / (screens + option.screens)
    items_df = gap.for_panel.rest_df * more_items
    error = Error(taste + noise, max(1.0, raters - 1), by_item, items_df, by_item + noise)
    margin = float(error.margin(LEVEL / math.comb(len(choices.systems), 2)))
    return abs(gap.value) - margin >= scipy.special.ndtri(POWER) * math.sqrt(taste + by_item + noise)


def _effective_raters(loads: np.ndarray) -> float:
    return float(loads.sum() ** 2 / np.square(loads).sum())
