"""Every pair of systems, tested for these raters and for other raters too."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ctrlsum.stats.corrections import holm, shaffer
from ctrlsum.stats.inference import Comparison, Contrast, Error, tested, welch
from ctrlsum.stats.moments import NoVariation, Undefined
from ctrlsum.stats.panel import exact_p, panel_comparison
from ctrlsum.stats.ratings import Codes, Floats, ScoreArrays, rows_by
from ctrlsum.stats.results import LEVEL, UNSHARED_ITEMS, Pair
from ctrlsum.stats.scales import Measurement
from ctrlsum.stats.wording import count

# The most degrees of freedom that the other systems' taste may add to a pair's own.
MAX_BORROWED_DF = 6
# A pair must also pass its own test, which borrows nothing, at the level divided by this. That holds the
# error rate when one system divides the raters far more than the others do.
OWN_TEST_FACTOR = 2


@dataclass(frozen=True)
class _Tested:
    """A pair before any correction, with what it takes to test it again on a moderated error."""

    pair: Pair
    error: Error | None
    bound: float | None
    p_own: float | None
    p_panel: float | None


def borrowed_df(own_df: float, systems: int) -> float:
    """Two systems have nothing to borrow. Each further one measures taste as often as a pair does."""
    return min(MAX_BORROWED_DF, own_df * (systems - 2))


def compare_systems(scores: ScoreArrays, order: list[str], measurement: Measurement) -> tuple[Pair, ...]:
    rows = dict(zip(scores.systems, rows_by(scores.system), strict=True))
    tester = _PairTester(scores, measurement)
    found = [tester.test(a, b, rows[a], rows[b]) for a, b in combinations(order, 2)]
    pairs = [each.pair for each in found]

    panel = {index: each.p_panel for index, each in enumerate(found) if each.p_panel is not None}
    for index, p in zip(panel, holm(list(panel.values())), strict=True):
        pairs[index] = replace(pairs[index], p_panel=p)

    moderated = _moderated_ps(found)
    factor = min(OWN_TEST_FACTOR, len(moderated))
    for index, p in zip(moderated, shaffer(list(moderated.values()), len(order)), strict=True):
        pair = pairs[index]
        # What these raters would not show again is not claimed for other raters either.
        p = min(1.0, max(p, factor * (found[index].p_own or 0.0), pair.p_panel or 0.0))
        pairs[index] = replace(pair, p_adjusted=p, significant=p < LEVEL)
    return tuple(pairs)


def _moderated_ps(found: list[_Tested]) -> dict[int, float]:
    """The uncorrected p of each pair that has one, with its taste shrunk toward that of all pairs."""
    poolable = [each for each in found if each.error and each.error.taste_load]
    tastes = [each.pair.spread.taste for each in poolable if each.pair.spread]
    pooled_taste = max(0.0, float(np.mean(tastes))) if tastes else 0.0
    systems = len({name for each in poolable for name in (each.pair.a, each.pair.b)})
    ps = {}
    for index, each in enumerate(found):
        pair, error = each.pair, each.error
        if each.p_own is None:
            continue
        if error is None or error.spread is None or not error.taste_load or systems < 3:
            ps[index] = each.p_own
            continue
        without_taste = max(0.0, float(error.scarce) - error.spread.taste * error.taste_load)
        prior = without_taste + pooled_taste * error.taste_load
        borrowed = borrowed_df(error.scarce_df, systems)
        df = error.scarce_df + borrowed
        shrunk = (error.scarce_df * error.scarce + borrowed * prior) / df
        _, _, ps[index] = tested(pair.difference, replace(error, scarce=shrunk, scarce_df=df), each.bound)
    return ps


class _PairTester:
    def __init__(self, scores: ScoreArrays, measurement: Measurement) -> None:
        self.scores, self.measurement = scores, measurement
        self.contrast: Contrast | None = None

    def test(self, a: str, b: str, rows_a: Codes, rows_b: Codes) -> _Tested:
        scores = self.scores
        p_welch = welch(scores.medians_of(rows_a), scores.medians_of(rows_b))
        rows_a, rows_b, note = self._comparable(rows_a, rows_b)
        rows = np.concatenate([rows_a, rows_b])
        score = scores.score[rows]
        contrast = self._contrast(rows, np.repeat([0, 1], [len(rows_a), len(rows_b)]))
        difference = contrast.difference(score)
        bound = float(np.ptp(score)) if self.measurement.bounded else None
        error, exact = None, False
        try:
            error = contrast.error(score)
            own = Comparison(difference, contrast.weighted, *tested(difference, error, bound))
        except NoVariation as reason:
            by_raters = exact_p(difference, contrast.rater, contrast.side)
            by_items = exact_p(difference, contrast.item, contrast.side)
            own = Comparison(difference, contrast.weighted, p=max(by_raters, by_items), reason=str(reason))
            exact = True
        except Undefined as reason:
            own = Comparison(difference, contrast.weighted, reason=str(reason))
        # Where raters saw one system each, only the test over raters tells quality from leniency.
        within_raters = panel_comparison(score, contrast)
        panel = within_raters or own
        if bound is not None and panel.low is not None and panel.high is not None:
            panel = replace(panel, low=max(-bound, panel.low), high=min(bound, panel.high))
        pair = Pair(
            a,
            b,
            difference,
            own.low,
            own.high,
            p=None if exact else own.p,
            p_adjusted=None,
            p_welch=p_welch,
            significant=False,
            weighted=contrast.weighted,
            reason=own.reason,
            note=note,
            difference_panel=panel.difference,
            low_panel=panel.low,
            high_panel=panel.high,
            effect_size=_effect_size(difference, scores.score[rows_a], scores.score[rows_b]),
            exact=exact or (panel.p is not None and panel.low is None),
            spread=error.spread if error else None,
            between_raters=within_raters is None,
        )
        return _Tested(pair, error, bound, own.p, panel.p)

    def _comparable(self, rows_a: Codes, rows_b: Codes) -> tuple[Codes, Codes, str | None]:
        """The rows on which two systems are compared, and a note if their items differ."""
        item = self.scores.item
        items_a, items_b = np.unique(item[rows_a]), np.unique(item[rows_b])
        shared = np.intersect1d(items_a, items_b, assume_unique=True)
        if 2 * len(shared) < min(len(items_a), len(items_b)):
            return rows_a, rows_b, UNSHARED_ITEMS
        if len(shared) < max(len(items_a), len(items_b)):
            rows_a, rows_b = (rows[np.isin(item[rows], shared)] for rows in (rows_a, rows_b))
            return rows_a, rows_b, f"on the {count(len(shared), 'item')} in common"
        return rows_a, rows_b, None

    def _contrast(self, rows: Codes, side: Codes) -> Contrast:
        """In most studies every pair has the same raters and items, so the last contrast serves again."""
        rater, item, last = self.scores.rater[rows], self.scores.item[rows], self.contrast
        if last and all(map(np.array_equal, (last.rater, last.item, last.side), (rater, item, side))):
            return last
        self.contrast = Contrast(rater, item, side)
        return self.contrast


def _effect_size(difference: float, first: Floats, second: Floats) -> float | None:
    """Cohen's d: the difference in standard deviations of single ratings."""
    squares = float(np.square(first - first.mean()).sum() + np.square(second - second.mean()).sum())
    if squares <= 1e-20 * float(np.square(first).sum() + np.square(second).sum()):
        return None
    return difference / float(np.sqrt(squares / (len(first) + len(second) - 2)))
