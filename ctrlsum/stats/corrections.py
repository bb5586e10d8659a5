"""Corrections of p-values for the number of comparisons."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from math import comb

import numpy as np


def holm(ps: list[float]) -> list[float]:
    """Holm's correction of these p-values.

    statsmodels' `multipletests` gives the same, as the tests check, but it runs Python's garbage collector
    on every call. That took 58 ms, which a results page would pay for each criterion, panel and group.
    """
    return _step_down(ps, range(len(ps), 0, -1))


def shaffer(ps: list[float], systems: int) -> list[float]:
    """Shaffer's correction, for p-values of all or some of the pairs among this many systems.

    It is Holm's with smaller factors. Once A and B differ, C cannot equal both, so fewer pairs can still be
    equal than are left to test. statsmodels does not have it.
    """
    possible = _equal_pair_counts(systems)
    factors = []
    for rejected in range(len(ps)):
        at_most = possible[bisect_right(possible, comb(systems, 2) - rejected) - 1]
        factors.append(min(at_most, len(ps) - rejected))
    return _step_down(ps, factors)


def _step_down(ps: list[float], factors: Sequence[int]) -> list[float]:
    order = np.argsort(ps, kind="stable")
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.sort(ps) * np.array(factors))
    return np.minimum(adjusted, 1).tolist()


@cache
def _equal_pair_counts(systems: int) -> list[int]:
    """Every number of pairs that can be equal at once: those within groups of equal systems."""
    # Bit n of `reachable[k]` is set if k systems can have n equal pairs.
    reachable = [1]
    for size in range(1, systems + 1):
        bits = 0
        for group in range(1, size + 1):
            bits |= reachable[size - group] << comb(group, 2)
        reachable.append(bits)
    return [count for count in range(comb(systems, 2) + 1) if reachable[systems] >> count & 1]
