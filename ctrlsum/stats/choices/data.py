"""Choices, and their checked form as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ctrlsum.stats.analysis import MAX_SYSTEMS
from ctrlsum.stats.ratings import Codes, Floats


@dataclass(frozen=True, slots=True)
class Choice:
    """One rater's choice between two systems' summaries of one item. `a` was shown first.

    `winner` is `a`, `b`, or None for a tie. The lengths may be in any unit.
    """

    item: str
    rater: str
    a: str
    b: str
    winner: str | None
    length_a: float | None = None
    length_b: float | None = None

    @property
    def outcome(self) -> float:
        """What `a` won. A tie is half a win for each."""
        if self.winner is None:
            return 0.5
        return 1.0 if self.winner == self.a else 0.0

    @property
    def longer(self) -> int:
        """1 if `a` is the longer summary, -1 if `b` is, and otherwise 0."""
        if self.length_a is None or self.length_b is None:
            return 0
        return int(self.length_a > self.length_b) - int(self.length_a < self.length_b)


@dataclass(frozen=True)
class ChoiceArrays:
    """One row for each choice. The code columns index the lists of names."""

    systems: list[str]
    items: list[str]
    raters: list[str]
    a: Codes
    b: Codes
    item: Codes
    rater: Codes
    outcome: Floats
    longer: Floats

    @classmethod
    def of(cls, choices: Sequence[Choice]) -> "ChoiceArrays":
        _check(choices)
        # Sorting makes every later sum, to its last bit, independent of the order of the input.
        choices = sorted(choices, key=lambda c: (c.item, c.rater, c.a, c.b, c.outcome, c.longer))
        systems = sorted({name for choice in choices for name in (choice.a, choice.b)})
        if len(systems) > MAX_SYSTEMS:
            raise ValueError(
                f"The choices name {len(systems):,} systems, and at most {MAX_SYSTEMS} can be compared. "
                "Check which columns hold the systems."
            )
        items = sorted({choice.item for choice in choices})
        raters = sorted({choice.rater for choice in choices})
        return cls(
            systems,
            items,
            raters,
            a=_places([choice.a for choice in choices], systems),
            b=_places([choice.b for choice in choices], systems),
            item=_places([choice.item for choice in choices], items),
            rater=_places([choice.rater for choice in choices], raters),
            outcome=np.array([choice.outcome for choice in choices]),
            longer=np.array([choice.longer for choice in choices], dtype=float),
        )

    @cached_property
    def wins(self) -> Codes:
        """How often the row's system beat the column's."""
        return self._table(self.outcome == 1) + self._table(self.outcome == 0).T

    @cached_property
    def ties(self) -> Codes:
        ties = self._table(self.outcome == 0.5)
        return ties + ties.T

    def _table(self, rows: np.ndarray) -> Codes:
        table = np.zeros((len(self.systems), len(self.systems)), dtype=np.intp)
        np.add.at(table, (self.a[rows], self.b[rows]), 1)
        return table

    @cached_property
    def linked_set(self) -> Codes:
        """Systems have the same number if a chain of choices links them."""
        return scipy.sparse.csgraph.connected_components(self.wins + self.ties, connection="weak")[1]

    @cached_property
    def tier(self) -> Codes:
        """Systems have the same number if a chain of wins and ties leads from each to the other.

        Between two tiers every choice went the same way, so the likeliest gap between them is infinite.
        """
        return scipy.sparse.csgraph.connected_components(self.wins + self.ties, connection="strong")[1]

    def involving(self, system: int) -> np.ndarray:
        return (self.a == system) | (self.b == system)


def _places(values: Sequence[str], names: Sequence[str]) -> Codes:
    place = {name: code for code, name in enumerate(names)}
    return np.array([place[value] for value in values], dtype=np.intp)


def _check(choices: Sequence[Choice]) -> None:
    if not choices:
        raise ValueError("There are no choices to analyze.")
    for choice in choices:
        who = f"Rater {choice.rater!r}, on item {choice.item!r},"
        if choice.a == choice.b:
            raise ValueError(f"{who} compared {choice.a!r} with itself.")
        if choice.winner not in (choice.a, choice.b, None):
            raise ValueError(
                f"{who} chose {choice.winner!r}. "
                f"The winner must be {choice.a!r}, {choice.b!r}, or None for a tie."
            )
