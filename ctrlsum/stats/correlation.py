"""Automatic metrics against human ratings."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, cast

import numpy as np
import scipy

from ctrlsum.stats.agreement import uncorrelatable
from ctrlsum.stats.frames import as_ratings, metrics_in
from ctrlsum.stats.ratings import Floats, Rating, ScoreArrays, firsts, means
from ctrlsum.stats.results import Correlation
from ctrlsum.stats.scales import Scale, measurement_of

if TYPE_CHECKING:
    from pandas import DataFrame


def correlate(
    ratings: "Sequence[Rating] | DataFrame",
    metrics: Mapping[str, Mapping[tuple[str, str], float]] | Sequence[str],
    scale: Scale = "ordinal",
) -> list[Correlation]:
    """Correlates each metric, given by (item, system), with the mean rating of summaries and of systems.

    Summaries without a finite value are left out. Ranks and errors are negated, so that positive
    means agreement. For a DataFrame, `metrics` may be the names of its columns.
    """
    if not isinstance(metrics, Mapping):
        metrics = metrics_in(cast("DataFrame", ratings), metrics)
    ratings = as_ratings(ratings)
    if not ratings:
        return []
    scores = ScoreArrays.of(ratings, scale)
    start = firsts(scores.summary)
    human = means(scores.summary, scores.score) * measurement_of(scale).direction
    keys = [scores.name(row) for row in start]
    results = []
    for metric, values in metrics.items():
        machine = np.array([values.get(key, math.nan) for key in keys], dtype=float)
        known = np.isfinite(machine)
        x, y = machine[known], human[known]
        system = np.unique(scores.system[start][known], return_inverse=True)[1]
        results.append(_correlation(metric, "summary", x, y))
        results.append(_correlation(metric, "system", means(system, x), means(system, y)))
    return results


def _correlation(metric: str, level: Literal["summary", "system"], x: Floats, y: Floats) -> Correlation:
    if reason := uncorrelatable(x, y, "summaries" if level == "summary" else "systems"):
        return Correlation(metric, level, len(x), None, None, None, reason)
    y = y.round(9)  # Rounding error must not break a tie between two means.
    tests = scipy.stats.pearsonr, scipy.stats.spearmanr, scipy.stats.kendalltau
    r, rho, tau = (float(test(x, y).statistic) for test in tests)
    return Correlation(metric, level, len(x), r, rho, tau, None)
