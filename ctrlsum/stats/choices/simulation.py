"""Made-up studies of choices whose truth is known, for checking the tests and the planner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

from ctrlsum.stats.choices.data import Choice
from ctrlsum.stats.ratings import Floats


@dataclass(frozen=True)
class ChoiceSimulation:
    """A study of systems "0", "1", ... A rater prefers the summary that seems better on that screen.

    How good it seems is the sum of normal effects: the system's, the rater's taste for it, the item's and
    noise. Their total variance is the same whatever their parts, and is set so that `strengths` are close to
    the log-odds over all raters and items. `true_strengths` gives those exactly.
    """

    strengths: Sequence[float] = (0.0, 0.0)
    raters: int = 6
    items: int = 100
    ratings_per_item: int = 3
    screens_per_item: int = 1
    # Two for side-by-side choices, and more for best-worst scaling.
    shown: int = 2
    # The shares of the variance that are due to raters' tastes and to items.
    taste: float = 0.05
    item: float = 0.2
    # The share of ties between equal systems.
    ties: float = 0.2
    # How often each subset of systems is dealt. By default they take turns.
    schedule: Mapping[tuple[int, ...], float] | None = None
    # Whether the k-th rater works at 1/k of the first's speed.
    ragged: bool = False
    first_bias: float = 0.0
    # The raters' tastes for each system add up to zero, so that equal systems are equal for this panel too.
    fair_panel: bool = False

    def choices(self, seed: int) -> list[Choice]:
        random, systems = np.random.default_rng(seed), len(self.strengths)
        taste = random.normal(0, np.sqrt(self.taste), (self.raters, systems))
        if self.fair_panel:
            taste -= taste.mean(axis=0)
        slowness = np.arange(self.raters) + 1.0 if self.ragged else np.ones(self.raters)
        subsets = iter(self._subsets(random))
        found = []
        for item in range(self.items):
            quality = self._means + random.normal(0, np.sqrt(self.item), systems)
            raters = np.argsort(random.exponential(slowness))[: self.ratings_per_item]
            for _ in range(self.screens_per_item):
                subset = next(subsets)
                shown = np.array(subset)[random.random((len(raters), self.shown)).argsort()]
                noise = random.normal(0, np.sqrt(1 - self.taste - self.item), shown.shape)
                seems = quality[shown] + taste[raters[:, None], shown] + noise
                seems[:, 0] += self.first_bias * _SPREAD_PER_LOG_ODDS
                for rater, names, values in zip(raters, shown.tolist(), seems.tolist(), strict=True):
                    found += self._answer(str(item), str(rater), [str(name) for name in names], values)
        return found

    def true_strengths(self) -> dict[str, float]:
        """What endless raters and items would give under this schedule, for side-by-side choices."""
        shares = self.schedule or dict.fromkeys(combinations(range(len(self.strengths)), 2), 1.0)
        a, b = np.array(list(shares)).T
        weights, gap = np.array(list(shares.values())), self._means[a] - self._means[b]
        won = sum(scipy.special.ndtr((gap + side * self._tie_margin) / np.sqrt(2)) for side in (-1, 1)) / 2

        def loss(strengths: Floats) -> float:
            log_odds = strengths[a] - strengths[b]
            return float(weights @ (np.logaddexp(0, log_odds) - won * log_odds) + strengths.sum() ** 2)

        found = scipy.optimize.minimize(loss, np.zeros(len(self.strengths))).x
        return {str(system): float(strength) for system, strength in enumerate(found)}

    @cached_property
    def _means(self) -> Floats:
        return np.array(self.strengths) * _SPREAD_PER_LOG_ODDS

    @cached_property
    def _tie_margin(self) -> float:
        return float(np.sqrt(2) * scipy.special.ndtri(0.5 + self.ties / 2))

    def _subsets(self, random: np.random.Generator) -> list[tuple[int, ...]]:
        count = self.items * self.screens_per_item
        if self.schedule is None:
            subsets = list(combinations(range(len(self.strengths)), self.shown))
            return [subsets[turn % len(subsets)] for turn in range(count)]
        subsets, weights = list(self.schedule), np.array(list(self.schedule.values()))
        return [subsets[index] for index in random.choice(len(subsets), count, p=weights / weights.sum())]

    def _answer(self, item: str, rater: str, names: list[str], seems: list[float]) -> list[Choice]:
        if self.shown == 2 and abs(seems[0] - seems[1]) < self._tie_margin:
            return [Choice(item, rater, names[0], names[1], None)]
        ends = {seems.index(max(seems)), seems.index(min(seems))}
        found = []
        for first, second in combinations(range(self.shown), 2):
            winner = names[first] if seems[first] > seems[second] else names[second]
            found.append(
                Choice(item, rater, names[first], names[second], winner if ends & {first, second} else None)
            )
        return found


# A gap between two normal effects of variance 1 wins about as often as this much less in log-odds does.
_SPREAD_PER_LOG_ODDS = 0.87
