"""Krippendorff's alpha at each level of measurement, with intervals.

The `krippendorff` package builds a table of every two values for each unit: for 10,000 summaries on a 0-100
slider it took 2.3 GB and 6.5 s, where sums of squares take 2 MB and 5 ms. The tests compare the two.
"""

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.ratings import Codes, Floats, codes, firsts, means
from ctrlsum.stats.results import LEVEL, Alpha

MIN_ITEMS_FOR_INTERVAL = 5


def pairable(unit: Codes, value: Floats) -> Codes:
    """The rows of the units that two or more raters scored. Raises `Undefined` if they hold one value."""
    rows = np.flatnonzero(np.bincount(unit)[unit] > 1)
    if not len(rows):
        raise Undefined("no summary has two raters")
    if len(np.unique(value[rows])) < 2:
        raise Undefined("no variation")
    return rows


def alphas(unit: Codes, value: Floats, item: Codes) -> dict[str, Alpha]:
    """Alpha by level. A unit is a summary, and each belongs to one item. Raises `Undefined`."""
    rows = pairable(unit, value)
    unit, item, value = codes(unit[rows]), codes(item[rows]), value[rows]
    category = np.unique(value, return_inverse=True)[1]
    counts = np.bincount(category)
    # Ordinal alpha is the interval alpha of the midranks.
    midrank = (np.cumsum(counts) - counts / 2)[category]
    sums = {
        "nominal": _mismatches(unit, category, item),
        "ordinal": _squared_distances(unit, midrank, item),
        "interval": _squared_distances(unit, value, item),
    }
    return {level: _with_interval(*each, np.bincount(item)) for level, each in sums.items()}


# The distances within each item's units; between all values; and between all values but each item's.
Distances = tuple[NDArray[Any], float, NDArray[Any]]


def _squared_distances(unit: Codes, value: Floats, item: Codes) -> Distances:
    value = value - value.mean()
    value /= np.abs(value).max()
    size = np.bincount(unit)[unit]
    within = np.bincount(item, np.square(value - means(unit, value)[unit]) * size / (size - 1))
    total = float(np.square(value).sum())
    others = len(value) - np.bincount(item)
    without = others * (total - np.bincount(item, np.square(value))) - np.square(np.bincount(item, value))
    return within, len(value) * total, without


def _mismatches(unit: Codes, category: Codes, item: Codes) -> Distances:
    size, alike = np.bincount(unit)[unit], codes(unit, category)
    within = np.bincount(item, (size - np.bincount(alike)[alike]) / (size - 1))
    counts = np.bincount(category).astype(float)
    matches = float(np.square(counts).sum())
    cell = codes(item, category)
    first, in_cell = firsts(cell), np.bincount(cell)
    lost_matches = np.bincount(item[first], in_cell * (2 * counts[category[first]] - in_cell))
    without = np.square(len(unit) - np.bincount(item)) - (matches - lost_matches)
    return within, len(unit) ** 2 - matches, without


def _with_interval(within: Floats, between: float, between_without: Floats, sizes: Codes) -> Alpha:
    """The interval is a jackknife that leaves out one item at a time, with all of its summaries."""
    values, items = int(sizes.sum()), len(sizes)
    alpha = float(1 - (values - 1) * within.sum() / between)
    if items < MIN_ITEMS_FOR_INTERVAL or between_without.min() <= 1e-9 * between or not within.any():
        return Alpha(alpha, None, None)
    without = 1 - (values - sizes - 1) * (within.sum() - within) / between_without
    error = float(np.sqrt((items - 1) * without.var()))
    margin = -float(scipy.special.stdtrit(items - 1, LEVEL / 2)) * error
    return Alpha(alpha, max(-1.0, alpha - margin), min(1.0, alpha + margin))
