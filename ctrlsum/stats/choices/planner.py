"""The power, time and cost of a study of choices, before it is run."""

import math

from ctrlsum.stats.planner import ITEM_SD, NOISE_SD, TASTE_SD, plan
from ctrlsum.stats.results import Plan

# How many side-by-side choices tell as much as one screen of this many summaries, if the systems are close.
# The choices that a best-worst screen implies depend on each other, so they are worth less than their number.
WORTH = {2: 1.0, 3: 2.25, 4: 3.2}


def _share_in_choices(sd: float) -> float:
    """The share of a choice's variance that an effect has, if it has this deviation in scores."""
    share_in_scores = sd**2 / (TASTE_SD**2 + ITEM_SD**2 + NOISE_SD**2)
    return 2 / math.pi * math.asin(share_in_scores)


def plan_choices(
    *,
    raters: int,
    items: int,
    ratings_per_item: int,
    win_share: float,
    seconds_per_screen: float,
    hourly_wage: float,
    systems: int = 2,
    screens_per_item: int = 1,
    shown: int = 2,
    tie_share: float = 0.2,
) -> Plan:
    """Plans a study in which a screen shows `shown` summaries: two side by side, or more for best-worst.

    The power is the chance that `analyze_choices` tells apart two systems of which one truly wins `win_share`
    of their meetings, with a tie as half a win. It is at the correction's strictest step. Raters and items
    are taken to vary as they do for `plan`. Best-worst screens have no `tie_share`.
    """
    if shown not in WORTH or shown > systems:
        raise ValueError("A screen shows two to four summaries, and no more than there are systems.")
    if not 1 <= screens_per_item <= math.comb(systems, shown):
        raise ValueError(f"With {systems} systems, an item has at most {math.comb(systems, shown)} screens.")
    if shown > 2:
        tie_share = 0.0
    if not (tie_share >= 0 and tie_share / 2 < win_share < 1 - tie_share / 2):
        raise ValueError("With that many ties, no system can win that share of its meetings.")
    variance = win_share * (1 - win_share) - tie_share / 4
    # The test is on the log-odds. This is that difference, in the units of a share at this point.
    difference = math.log(win_share / (1 - win_share)) * win_share * (1 - win_share)
    taste, by_item = _share_in_choices(TASTE_SD), _share_in_choices(ITEM_SD)
    # With more systems, an item's screens are spread over more pairs.
    thinning = (systems - 1) / (screens_per_item * WORTH[shown])
    items_apart = max(1.0, (systems - 1) / (screens_per_item * (shown - 1)))
    noise = max((1 - taste) * thinning - by_item * items_apart, (1 - taste - by_item) * thinning / 2)
    # `plan` takes the deviations of one system's scores, and a choice holds those of two.
    taste_sd, item_sd, noise_sd = (
        math.sqrt(variance * share / 2) for share in (taste, by_item * items_apart, noise)
    )
    return plan(
        raters=raters,
        items=items,
        ratings_per_item=ratings_per_item,
        difference=difference,
        seconds_per_screen=seconds_per_screen * screens_per_item,
        hourly_wage=hourly_wage,
        systems=systems,
        taste_sd=taste_sd,
        item_sd=item_sd,
        noise_sd=noise_sd,
        moderated=False,
    )
