"""Dividing a study's free slots evenly among its raters, so that nobody is left with a screen twice."""

import heapq
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Place:
    """A free slot."""

    slot: int
    unit: int
    # Only a rater with a higher id may have it.
    after_rater: int = 0


@dataclass
class Sharer:
    """A rater. `allot` adds what it gives them to `load` and `units`."""

    id: int
    # How many screens they have answered or hold.
    load: int = 0
    # The units that they have had, or may not have.
    units: set[int] = field(default_factory=set)
    # The highest load allowed, if there is one.
    cap: int | None = None
    # Whether they had a share already, and so may have begun the practice.
    had_share: bool = False

    def may_have(self, place: Place) -> bool:
        has_room = self.cap is None or self.load < self.cap
        return has_room and place.unit not in self.units and self.id > place.after_rater


def allot(items: Iterable[Sequence[Place]], sharers: Collection[Sharer], seed: int) -> dict[int, list[int]]:
    """The slots for each rater, by id. `items` has the free places of each item.

    An item goes to those who have least to do, and they get all of its screens. Chance settles a tie, so that
    raters meet in changing company and each can be compared with the others.
    """
    generator = random.Random(seed)
    allotted: dict[int, list[int]] = {sharer.id: [] for sharer in sharers}

    def turn(sharer: Sharer) -> tuple[int, bool, float, int]:
        # Someone who has been promised work comes first, until they have some.
        is_owed = sharer.had_share and not allotted[sharer.id]
        return sharer.load, not is_owed, generator.random(), sharer.id

    by_id = {sharer.id: sharer for sharer in sharers}
    waiting = sorted(turn(sharer) for sharer in sharers)
    for places in items:
        called: list[Sharer] = []
        # The places that fewest raters may have are given out first.
        for place in sorted(places, key=lambda each: -each.after_rater):
            chosen = next((sharer for sharer in called if sharer.may_have(place)), None)
            while waiting and not chosen:
                called.append(by_id[heapq.heappop(waiting)[-1]])
                chosen = called[-1] if called[-1].may_have(place) else None
            if chosen:
                allotted[chosen.id].append(place.slot)
                chosen.units.add(place.unit)
                chosen.load += 1
        for sharer in called:
            heapq.heappush(waiting, turn(sharer))
    return allotted
