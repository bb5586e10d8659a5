"""The Bradley-Terry model, and the error of its estimates when raters and items are both samples.

The fit treats the choices as independent, and the errors do not: they come from how each rater's and each
item's choices pull on an estimate. Libraries' clustered errors assume dozens of clusters, and studies often
have three raters.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ctrlsum.stats.choices.data import ChoiceArrays
from ctrlsum.stats.inference import Error
from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.ratings import Codes, Floats, codes

# With the weight of this many equal clusters, none of them bends the fit enough to matter.
MANY_CLUSTERS = 100
NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Variance:
    """The variance of an estimate, as the differences between raters or between items measure it."""

    value: float
    df: float


@dataclass(frozen=True)
class Estimate:
    """A figure in log-odds. An error that cannot be measured is None, and `reason` says why."""

    value: float
    for_panel: Error | None = None
    for_any_raters: Error | None = None
    reason: str | None = None
    # The parts of its variance that are due to raters' tastes, to items, and to neither.
    parts: tuple[float, float, float] | None = None


class Model:
    """The log-odds that `a` wins are its strength minus that of `b`, plus an effect of any `advantage`.

    The parameters are the strengths, which add up to zero in each linked set, and then that effect.
    """

    def __init__(self, choices: ChoiceArrays, advantage: Floats | None = None) -> None:
        self.choices = choices
        ones = np.ones(len(choices.a))
        # Each choice has a few terms: the parameters that it involves, and the sign of each.
        columns, signs = [choices.a, choices.b], [ones, -ones]
        self.size = len(choices.systems)
        added_ties = _ties_between_tiers(choices)
        if advantage is not None:
            columns.append(np.full(len(ones), self.size))
            signs.append(advantage)
            self.size += 1
            # One tie in all keeps the effect finite if it explains every choice.
            added_ties = added_ties + 1 / len(ones)
        self.columns, self.signs = np.stack(columns, axis=1), np.stack(signs, axis=1)
        self.weight = 1 + added_ties
        self.outcome = (choices.outcome + added_ties / 2) / self.weight
        # This projects onto the changes of the parameters that would alter no prediction.
        unknowable = scipy.linalg.null_space(self._information(ones), rcond=1e-10)
        self.unknowable = unknowable @ unknowable.T
        self.parameters = self._fit()
        chance = scipy.special.expit(self._log_odds(self.parameters))
        self.residual = self.weight * (self.outcome - chance)
        self.curvature = self.weight * chance * (1 - chance)
        self.inverse = np.linalg.inv(self._information(self.curvature) + self.unknowable) - self.unknowable

    def estimate(self, contrast: Floats) -> Estimate:
        """The sum of the parameters with these weights. Raises `Undefined` if the choices do not fix it."""
        if np.abs(self.unknowable @ contrast).max() > 1e-6:
            raise Undefined("the choices do not determine it")
        value = float(contrast @ self.parameters)
        if abs(value) < NEGLIGIBLE:
            value = 0.0
        # How far each choice's residual moves the estimate.
        influence = self._log_odds(self.inverse @ contrast)
        try:
            by_item = self._items.variance(influence)
        except Undefined as reason:
            return Estimate(value, reason=str(reason))
        floor = max(by_item.value, self._if_independent(influence))
        for_panel = Error(0.0, by_item.df, floor, by_item.df, floor)
        try:
            by_rater = self._raters.variance(influence)
        except Undefined as reason:
            return Estimate(value, for_panel, reason=str(reason))
        # Both measures hold the noise of single raters on single items, which must count only once.
        noise = float(np.square(np.bincount(self._rater_and_item, influence * self.residual)).sum())
        scarce, other = sorted((by_rater, by_item), key=lambda variance: round(variance.df, 6))
        # With few raters `noise` holds a good part of the items' effect too, which the factor puts back.
        rest = max(0.0, other.value - noise) * (scarce.df + 1) / scarce.df
        error = Error(scarce.value, scarce.df, rest, other.df, max(floor, other.value))
        parts = max(0.0, by_rater.value - noise), max(0.0, floor - noise), noise
        return Estimate(value, for_panel, error, parts=parts)

    def _if_independent(self, influence: Floats) -> float:
        """The least variance that is believed, since a few choices can agree by luck. Ties lower it."""
        information = self.curvature * np.square(influence)
        decisive = float(information[self.choices.outcome != 0.5].sum())
        return max(decisive, float(information.max()))

    @cached_property
    def _raters(self) -> "_Clusters":
        return _Clusters(self, self.choices.rater, "rater")

    @cached_property
    def _items(self) -> "_Clusters":
        return _Clusters(self, self.choices.item, "item")

    @cached_property
    def _rater_and_item(self) -> Codes:
        return codes(self.choices.rater, self.choices.item)

    def _log_odds(self, parameters: Floats) -> Floats:
        return (self.signs * parameters[self.columns]).sum(axis=1)

    def _information(self, curvature: Floats) -> Floats:
        cells = self.columns[:, :, None] * self.size + self.columns[:, None, :]
        values = curvature[:, None, None] * self.signs[:, :, None] * self.signs[:, None, :]
        sums = np.bincount(cells.ravel(), values.ravel(), self.size**2).astype(float)
        return sums.reshape(self.size, self.size)

    def _fit(self) -> Floats:
        """The likeliest parameters. A penalty holds at zero what the choices leave open."""

        def loss(parameters: Floats) -> float:
            log_odds = self._log_odds(parameters)
            misfit = self.weight @ (np.logaddexp(0, log_odds) - self.outcome * log_odds)
            return float(misfit + parameters @ self.unknowable @ parameters / 2)

        def gradient(parameters: Floats) -> Floats:
            excess = self.weight * (scipy.special.expit(self._log_odds(parameters)) - self.outcome)
            total = np.bincount(self.columns.ravel(), (self.signs * excess[:, None]).ravel(), self.size)
            return total + self.unknowable @ parameters

        def hessian(parameters: Floats) -> Floats:
            chance = scipy.special.expit(self._log_odds(parameters))
            return self._information(self.weight * chance * (1 - chance)) + self.unknowable

        start = np.zeros(self.size)
        found = scipy.optimize.minimize(loss, start, jac=gradient, hess=hessian, method="trust-exact").x
        # The search stops just short of the optimum, and Newton's steps close the gap.
        for _ in range(2):
            found = found - np.linalg.solve(hessian(found), gradient(found))
        return found


def _ties_between_tiers(choices: ChoiceArrays) -> Floats:
    """The part of a tie to add to each choice, so that an unbeaten or winless tier gets about one in all."""
    first, second = choices.tier[choices.a], choices.tier[choices.b]
    across = first != second
    per_tier = np.bincount(np.concatenate([first[across], second[across]]), minlength=len(choices.systems))
    added = np.zeros(len(across))
    added[across] = 1 / np.minimum(per_tier[first[across]], per_tier[second[across]])
    return added


class _Clusters:
    """The choices grouped by rater or by item."""

    def __init__(self, model: Model, cluster: Codes, noun: str) -> None:
        self.model, self.cluster, self.noun = model, cluster, noun
        # A cell is one cluster's taste for one parameter. Each term of a choice falls in one cell.
        keys = cluster[:, None] * model.size + model.columns
        cells, cell = np.unique(keys.ravel(), return_inverse=True)
        self.cell = cell.reshape(keys.shape)
        self.cell_cluster, self.cell_parameter = np.divmod(cells, model.size)

    def variance(self, influence: Floats) -> Variance:
        """Raises `Undefined` if the estimate rests on one cluster."""
        model = self.model
        measured = float(np.square(np.bincount(self.cluster, influence * model.residual)).sum())
        # Suppose that each cluster has its own taste for each parameter, all of variance 1. Then `own` is
        # what each cluster adds to the true variance, and `seen` is what it is expected to add to `measured`.
        terms = (influence * model.curvature)[:, None] * model.signs
        loading = np.bincount(self.cell.ravel(), terms.ravel()).astype(float)
        own = np.bincount(self.cell_cluster, np.square(loading)).astype(float)
        if _effective_number(own) > MANY_CLUSTERS:
            seen = own * (1 - own / own.sum())
        else:
            seen = self._left_by_the_fit(loading, own)
        if seen.sum() < NEGLIGIBLE * own.sum():
            alone = self.cluster.max() == 0
            raise Undefined(f"only one {self.noun}" if alone else f"a comparison rests on one {self.noun}")
        return Variance(measured * float(own.sum() / seen.sum()), max(1.0, _effective_number(seen) - 1))

    def _left_by_the_fit(self, loading: Floats, own: Floats) -> Floats:
        """The fit bends toward each cluster, and so hides part of its taste: all of it, if it is alone."""
        model = self.model
        loadings = np.zeros((len(own), model.size))
        loadings[self.cell_cluster, self.cell_parameter] = loading
        bent = loadings @ model.inverse
        along_own = (loading[self.cell] * model.signs).sum(axis=1)
        along_bent = (bent[self.cluster[:, None], model.columns] * model.signs).sum(axis=1)
        hidden = np.bincount(self.cluster, model.curvature * along_own * along_bent)
        from_all = ((loadings @ self._covariance_of_fit) * loadings).sum(axis=1)
        return np.maximum(own - 2 * hidden + from_all, 0)

    @cached_property
    def _covariance_of_fit(self) -> Floats:
        """The covariance that those tastes would give to the parameters."""
        model = self.model
        values = model.curvature[:, None, None] * model.signs[:, :, None] * model.signs[:, None, :]
        rows = np.broadcast_to(self.cell[:, :, None], values.shape).ravel()
        columns = np.broadcast_to(model.columns[:, None, :], values.shape).ravel()
        shape = (len(self.cell_cluster), model.size)
        pulls = scipy.sparse.csr_array((values.ravel(), (rows, columns)), shape)
        return model.inverse @ (pulls.T @ pulls).toarray() @ model.inverse


def _effective_number(weights: Floats) -> float:
    """How many clusters of equal weight these are worth."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def tested(value: float, error: Error | None) -> tuple[float | None, float | None, float | None]:
    """The two ends of an estimate's 95% interval, and its p."""
    if error is None:
        return None, None, None
    margin = float(error.margin())
    return value - margin, value + margin, error.p(value)
