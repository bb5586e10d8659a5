"""Automatic metrics against human ratings."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ctrlsum.stats.agreement import uncorrelatable
from ctrlsum.stats.ratings import Floats, Rating, Scale, Sheet, firsts, means
from ctrlsum.stats.results import Correlation


def correlate(
    ratings: Sequence[Rating],
    metrics: Mapping[str, Mapping[tuple[str, str], float]],
    scale: Scale = "ordinal",
) -> list[Correlation]:
    """Correlates each metric, given by (item, system), with the mean rating of summaries and of systems.

    Summaries without a finite value are left out. Ranks are negated, so that positive means agreement.
    """
    if not ratings:
        return []
    sheet = Sheet.of(ratings, scale)
    start = firsts(sheet.summary)
    human = means(sheet.summary, sheet.score) * (-1 if scale == "rank" else 1)
    keys = [sheet.name(row) for row in start]
    results = []
    for metric, values in metrics.items():
        machine = np.array([values.get(key, math.nan) for key in keys], dtype=float)
        known = np.isfinite(machine)
        x, y = machine[known], human[known]
        system = np.unique(sheet.system[start][known], return_inverse=True)[1]
        results.append(_correlation(metric, "summary", x, y))
        results.append(_correlation(metric, "system", means(system, x), means(system, y)))
    return results


def _correlation(metric: str, level: Literal["summary", "system"], x: Floats, y: Floats) -> Correlation:
    if reason := uncorrelatable(x, y, "summaries" if level == "summary" else "systems"):
        return Correlation(metric, level, len(x), None, None, None, reason)
    from scipy import stats  # slow and large, and nothing else here needs it

    y = y.round(9)  # rounding error must not break a tie between two means
    r, rho, tau = (
        float(test(x, y).statistic) for test in (stats.pearsonr, stats.spearmanr, stats.kendalltau)
    )
    return Correlation(metric, level, len(x), r, rho, tau, None)
