"""The ranking that one test supports: which systems it tells apart, and the groups of those it cannot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from string import ascii_lowercase
from typing import Any, SupportsIndex

from ctrlsum.stats.results import LEVEL, UNSHARED_ITEMS, Analysis, Pair, SystemResult

# A system's figure or a pair's difference, and the two ends of its interval.
Estimate = tuple[float, float | None, float | None]
# An interval shows that a difference is small if it stays within this many standard deviations of a rating.
SMALL_DIFFERENCE = 0.5


@dataclass(frozen=True)
class SignificanceTest:
    """A way to tell systems apart, and the figures that go with it."""

    name: str
    label: str
    # How captions and sentences describe its p-values.
    described: str
    p: Callable[[Pair], float | None]
    system: Callable[[SystemResult], Estimate]
    pair: Callable[[Pair], Estimate] | None
    corrected: bool = True
    # Whether its figure is the mean, and not the scale's second figure, such as median-then-mean.
    on_means: bool = True

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Functions such as these cannot be pickled, and a test is recognised by its identity."""
        if TESTS.get(self.name) is self:
            return self.name.upper()
        return super().__reduce_ex__(protocol)

    @property
    def level(self) -> str:
        return f"{'corrected ' if self.corrected else ''}p < {LEVEL}, {self.described}"


RATERS = SignificanceTest(
    "raters",
    "Would other raters, on other items, see a difference?",
    "allowing for both raters and items",
    lambda pair: pair.p_adjusted,
    lambda system: (system.mean, system.low, system.high),
    lambda pair: (pair.difference, pair.low, pair.high),
)
PANEL = SignificanceTest(
    "panel",
    "Would these raters, on other items, see a difference?",
    "for these raters only",
    lambda pair: pair.p_panel,
    lambda system: (system.mean, system.low_panel, system.high_panel),
    lambda pair: (pair.difference_panel or 0.0, pair.low_panel, pair.high_panel),
)
WELCH = SignificanceTest(
    "welch",
    "Welch's test on item medians, as in the CTRLsum paper",
    "by Welch's t-test, which ignores raters and corrects for nothing",
    lambda pair: pair.p_welch,
    lambda system: (system.mean_of_medians if system.majority is None else system.majority, None, None),
    None,
    corrected=False,
    on_means=False,
)
TESTS = {test.name: test for test in (RATERS, PANEL, WELCH)}


def other_test(test: SignificanceTest) -> SignificanceTest:
    """The test of the question that this one leaves open."""
    return PANEL if test is RATERS else RATERS


@dataclass(frozen=True)
class Place:
    """Two systems share one of their `letters` if, and only if, the test cannot tell them apart."""

    system: str
    figure: float
    low: float | None
    high: float | None
    letters: tuple[str, ...]
    # The places that the differences found leave open to it.
    best_rank: int
    worst_rank: int


@dataclass(frozen=True)
class Standings:
    analysis: Analysis
    test: SignificanceTest = RATERS

    @cached_property
    def _by_figure(self) -> list[str]:
        direction, systems = self.analysis.measurement.direction, self.analysis.systems
        return sorted(systems, key=lambda name: -direction * self.test.system(systems[name])[0])

    @cached_property
    def reversed_pairs(self) -> list[tuple[str, str]]:
        """Winners with a worse figure than their losers, as when they had harder items or stricter raters."""
        place = self._by_figure.index
        return sorted((winner, loser) for winner, loser in self.found if place(winner) > place(loser))

    @cached_property
    def order(self) -> list[str]:
        """The systems from best to worst: by their figures or, if a test contradicts those, by lead."""
        if not self.reversed_pairs or self.test.pair is None:
            return self._by_figure
        lead = dict.fromkeys(self._by_figure, 0.0)
        for pair in self.analysis.pairs:
            difference = self.analysis.measurement.direction * self.test.pair(pair)[0]
            lead[pair.a] += difference
            lead[pair.b] -= difference
        return sorted(lead, key=lambda name: -lead[name])

    @cached_property
    def caution(self) -> str:
        """What must be said wherever the systems' figures stand side by side."""
        notes = [pair.note for pair in self.analysis.pairs if pair.note]
        sentences = [self.analysis.caveat] if self.analysis.caveat else []
        if UNSHARED_ITEMS in notes:
            sentences.append(
                "Some systems have few or no items in common, so their difference may be due to the items."
            )
        elif notes:
            sentences.append("The systems were not all rated on the same items.")
            if self.test.pair:
                sentences.append("Each pair is compared on the items that it shares.")
        if self.reversed_pairs:
            winner, loser = self.reversed_pairs[0]
            sentences.append(
                f"On the same items and by the same raters, {winner} is ahead of {loser} in spite of their "
                "overall figures, so the order follows the tests."
            )
        if self.tested and len(self.tested) < len(self.analysis.pairs):
            sentences.append("Some pairs could not be tested, and are shown as not told apart.")
        return " ".join(sentences)

    @cached_property
    def _pairs(self) -> dict[frozenset[str], Pair]:
        return {frozenset((pair.a, pair.b)): pair for pair in self.analysis.pairs}

    def pair(self, first: str, second: str) -> Pair:
        return self._pairs[frozenset((first, second))]

    @cached_property
    def tested(self) -> list[Pair]:
        return [pair for pair in self.analysis.pairs if self.test.p(pair) is not None]

    @cached_property
    def found(self) -> set[tuple[str, str]]:
        """The winner and the loser of each pair that the test tells apart."""
        return {self.leader(pair) for pair in self.tested if (self.test.p(pair) or 0.0) < LEVEL}

    def leader(self, pair: Pair) -> tuple[str, str]:
        """The better system first. On the items in common that may be b, whose overall mean is worse."""
        if self.test.pair is None:
            ahead = self._by_figure.index(pair.a) < self._by_figure.index(pair.b)
        else:
            ahead = self.test.pair(pair)[0] * self.analysis.measurement.direction >= 0
        return (pair.a, pair.b) if ahead else (pair.b, pair.a)

    def differ(self, first: str, second: str) -> bool:
        return (first, second) in self.found or (second, first) in self.found

    def was_tested(self, first: str, second: str) -> bool:
        pair = self._pairs.get(frozenset((first, second)))
        return pair is not None and self.test.p(pair) is not None

    def behind(self, system: str) -> list[str]:
        """The systems that are shown to be worse than this one."""
        return [other for other in self.order if (system, other) in self.found]

    def ahead_of(self, system: str) -> list[str]:
        return [other for other in self.order if (other, system) in self.found]

    def at_most(self, pair: Pair) -> float | None:
        """The largest difference that a pair's interval allows, if that is small and none was found."""
        if self.test.pair is None or self.differ(pair.a, pair.b):
            return None
        _, low, high = self.test.pair(pair)
        if low is None or high is None:
            return None
        largest = max(abs(low), abs(high))
        return largest if largest <= SMALL_DIFFERENCE * self.analysis.sd else None

    @cached_property
    def groups(self) -> list[list[str]]:
        """Sets of systems of which no two differ. Every two systems that do not differ share a set."""
        groups: list[list[str]] = []
        covered: set[tuple[str, str]] = set()
        for place, first in enumerate(self.order):
            # The system is paired with itself last, so that one that differs from all gets its own group.
            for second in [*self.order[place + 1 :], first]:
                if self.differ(first, second) or (first, second) in covered:
                    continue
                members = {first, second}
                for other in self.order:
                    if not any(self.differ(other, member) for member in members):
                        members.add(other)
                group = [name for name in self.order if name in members]
                covered |= {*combinations(group, 2), *zip(group, group, strict=True)}
                groups.append(group)
        return sorted(groups, key=lambda group: [self.order.index(name) for name in group])

    @cached_property
    def places(self) -> list[Place]:
        return [
            Place(
                name,
                *self.test.system(self.analysis.systems[name]),
                letters=tuple(letter(index) for index, group in enumerate(self.groups) if name in group),
                best_rank=1 + len(self.ahead_of(name)),
                worst_rank=len(self.order) - len(self.behind(name)),
            )
            for name in self.order
        ]


def letter(index: int) -> str:
    """The name of a group: a to z, then a2 to z2, and so on."""
    lap, place = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[place] + (str(lap + 1) if lap else "")


def standings(analysis: Analysis, test: str = "raters") -> Standings:
    """The ranking under the test "raters", "panel" or "welch"."""
    if test not in TESTS:
        raise ValueError(f"Unknown test {test!r}. Choose from {', '.join(TESTS)}.")
    return Standings(analysis, TESTS[test])
