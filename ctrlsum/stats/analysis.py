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
from ctrlsum.stats.ratings import Codes, Floats, Rating, Scale, Sheet, rows_by
from ctrlsum.stats.results import LEVEL, Analysis, Pair, SystemResult

MAX_SYSTEMS = 100
VERSION = 1  # of the method: raise it when the same ratings would give other figures


def analyze(ratings: Sequence[Rating], scale: Scale = "ordinal") -> Analysis:
    """Means, tests and agreement. Raises ValueError for no ratings, or scores that do not fit the scale."""
    sheet = Sheet.of(ratings, scale)
    if len(sheet.systems) > MAX_SYSTEMS:
        raise ValueError(
            f"The ratings name {len(sheet.systems):,} systems, and at most {MAX_SYSTEMS} can be compared. "
            "Check which column holds the system."
        )
    rows = dict(zip(sheet.systems, rows_by(sheet.system), strict=True))
    counts: dict[str, Counter[float]] = {name: Counter() for name in rows}
    for rating in ratings:
        counts[rating.system][rating.score + 0.0] += 1
    systems = {name: _system(sheet, rows[name], counts[name], scale) for name in rows}
    order = sorted(systems, key=lambda name: systems[name].mean * (1 if scale == "rank" else -1))
    pairs = _corrected([_pair(sheet, a, b, rows[a], rows[b], scale) for a, b in combinations(order, 2)])

    scores = sheet.summary, sheet.score
    figures, reasons = {}, {}
    for name, measure, data in (
        ("alpha_ordinal", agreement.alpha_ordinal, scores),
        ("fleiss_kappa", agreement.fleiss_kappa, agreement.picks(sheet) if scale == "choice" else scores),
    ):
        try:
            figures[name] = measure(*data)
        except Undefined as reason:
            reasons[name] = str(reason)

    analysis = Analysis(
        scale=scale,
        n_ratings=len(ratings),
        n_items=len(sheet.items),
        n_raters=len(sheet.raters),
        systems={name: systems[name] for name in order},
        pairs=pairs,
        alpha_ordinal=figures.get("alpha_ordinal"),
        fleiss_kappa=figures.get("fleiss_kappa"),
        reasons=reasons,
        raters=agreement.against_the_rest(sheet),
        position=position_bias(sheet),
        conclusion="",
        method="",
        signature=f"scale:{scale}|test:raters+items,banerjee|correction:holm|level:{LEVEL}|v:{VERSION}",
    )
    return replace(analysis, conclusion=wording.conclusion(analysis), method=wording.method({"": analysis}))


def _medians(sheet: Sheet, rows: Codes) -> Floats:
    return sheet.medians[sheet.summary[rows[0]] : sheet.summary[rows[-1]] + 1]


def _system(sheet: Sheet, rows: Codes, counts: Counter[float], scale: Scale) -> SystemResult:
    score, rater, item = sheet.score[rows], sheet.rater[rows], sheet.item[rows]
    mean, medians = float(score.mean()), _medians(sheet, rows)
    low = high = majority = reason = None
    if scale in ("binary", "choice"):
        share = rated_share(score, rater, item)
        low, high, reason, majority = share.low, share.high, share.reason, float((medians > 0.5).mean())
    else:
        try:
            margin = float(error(score, rater, item).margin())
            low, high = np.clip([mean - margin, mean + margin], sheet.score.min(), sheet.score.max()).tolist()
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


def _pair(sheet: Sheet, a: str, b: str, rows_a: Codes, rows_b: Codes, scale: Scale) -> Pair:
    medians = _medians(sheet, rows_a), _medians(sheet, rows_b)
    shared = np.intersect1d(sheet.item[rows_a], sheet.item[rows_b])
    note = None
    if 2 * len(shared) < min(map(len, medians)):
        note = "few or no items in common, so the difference may be due to the items"
    elif len(shared) < max(map(len, medians)):
        rows_a, rows_b = (rows[np.isin(sheet.item[rows], shared)] for rows in (rows_a, rows_b))
        note = f"on the {wording.count(len(shared), 'item')} in common"
    rows, side = np.concatenate([rows_a, rows_b]), np.repeat([0, 1], [len(rows_a), len(rows_b)])
    found = compare(sheet.score[rows], sheet.rater[rows], sheet.item[rows], side, bounded=scale != "ordinal")
    return Pair(a, b, **vars(found), p_adjusted=None, p_welch=welch(*medians), significant=False, note=note)


def _corrected(pairs: list[Pair]) -> tuple[Pair, ...]:
    tested = {index: pair.p for index, pair in enumerate(pairs) if pair.p is not None}
    for index, p in zip(tested, holm(list(tested.values())), strict=True):
        pairs[index] = replace(pairs[index], p_adjusted=p, significant=p < LEVEL)
    return tuple(pairs)
