"""The whole analysis of one criterion's ratings."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ctrlsum.stats import agreement
from ctrlsum.stats.advice import advise
from ctrlsum.stats.alpha import alphas
from ctrlsum.stats.conclusions import conclusion
from ctrlsum.stats.frames import ratings_in, require_column
from ctrlsum.stats.inference import Undefined, error
from ctrlsum.stats.methods import method
from ctrlsum.stats.pairs import compare_systems
from ctrlsum.stats.panel import panel_margin
from ctrlsum.stats.position import position_bias
from ctrlsum.stats.proportions import panel_share, rated_share
from ctrlsum.stats.ratings import Codes, Rating, ScoreArrays, rows_by
from ctrlsum.stats.results import LEVEL, Analysis, SystemResult
from ctrlsum.stats.scales import Measurement, Scale, measurement_of

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_SYSTEMS = 100
# The version of the method. Raise it when the same ratings would give other figures.
VERSION = 2
METHOD = "test:raters+items,banerjee,moderated|correction:shaffer|panel:items,holm"


def analyze(
    ratings: "Sequence[Rating] | DataFrame",
    scale: Scale | None = None,
    *,
    item: str = "item",
    rater: str = "rater",
    system: str = "system",
    score: str = "score",
    position: str | None = None,
) -> Analysis:
    """Means, tests and agreement. The keywords name the columns of a pandas DataFrame.

    The scale is "ordinal" unless one is given, or the column of scores has the word "rank" in its name.
    Raises ValueError for no ratings, or scores that do not fit the scale.
    """
    if hasattr(ratings, "columns"):
        columns = {"item": item, "rater": rater, "system": system, "score": score}
        if position:
            columns["position"] = position
        ratings = ratings_in(ratings, columns)  # type: ignore[arg-type]
        if scale is None and {"rank", "ranking"} & set(re.findall("[a-z]+", score.lower())):
            scale = "rank"
    return _analyze(ratings, scale or "ordinal")


def analyze_each(
    frame: "DataFrame", criterion: str = "criterion", scale: Scale | None = None, **columns: str
) -> dict[str, Analysis]:
    """An analysis for each value of a DataFrame's column of criteria, in the order of their first rows."""
    require_column(frame, "criterion", criterion)
    if (missing := frame[criterion].isna()).any():
        raise ValueError(f"Row {frame.index[missing][0]} has no {criterion!r}.")
    groups = frame.groupby(criterion, sort=False, observed=True)
    return {str(name): analyze(rows, scale, **columns) for name, rows in groups}


def _analyze(ratings: Sequence[Rating], scale: Scale) -> Analysis:
    scores = ScoreArrays.of(ratings, scale)
    measurement = measurement_of(scale)
    if len(scores.systems) > MAX_SYSTEMS:
        raise ValueError(
            f"The ratings name {len(scores.systems):,} systems, and at most {MAX_SYSTEMS} can be compared. "
            "Check which column holds the system."
        )
    rows = dict(zip(scores.systems, rows_by(scores.system), strict=True))
    counts: dict[str, Counter[float]] = {name: Counter() for name in rows}
    for rating in ratings:
        # Adding zero turns an integer into a float, and -0.0 into 0.0.
        counts[rating.system][rating.score + 0.0] += 1
    systems = {name: _system(scores, rows[name], counts[name], measurement) for name in rows}
    order = sorted(systems, key=lambda name: -measurement.direction * systems[name].mean)
    pairs = compare_systems(scores, order, measurement)

    by_level, kappa, reasons = {}, None, {}
    try:
        by_level = alphas(scores.summary, scores.score, scores.item)
    except Undefined as reason:
        reasons["alpha_ordinal"] = str(reason)
    try:
        categories = agreement.picks(scores) if measurement.single_pick else (scores.summary, scores.score)
        kappa = agreement.fleiss_kappa(*categories)
    except Undefined as reason:
        reasons["fleiss_kappa"] = str(reason)

    analysis = Analysis(
        scale=scale,
        n_ratings=len(ratings),
        n_items=len(scores.items),
        n_raters=len(scores.raters),
        systems={name: systems[name] for name in order},
        pairs=pairs,
        alpha_ordinal=by_level["ordinal"].value if by_level else None,
        fleiss_kappa=kappa,
        reasons=reasons,
        raters=agreement.against_the_rest(scores),
        position=position_bias(scores),
        conclusion="",
        method="",
        signature=f"scale:{scale}|{METHOD}|level:{LEVEL}|v:{VERSION}",
        alphas=by_level,
        advice=advise(scores, pairs, order[0]),
        sd=float(scores.score.std()),
    )
    return replace(analysis, conclusion=conclusion(analysis), method=method({"": analysis}))


def _system(
    scores: ScoreArrays, rows: Codes, counts: Counter[float], measurement: Measurement
) -> SystemResult:
    score, rater, item = scores.score[rows], scores.rater[rows], scores.item[rows]
    mean, medians = float(score.mean()), scores.medians_of(rows)
    low = high = low_panel = high_panel = majority = reason = None
    if measurement.is_share:
        share, for_panel = rated_share(score, rater, item), panel_share(score, item)
        low, high, reason, majority = share.low, share.high, share.reason, float((medians > 0.5).mean())
        low_panel, high_panel = for_panel.low, for_panel.high
    else:
        try:
            low, high = _within_scale(mean, float(error(score, rater, item).margin()), scores)
        except Undefined as why:
            reason = str(why)
        with suppress(Undefined):
            low_panel, high_panel = _within_scale(mean, panel_margin(score, item), scores)
    return SystemResult(
        n=counts.total(),
        n_items=len(medians),
        n_raters=len(np.unique(rater)),
        mean=mean,
        low=low,
        high=high,
        mean_of_medians=float(medians.mean()),
        majority=majority,
        distribution=dict(sorted(counts.items())),
        reason=reason,
        low_panel=low_panel,
        high_panel=high_panel,
    )


def _within_scale(mean: float, margin: float, scores: ScoreArrays) -> tuple[float, float]:
    """An interval, cut at the lowest and the highest score that anyone gave."""
    return max(mean - margin, float(scores.score.min())), min(mean + margin, float(scores.score.max()))
