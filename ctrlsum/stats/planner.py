"""The power, time and cost of a study, before it is run."""

import math
from dataclasses import replace

import numpy as np
import scipy

from ctrlsum.stats.inference import Error
from ctrlsum.stats.pairs import OWN_TEST_FACTOR, borrowed_df
from ctrlsum.stats.ratings import Floats
from ctrlsum.stats.results import LEVEL, Plan

# Standard deviations on a 1-5 scale, from public ratings: `python benchmarks/significance.py components`.
TASTE_SD, ITEM_SD, NOISE_SD = 0.21, 0.64, 0.59


def plan(
    *,
    raters: int,
    items: int,
    ratings_per_item: int,
    difference: float,
    seconds_per_screen: float,
    hourly_wage: float,
    systems: int = 2,
    taste_sd: float = TASTE_SD,
    item_sd: float = ITEM_SD,
    noise_sd: float = NOISE_SD,
    moderated: bool = True,
) -> Plan:
    """Plans a study in which a screen shows every system's summary of one item, and raters share the work.

    The power is the chance that `analyze` finds a true `difference` between two given systems, at the
    correction's strictest step. The standard deviations are of a rater's liking for a system (`taste_sd`), of
    a system's quality from item to item (`item_sd`), and of what is left in a single rating (`noise_sd`).
    Without `moderated`, a pair borrows nothing from the other pairs' measure of taste.
    """
    if min(raters, items, ratings_per_item) < 1 or systems < 2:
        raise ValueError("A study needs at least one rater, one item, one rating an item and two systems.")
    if ratings_per_item > raters:
        raise ValueError(f"{ratings_per_item} ratings an item need {ratings_per_item} raters, not {raters}.")
    amounts = (abs(difference), seconds_per_screen, hourly_wage, taste_sd, item_sd, noise_sd)
    if not all(0 <= amount < 1e9 for amount in amounts) or noise_sd == 0:
        raise ValueError("Times, wages and standard deviations must be ordinary positive numbers.")
    screens = items * ratings_per_item
    raters = min(raters, screens)
    hours = screens * seconds_per_screen / 3600
    power = 0.0  # with one rater or one item there is no test
    if min(raters, items) > 1:
        by_rater, by_item = 2 * taste_sd**2 / raters, 2 * item_sd**2 / items
        (few, scarce), (many, other) = sorted(
            [(raters, by_rater), (items, by_item)], key=lambda pair: pair[0]
        )
        noise = 2 * noise_sd**2 / screens
        # Unless every rater sees every item, part of the one factor shows as spread in the other.
        seen = other * (raters * items / screens - 1) / (few - 1)
        floor = (other + noise) * _sampled(many - 1)[:, None]
        rest = np.maximum(0, floor - noise - seen) if screens > many else np.zeros_like(floor)
        expected = scarce + noise + seen
        own = Error(expected * _sampled(few - 1), few - 1, rest, many - 1, floor)
        margin = _corrected_margin(own, expected, systems, moderated=moderated and raters <= items)
        sd = math.sqrt(scarce + other + noise)
        above = scipy.special.ndtr((difference - margin) / sd)
        below = scipy.special.ndtr((-difference - margin) / sd)
        power = float((above + below).mean())
    return Plan(power, hours, hours / raters, hours * hourly_wage)


def _corrected_margin(own: Error, expected: float, systems: int, moderated: bool) -> Floats:
    """The difference that a pair must pass, with the pooled taste taken to be at its expected value."""
    pairs = math.comb(systems, 2)
    borrowed = borrowed_df(own.scarce_df, systems) if moderated else 0
    df = own.scarce_df + borrowed
    shrunk = replace(own, scarce=(own.scarce_df * own.scarce + borrowed * expected) / df, scarce_df=df)
    return np.maximum(own.margin(LEVEL / min(OWN_TEST_FACTOR, pairs)), shrunk.margin(LEVEL / pairs))


def _sampled(df: int, points: int = 60) -> Floats:
    """Equally likely ratios of an estimated variance to the true one."""
    return scipy.special.chdtri(df, (np.arange(points) + 0.5) / points) / df
