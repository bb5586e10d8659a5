"""The alternative annotator test (Calderon, Reichart and Dror, 2025): may a judge replace the people?"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy

from ctrlsum.stats.judges.answers import by_subject, means_by_subject
from ctrlsum.stats.ratings import Rating
from ctrlsum.stats.results import LEVEL

MIN_ITEMS = 30
PASS_MARK = 0.5
# The allowance for a cheaper rater that the test's authors suggest, by who the people are.
EPSILONS = {"experts": 0.2, "skilled raters": 0.15, "a crowd": 0.1}
USUAL_EPSILON = EPSILONS["skilled raters"]


@dataclass(frozen=True)
class PersonTest:
    """One person left out. The shares are of the items on which each was at least as close to the rest."""

    items: int
    judge_share: float
    person_share: float
    p_adjusted: float

    @property
    def replaceable(self) -> bool:
        return self.p_adjusted <= LEVEL


@dataclass(frozen=True)
class AltTest:
    """With nobody to test, the figures are None and `reason` says why."""

    epsilon: float
    people: dict[str, PersonTest]
    # Those with too few items.
    left_out: tuple[str, ...]
    reason: str = ""

    @property
    def winning_rate(self) -> float | None:
        return fmean(each.replaceable for each in self.people.values()) if self.people else None

    @property
    def advantage(self) -> float | None:
        return fmean(each.judge_share for each in self.people.values()) if self.people else None

    @property
    def passes(self) -> bool | None:
        return None if self.winning_rate is None else self.winning_rate >= PASS_MARK

    def to_json(self) -> dict[str, object]:
        people = {name: vars(each) | {"replaceable": each.replaceable} for name, each in self.people.items()}
        figures = {"winning_rate": self.winning_rate, "advantage": self.advantage, "passes": self.passes}
        return figures | {"people": people, "left_out": list(self.left_out), "reason": self.reason or None}


def alt_test(
    people: Sequence[Rating], judge: Sequence[Rating], epsilon: float, *, categories: bool = False
) -> AltTest:
    """Closeness is by squared error or, with `categories`, by the share of the others who agree."""
    if not 0 <= epsilon < 1:
        raise ValueError(f"Epsilon is an allowance from 0 to below 1, such as 0.15, and not {epsilon}.")
    judged = means_by_subject(judge)
    # For each person and item: whether the judge was at least as close, and whether the person was.
    wins: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for subject, scores in by_subject(people).items():
        if len(scores) < 2 or subject not in judged:
            continue
        for person, own in scores.items():
            others = [score for name, score in scores.items() if name != person]
            ours, theirs = _distance(judged[subject], others, categories), _distance(own, others, categories)
            tie = math.isclose(ours, theirs)
            wins[person].append((tie or ours < theirs, tie or theirs < ours))
    tables = {name: np.array(rows, float) for name, rows in sorted(wins.items()) if len(rows) >= MIN_ITEMS}
    left_out = tuple(sorted({rating.rater for rating in people} - set(tables)))
    if not tables:
        reason = f"nobody has {MIN_ITEMS} answers about things that the judge and another person also rated"
        return AltTest(epsilon, {}, left_out, reason)
    ps = [_p_below(table[:, 1] - table[:, 0], epsilon) for table in tables.values()]
    adjusted = scipy.stats.false_discovery_control(ps, method="by")
    tests = {
        name: PersonTest(len(table), float(table[:, 0].mean()), float(table[:, 1].mean()), float(p))
        for (name, table), p in zip(tables.items(), np.atleast_1d(adjusted), strict=True)
    }
    return AltTest(epsilon, tests, left_out)


def _distance(score: float, others: Sequence[float], categories: bool) -> float:
    if categories:
        return sum(score != other for other in others)
    return sum((score - other) ** 2 for other in others)


def _p_below(differences: np.ndarray, epsilon: float) -> float:
    if np.ptp(differences) == 0:
        return 0.0 if differences[0] < epsilon else 1.0
    return float(scipy.stats.ttest_1samp(differences, epsilon, alternative="less").pvalue)
