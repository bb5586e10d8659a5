"""What these raters would find on other items: the raters are fixed, and only the items are a sample."""

import math

import numpy as np
import scipy

from ctrlsum.stats.inference import SMALLEST_P, Comparison, Contrast
from ctrlsum.stats.moments import NoVariation, Undefined
from ctrlsum.stats.ratings import Codes, Floats, codes, means
from ctrlsum.stats.results import LEVEL


def _item_error(weight: Floats, residual: Floats, item: Codes, share: Floats) -> tuple[float, float]:
    """The standard error of a weighted sum over items, and its degrees of freedom. Raises `Undefined`.

    `share` is each row's part in the estimate. With even shares this is the usual error of a mean of items.
    """
    item = codes(item)
    shares = np.bincount(item, share) / share.sum()
    if np.count_nonzero(shares) < 2:
        raise Undefined("only one item")
    # A heavy item pulls the estimate to itself, and so understates its own residual.
    variance = float((np.square(np.bincount(item, weight * residual)) / (1 - shares)).sum())
    if variance <= 1e-20 * max(1.0, float(np.square(residual).max())):
        raise NoVariation("no variation between items")
    return math.sqrt(variance), max(1.0, 1 / float(np.square(shares).sum()) - 1)


def _margin(error: float, df: float) -> float:
    return -float(scipy.special.stdtrit(df, LEVEL / 2)) * error


def panel_margin(score: Floats, item: Codes) -> float:
    """Half the width of a mean's 95% interval. Raises `Undefined`."""
    weight = np.full(len(score), 1 / len(score))
    return _margin(*_item_error(weight, score - score.mean(), item, weight))


def panel_comparison(score: Floats, contrast: Contrast) -> Comparison | None:
    """The two sides' difference within each rater. In a crossed study it is the paired t-test on item means.

    None if most ratings are by raters who saw only one side, since their leniency would pass for quality.
    """
    rater = codes(contrast.rater)
    # For each row, how far its side is from its rater's usual side. It is 0 for a rater of one side.
    moved = (contrast.sign - means(rater, contrast.sign)[rater]) / 2
    if 2 * np.count_nonzero(moved) < len(moved):
        return None
    share = contrast.weight * np.square(moved)
    weight = contrast.weight * moved / share.sum()
    difference = contrast.difference(score) if contrast.paired else float(weight @ score)
    residual = score - means(rater, score)[rater] - difference * moved
    if not contrast.paired:
        # Each rater's own mean has absorbed part of each of their items. This restores it, as a jackknife
        # would. With only its square root, false positives reached 11% in studies of three items.
        rows = np.bincount(rater)[rater]
        residual *= rows / np.maximum(rows - 1, 1)
    try:
        error, df = _item_error(weight, residual, contrast.item, share)
    except NoVariation:
        p = exact_p(difference, contrast.item, contrast.side)
        return Comparison(difference, contrast.weighted, p=p)
    except Undefined as reason:
        return Comparison(difference, contrast.weighted, reason=str(reason))
    margin = _margin(error, df)
    p = max(SMALLEST_P, 2 * float(scipy.special.stdtr(df, -abs(difference) / error)))
    return Comparison(difference, contrast.weighted, difference - margin, difference + margin, p)


def exact_p(difference: float, cluster: Codes, side: Codes) -> float:
    """The chance that every rater, or every item, would favour the same side if the sides were equal.

    For clusters that hold both sides it is the sign test. Those that hold one side could have been dealt to
    the two sides in any other way.
    """
    if abs(difference) < 1e-12:
        return 1.0
    first, second = (set(cluster[side == each].tolist()) for each in (0, 1))
    only_first, only_second = len(first - second), len(second - first)
    ways = 2 ** len(first & second) * math.comb(only_first + only_second, only_first)
    return min(1.0, max(SMALLEST_P, 2 / ways))
