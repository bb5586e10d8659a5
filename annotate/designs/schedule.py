"""Which systems meet on which screen, where a screen shows only some of them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

# The systems on one screen, by their places in the study's list, in ascending order.
Subset = tuple[int, ...]


class Schedule:
    """Deals subsets so that the systems are linked as soon as possible, and all pairs meet equally often."""

    def __init__(self, systems: int, seed: int) -> None:
        self.seed = seed
        self.dealt = 0
        # How often each two systems have met. The diagonal has how often each was shown.
        self.meetings = np.zeros((systems, systems), dtype=int)
        # Systems have the same number here once a chain of meetings links them.
        self.linked = np.arange(systems)

    def record(self, subset: Subset) -> None:
        members = list(subset)
        self.meetings[np.ix_(members, members)] += 1
        self.linked[np.isin(self.linked, self.linked[members])] = self.linked[members[0]]
        self.dealt += 1

    def deal(self, texts: Sequence[str], size: int, screens: int) -> list[Subset]:
        """Up to `screens` different subsets for an item, given each system's text.

        Identical texts never meet, so a subset is smaller than `size` if too few texts differ.
        """
        size = min(size, len(set(texts)))
        possible = [
            subset
            for subset in combinations(range(len(texts)), size)
            if len({texts[system] for system in subset}) == size
        ]
        shown_here = np.zeros(len(texts), dtype=int)
        chosen = []
        for _ in range(min(screens, len(possible))):
            subset = possible.pop(self._most_needed(np.array(possible), shown_here))
            shown_here[list(subset)] += 1
            self.record(subset)
            chosen.append(subset)
        return chosen

    def _most_needed(self, possible: np.ndarray, shown_here: np.ndarray) -> int:
        """The index of the best row of `possible`."""
        meetings = self.meetings[possible[:, :, None], possible[:, None, :]]
        times_shown = np.trace(meetings, axis1=1, axis2=2)
        times_met = meetings.sum(axis=(1, 2)) - times_shown
        new_links = np.count_nonzero(np.diff(np.sort(self.linked[possible])), axis=1)
        luck = np.random.default_rng([self.seed, self.dealt]).random(len(possible))
        priorities = [-new_links, times_met, times_shown, shown_here[possible].sum(axis=1), luck]
        # lexsort takes its most important key last.
        return int(np.lexsort(priorities[::-1])[0])


def subset_to_text(subset: Subset) -> str:
    return ",".join(map(str, subset))


def subset_from_text(text: str) -> Subset:
    return tuple(int(place) for place in text.split(","))
