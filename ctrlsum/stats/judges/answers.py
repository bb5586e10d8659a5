"""People's and judges' answers, in one form for scores and for side-by-side choices."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from ctrlsum.stats.ratings import Rating

# What an answer is about: an item, a system and, side by side, the system that it met.
Subject = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Preference(Rating):
    """Side by side, `score` is 1 if `system` won, -1 if `against` did, and 0 for a tie."""

    against: str = ""


def preference(item: str, rater: str, first: str, second: str, lead: float) -> Preference:
    """The systems go in a fixed order, so that both orders of showing are about the same subject."""
    sign = float((lead > 0) - (lead < 0))
    if first <= second:
        return Preference(item, rater, first, sign, 1, second)
    return Preference(item, rater, second, -sign, 2, first)


def subject_of(rating: Rating) -> Subject:
    return rating.item, rating.system, getattr(rating, "against", "")


def by_subject(ratings: Iterable[Rating]) -> dict[Subject, dict[str, float]]:
    """Each rater's one answer about each subject.

    Repeated scores are averaged. So are choices, so one that flips with the order of showing is a tie.
    """
    given: dict[Subject, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[subject_of(rating)][rating.rater].append(rating.score)
    return {
        subject: {rater: _one_answer(subject, scores) for rater, scores in raters.items()}
        for subject, raters in given.items()
    }


def _one_answer(subject: Subject, scores: list[float]) -> float:
    mean = fmean(scores)
    _, _, against = subject
    return float((mean > 0) - (mean < 0)) if against else mean


def means_by_subject(ratings: Iterable[Rating]) -> dict[Subject, float]:
    return {subject: fmean(raters.values()) for subject, raters in by_subject(ratings).items()}
