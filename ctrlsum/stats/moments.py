"""Variance components by the method of moments, for any pattern of who rated what."""

from functools import cached_property

import numpy as np

from ctrlsum.stats.ratings import Codes, Floats, codes, varies

# A set of these bits names both a way to cluster the rows and a random effect that each cluster shares:
# RATER is leniency, RATER | SIDE is taste for one side, and so on. `|` intersects two clusterings.
RATER, ITEM, SIDE = 1, 2, 4


class Undefined(Exception):
    """The data cannot give this figure. The message is the reason, in plain words."""


class NoVariation(Undefined):
    """The scores agree so well that there is no error to estimate."""


class Schedule:
    """Who rated what. The error depends on nothing else but the scores, so many pairs can share one."""

    def __init__(
        self, rater: Codes, item: Codes, side: Codes | None = None, weight: Floats | None = None
    ) -> None:
        self.side = side = np.zeros_like(rater) if side is None else side
        sizes = np.bincount(side, weight)
        self.has_sides = len(sizes) == 2
        sign = np.where(side == 0, 1.0, -1.0)
        self.weight = sign * (1 if weight is None else weight) / sizes[side]
        self.cluster = {RATER: codes(rater), ITEM: codes(item), RATER | ITEM: codes(rater, item)}
        if self.has_sides:
            self.cluster |= {key | SIDE: codes(cluster, side) for key, cluster in self.cluster.items()}
        # Each cluster's share of each side's weight.
        self.share = {key: self._by_side(key, np.abs(self.weight)) for key in self.cluster}
        for factor, name in ((RATER, "rater"), (ITEM, "item")):
            if np.count_nonzero(self.share[factor], axis=0).min() < 2:
                raise Undefined(f"one side has only one {name}" if self.has_sides else f"only one {name}")
        self.df = {factor: _df(self.share[factor]) for factor in (RATER, ITEM)}
        # What one unit of each effect's variance adds to the variance of the estimate.
        self.load = {effect: self._squares(effect, self.weight) for effect in self.cluster}
        # A heavy cluster pulls the mean to itself and so understates its residual (Bell and McCaffrey).
        self._corrected = {
            key: self.weight / np.sqrt(1 - self.share[key][cluster, side])
            for key, cluster in self.cluster.items()
        }

    def _by_side(self, key: int, values: Floats) -> Floats:
        sides = range(self.side.max() + 1)
        columns = [np.bincount(self.cluster[key], np.where(self.side == side, values, 0)) for side in sides]
        return np.stack(columns, axis=1)

    def _squares(self, key: int, values: Floats) -> float:
        return float(np.square(np.bincount(self.cluster[key], values)).sum())

    @cached_property
    def expected(self) -> dict[tuple[int, int], float]:
        """What one unit of an effect's variance adds to a clustering's sum of squares."""
        expected = {}
        for key, weight in self._corrected.items():
            totals = self._by_side(key, weight)
            row_totals = weight[:, None] * totals[self.cluster[key]]
            for effect, share in self.share.items():
                expected[key, effect] = float(
                    self._squares(key | effect, weight)
                    - 2 * np.vdot(row_totals, share[self.cluster[effect]])
                    + np.vdot(totals.T @ totals, share.T @ share)
                )
        return expected

    @cached_property
    def _solver(self) -> Floats:
        matrix = np.array([[self.expected[key, effect] for effect in self.cluster] for key in self.cluster])
        scale = np.linalg.norm(matrix, axis=0)
        # A pseudo-inverse, since a design can merge two effects: item and residual, with one rating an item.
        return np.linalg.pinv(matrix / scale, rcond=1e-9) / scale[:, None]

    def moments(self, score: Floats) -> tuple[dict[int, float], dict[int, float]]:
        """Each effect's variance, and each clustering's sum of squares."""
        residual = score - np.bincount(self.side, np.abs(self.weight) * score)[self.side]
        if not varies(residual):
            raise NoVariation("no variation")
        sums = {key: self._squares(key, weight * residual) for key, weight in self._corrected.items()}
        variances = self._solver @ np.array(list(sums.values()))
        return dict(zip(self.cluster, variances.tolist(), strict=True)), sums


def _df(share: Floats) -> float:
    """Degrees of freedom of a sum of squares over clusters: one less than their number, if loads are even.

    It is tr(C)^2 / tr(C^2), for the covariance C = diag(d) + U V' of the clusters' weighted residuals.
    """
    weight = share / np.sqrt(1 - share)
    d = np.square(weight).sum(axis=1)
    u = np.hstack([weight, weight * share])
    v = np.hstack([weight * (np.square(share).sum(axis=0) - share), -weight])
    diagonal, small = (u * v).sum(axis=1), v.T @ u
    return max(1.0, float((d + diagonal).sum() ** 2 / (d @ d + 2 * d @ diagonal + np.trace(small @ small))))
