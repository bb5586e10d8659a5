"""What the kinds share in which a rater sets a few summaries against each other.

A summary's score is above zero if it was preferred, and below zero if it was not. Any two summaries of one
screen make a choice, which the higher score wins.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, cast

from annotate.designs.kinds.base import QuestionKind
from annotate.designs.kinds.readout import Metrics, Readout
from ctrlsum import stats
from ctrlsum.stats.choices import sentences, tables
from ctrlsum.stats.choices.results import ChoiceAnalysis
from ctrlsum.stats.standings import SignificanceTest, Standings
from ctrlsum.stats.tables import Table

if TYPE_CHECKING:
    from annotate.designs.design import Criterion


@dataclass(frozen=True, slots=True)
class RatingOnScreen(stats.Rating):
    """`screen` is the same for the summaries that one rater saw together."""

    screen: int = 0
    words: int = 0


def on_screens(ratings: Iterable[stats.Rating]) -> list[list[RatingOnScreen]]:
    """The ratings of each screen, in the order shown."""
    screens = defaultdict(list)
    for rating in cast(Iterable[RatingOnScreen], ratings):
        screens[rating.screen].append(rating)
    return [sorted(screen, key=lambda rating: rating.position or 0) for screen in screens.values()]


def choices_in(ratings: Iterable[stats.Rating]) -> list[stats.Choice]:
    found = []
    for screen in on_screens(ratings):
        for a, b in combinations(screen, 2):
            winner = None
            if a.score != b.score:
                winner = a.system if a.score > b.score else b.system
            found.append(stats.Choice(a.item, a.rater, a.system, b.system, winner, a.words, b.words))
    return found


class ChoiceReadout(Readout):
    template = "results/record.html"

    def usable(self, ratings: Sequence[stats.Rating]) -> list[stats.Rating]:
        return [rating for screen in on_screens(ratings) if len(screen) > 1 for rating in screen]

    def sentence(self, standings: Standings, subject: str, baseline: str) -> str:
        return sentences.sentence(standings, subject, baseline)

    def next_steps(self, analysis: stats.Analysis) -> list[str]:
        return sentences.next_steps(cast(ChoiceAnalysis, analysis))

    def tables(
        self, ratings: Sequence[stats.Rating], analysis: stats.Analysis, metrics: Metrics
    ) -> dict[str, Table]:
        found = tables.tables(cast(ChoiceAnalysis, analysis))
        if metrics:
            found["metrics"] = tables.metrics_table(choices_in(ratings), metrics)
        return found

    def method(self, analyses: Mapping[str, stats.Analysis], test: SignificanceTest) -> str:
        return sentences.method(cast(Mapping[str, ChoiceAnalysis], analyses), test)


class ComparingKind(QuestionKind):
    readout = ChoiceReadout()

    def can_compare(self, distinct_texts: int, systems: int) -> bool:
        return distinct_texts >= self.min_systems

    def alike(self, first: float, again: float) -> bool:
        return first == again or first * again > 0

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return ruined < 0

    def analyze(self, ratings: Sequence[stats.Rating]) -> stats.Analysis:
        choices = choices_in(ratings)
        return stats.analyze_choices(choices, choices_per_screen=len(choices) / len(on_screens(ratings)))


def tally_table(
    ratings: Sequence[stats.Rating], order: Iterable[str], headings: Mapping[int, str], caption: str
) -> Table:
    """How often each system got each score, and its mean score."""
    given: dict[str, Counter[float]] = defaultdict(Counter)
    for rating in ratings:
        given[rating.system][rating.score] += 1
    rows = []
    for name in order:
        mean = sum(given[name].elements()) / given[name].total()
        rows.append((name, *(str(given[name][score]) for score in headings), f"{mean:z.2f}"))
    return Table(caption, ("System", *headings.values(), "Score"), tuple(rows))
