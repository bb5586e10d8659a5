"""A judge set against the people of its study."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from annotate.designs import Criterion
from annotate.designs.kinds.comparing import on_screens
from annotate.models import Candidate, Judge
from annotate.queries.judge_answers import criteria_of, ratings_by_group
from annotate.queries.judges import is_stale
from annotate.queries.results import slices
from ctrlsum.stats import Rating, Scale
from ctrlsum.stats.judges import wording
from ctrlsum.stats.judges.alt_test import AltTest, alt_test
from ctrlsum.stats.judges.answers import preference
from ctrlsum.stats.judges.correction import Correction, correct
from ctrlsum.stats.judges.likeness import Likeness, likeness
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import number
from ctrlsum.text import words


@dataclass(frozen=True)
class GroupEstimates:
    group: str
    correction: Correction
    sentence: str
    savings: str
    systems: Table
    pairs: Table


@dataclass(frozen=True)
class Comparison:
    """With one panel, on one criterion. Each group of items was sampled apart, and so is corrected apart."""

    judge: Judge
    criterion: Criterion
    panel: str
    test: AltTest
    likeness: Likeness
    corrections: dict[str, Correction]

    @property
    def scale(self) -> Scale:
        return scale_of(self.criterion)

    @property
    def title(self) -> str:
        return f"{self.criterion.name} ({self.panel} raters)" if self.panel else self.criterion.name

    @property
    def verdict(self) -> str:
        return wording.verdict(self.judge.name, self.test)

    @cached_property
    def tables(self) -> dict[str, Table]:
        found = {
            "agreement": wording.agreement_table(self.likeness),
            "bias": wording.bias_table(self.likeness, self.scale),
            "people": wording.people_table(self.test),
        }
        return {name: self._captioned(table, self.title) for name, table in found.items()}

    @cached_property
    def estimates(self) -> list[GroupEstimates]:
        found = []
        for group, each in self.corrections.items():
            title = f"{self.title}, {group} items" if group else self.title
            sentences = wording.ranking(each, self.scale), wording.savings(each)
            tables = (make(each, self.scale) for make in (wording.systems_table, wording.pairs_table))
            found.append(
                GroupEstimates(group, each, *sentences, *(self._captioned(t, title) for t in tables))
            )
        return found

    def _captioned(self, table: Table, title: str) -> Table:
        return table.about(title, f"{self.judge.provenance} {self.judge.study.provenance}".strip())

    def to_json(self) -> dict[str, Any]:
        groups = [
            {
                "group": each.group,
                "sentence": each.sentence,
                "ratings_saved": each.correction.ratings_saved,
                "looks_random": each.correction.looks_random,
                "systems": {name: asdict(found) for name, found in each.correction.systems.items()},
                "pairs": [
                    {"a": a, "b": b} | asdict(found) for (a, b), found in each.correction.pairs.items()
                ],
            }
            for each in self.estimates
        ]
        about = {"criterion": self.criterion.name, "panel": self.panel, "verdict": self.verdict}
        return about | self.test.to_json() | asdict(self.likeness) | {"groups": groups}


def scale_of(criterion: Criterion) -> Scale:
    """Side by side, the figures are shares of wins."""
    return "binary" if criterion.kind.shown_at_once else criterion.kind.scale


def comparisons(judge: Judge, criterion: Criterion, epsilon: float) -> list[Comparison]:
    """One for each panel that has rated this criterion."""
    study, judged = judge.study, ratings_by_group(judge, criterion)
    everything = [rating for ratings in judged.values() for rating in ratings]
    texts = Candidate.objects.filter(item__study=study).values_list("item__number", "system", "text")
    lengths = {(str(item), system): len(words(text)) for item, system, text in texts}
    (asked,) = (each for each in study.design.criteria if each.name == criterion.name)
    bounds = (1, len(asked.anchors)) if asked.anchors else None
    if scale_of(asked) == "binary":
        bounds = (0, 1)
    panels: dict[str, dict[str, list[Rating]]] = {}
    for part in slices(study, asked) if everything else ():
        panels.setdefault(part.panel, {})[part.group] = _as_answers(part.ratings, asked)
    found = []
    for panel, groups in panels.items():
        people = [rating for ratings in groups.values() for rating in ratings]
        test = alt_test(people, everything, epsilon, categories=bool(asked.kind.shown_at_once))
        corrections = {
            group: correct(ratings, judged.get(group, []), bounds) for group, ratings in groups.items()
        }
        found.append(
            Comparison(judge, criterion, panel, test, likeness(people, everything, lengths), corrections)
        )
    return found


def all_comparisons(judge: Judge, epsilon: float) -> list[Comparison]:
    if is_stale(judge):
        return []
    return [each for criterion in criteria_of(judge) for each in comparisons(judge, criterion, epsilon)]


def _as_answers(ratings: list[Rating], criterion: Criterion) -> list[Rating]:
    if not criterion.kind.shown_at_once:
        return ratings
    return [preference(a.item, a.rater, a.system, b.system, a.score) for a, b in on_screens(ratings)]


def alone(judge: Judge, criterion: Criterion) -> Table | None:
    """The judge's own means, for a study that nobody has rated yet."""
    rows = [
        (name, group, number(found.people.value, scale_of(criterion)), str(found.sample))
        for group, ratings in ratings_by_group(judge, criterion).items()
        for name, found in correct(ratings, []).systems.items()
    ]
    if not rows:
        return None
    caption = f"{judge.provenance} It has not been checked against people, so it may be wrong in any way."
    header = ("System", "Group", "Wins" if criterion.kind.shown_at_once else "Mean", "Items")
    if not any(group for _, group, *_ in rows):
        return Table(caption, (header[0], *header[2:]), tuple((row[0], *row[2:]) for row in rows))
    return Table(caption, header, tuple(rows))
