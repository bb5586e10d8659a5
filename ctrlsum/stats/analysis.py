"""The whole analysis of one criterion's ratings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ctrlsum.stats import agreement, wording
from ctrlsum.stats.inference import Undefined, compare, error, holm, welch
from ctrlsum.stats.position import position_bias
from ctrlsum.stats.proportions import rated_share
from ctrlsum.stats.ratings import Codes, Floats, Rating, ScoreArrays, rows_by
from ctrlsum.stats.results import LEVEL, Analysis, Pair, SystemResult
from ctrlsum.stats.scales import Measurement, Scale, measurement_of

MAX_SYSTEMS = 100
# The version of the method. Raise it when the same ratings would give other figures.
VERSION = 1


def analyze(ratings: Sequence[Rating], scale: Scale = "ordinal") -> Analysis:
    """Means, tests and agreement. Raises ValueError for no ratings, or scores that do not fit the scale."""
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
    pairs = _corrected(
        [_pair(scores, a, b, rows[a], rows[b], measurement) for a, b in combinations(order, 2)]
    )

    by_summary = scores.summary, scores.score
    categories = agreement.picks(scores) if measurement.single_pick else by_summary
    figures, reasons = {}, {}
    for name, measure, data in (
        ("alpha_ordinal", agreement.alpha_ordinal, by_summary),
        ("fleiss_kappa", agreement.fleiss_kappa, categories),
    ):
        try:
            figures[name] = measure(*data)
        except Undefined as reason:
            reasons[name] = str(reason)

    analysis = Analysis(
        scale=scale,
        n_ratings=len(ratings),
        n_items=len(scores.items),
        n_raters=len(scores.raters),
        systems={name: systems[name] for name in order},
        pairs=pairs,
        alpha_ordinal=figures.get("alpha_ordinal"),
        fleiss_kappa=figures.get("fleiss_kappa"),
        reasons=reasons,
        raters=agreement.against_the_rest(scores),
        position=position_bias(scores),
        conclusion="",
        method="",
        signature=f"scale:{scale}|test:raters+items,banerjee|correction:holm|level:{LEVEL}|v:{VERSION}",
    )
    return replace(analysis, conclusion=wording.conclusion(analysis), method=wording.method({"": analysis}))


def _medians(scores: ScoreArrays, rows: Codes) -> Floats:
    return scores.medians[scores.summary[rows[0]] : scores.summary[rows[-1]] + 1]


def _system(
    scores: ScoreArrays, rows: Codes, counts: Counter[float], measurement: Measurement
) -> SystemResult:
    score, rater, item = scores.score[rows], scores.rater[rows], scores.item[rows]
    mean, medians = float(score.mean()), _medians(scores, rows)
    low = high = majority = reason = None
    if measurement.is_share:
        share = rated_share(score, rater, item)
        low, high, reason, majority = share.low, share.high, share.reason, float((medians > 0.5).mean())
    else:
        try:
            margin = float(error(score, rater, item).margin())
            low, high = np.clip(
                [mean - margin, mean + margin], scores.score.min(), scores.score.max()
            ).tolist()
        except Undefined as why:
            reason = str(why)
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
    )


def _pair(
    scores: ScoreArrays, a: str, b: str, rows_a: Codes, rows_b: Codes, measurement: Measurement
) -> Pair:
    medians = _medians(scores, rows_a), _medians(scores, rows_b)
    shared = np.intersect1d(scores.item[rows_a], scores.item[rows_b])
    note = None
    if 2 * len(shared) < min(map(len, medians)):
        note = "few or no items in common, so the difference may be due to the items"
    elif len(shared) < max(map(len, medians)):
        rows_a, rows_b = (rows[np.isin(scores.item[rows], shared)] for rows in (rows_a, rows_b))
        note = f"on the {wording.count(len(shared), 'item')} in common"
    rows, side = np.concatenate([rows_a, rows_b]), np.repeat([0, 1], [len(rows_a), len(rows_b)])
    found = compare(
        scores.score[rows], scores.rater[rows], scores.item[rows], side, bounded=measurement.bounded
    )
    return Pair(a, b, **vars(found), p_adjusted=None, p_welch=welch(*medians), significant=False, note=note)


def _corrected(pairs: list[Pair]) -> tuple[Pair, ...]:
    tested = {index: pair.p for index, pair in enumerate(pairs) if pair.p is not None}
    for index, p in zip(tested, holm(list(tested.values())), strict=True):
        pairs[index] = replace(pairs[index], p_adjusted=p, significant=p < LEVEL)
    return tuple(pairs)
