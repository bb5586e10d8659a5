"""Made-up studies whose truth is known, for checking the tests and the planner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ctrlsum.stats.planner import ITEM_SD, NOISE_SD, TASTE_SD
from ctrlsum.stats.ratings import Codes, Rating
from ctrlsum.stats.scales import Scale

Design = Literal["crossed", "nested", "ragged", "between", "split"]


@dataclass(frozen=True)
class Simulation:
    """A study of systems "0", "1", ... whose true quality, near 3 on a 1-5 scale, is in `means`.

    crossed: every rater sees every item. nested: teams of `ratings_per_item` raters each have their own
    items. ragged: each item goes to whoever comes first, and the k-th rater works at 1/k of the speed of
    the first. In those three a screen shows every system. between: each rater sees one system, on every
    item. split: each rater sees every item, with one system at random.
    """

    design: Design = "crossed"
    raters: int = 3
    items: int = 100
    ratings_per_item: int = 3
    means: Sequence[float] = (3.0, 3.0)
    taste_sd: float = TASTE_SD
    item_sd: float = ITEM_SD
    noise_sd: float = NOISE_SD
    leniency_sd: float = 0.5
    difficulty_sd: float = 0.5
    scale: Scale | None = "ordinal"  # None leaves the scores unrounded
    # The standard deviation of taste for the first few systems, where it is not `taste_sd`.
    divisive: Sequence[float] = ()
    # The raters' tastes for each system add up to zero, so that `means` is also the truth for this panel.
    fair_panel: bool = False

    def ratings(self, seed: int) -> list[Rating]:
        random, systems = np.random.default_rng(seed), len(self.means)
        item, rater = self._screens(random)
        leniency = random.normal(0, self.leniency_sd, (self.raters, 1))
        taste_sds = [*self.divisive, *[self.taste_sd] * (systems - len(self.divisive))]
        taste = random.normal(0, taste_sds, (self.raters, systems))
        if self.fair_panel:
            taste -= taste.mean(axis=0)
        score = (
            np.array(self.means)
            + leniency[rater]
            + taste[rater]
            + random.normal(0, self.difficulty_sd, (self.items, 1))[item]
            + random.normal(0, self.item_sd, (self.items, systems))[item]
            + random.normal(0, self.noise_sd, (len(item), systems))
        )
        rank = np.argsort(np.argsort(-score)) + 1
        scores = {None: score, "ordinal": score.round().clip(1, 5), "binary": score > 3, "rank": rank}
        score = (scores | {"choice": rank == 1})[self.scale].astype(float)
        position = np.argsort(random.random(score.shape))
        only = {"between": rater % systems, "split": position[:, 0]}.get(self.design)
        return [
            Rating(str(i), str(r), str(s), float(score[k, s]), int(position[k, s]) if only is None else None)
            for k, (i, r) in enumerate(zip(item.tolist(), rater.tolist(), strict=True))
            for s in (range(systems) if only is None else [only[k]])
        ]

    def _screens(self, random: np.random.Generator) -> tuple[Codes, Codes]:
        items, each = np.arange(self.items), self.ratings_per_item
        if self.design == "nested":
            raters = (items[:, None] * each + np.arange(each)) % self.raters
        elif self.design == "ragged":
            waits = random.exponential(np.arange(self.raters) + 1.0, (self.items, self.raters))
            raters = np.argsort(waits)[:, :each]
        else:
            raters = np.tile(np.arange(self.raters), (self.items, 1))
        return items.repeat(raters.shape[1]), raters.ravel()
