"""A judge set against the people of its study."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, QuerySet

from annotate.designs import Criterion
from annotate.designs.kinds.comparing import on_screens
from annotate.models import Candidate, Judge, Judgement, Screen
from annotate.queries.inputs import draw_of
from annotate.queries.judges import Key, is_stale
from annotate.queries.results import slices
from annotate.queries.sampling import failures_left_out
from ctrlsum.stats import Rating, Scale
from ctrlsum.stats.judges import wording
from ctrlsum.stats.judges.alt_test import AltTest, alt_test
from ctrlsum.stats.judges.answers import preference
from ctrlsum.stats.judges.correction import Correction, correct
from ctrlsum.stats.judges.likeness import Likeness, likeness
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import count, in_sentence, listed, number
from ctrlsum.text import words

FAILED = {
    "refused": "refused",
    "empty": "gave an empty reply",
    "cut": "was cut off",
    "too_long": "could not read a screen that was too long",
    "unreadable": "gave a reply that was none of the answers",
}
EXPORTED = {
    "article_id": "item__article__key",
    **{name: f"item__{name}" for name in ("control", "value", "group")},
    **{name: name for name in ("criterion", "system", "against", "position")},
    "score": "value",
    **{name: name for name in ("reason", "failure", "asked_again")},
}
EXPORT_COLUMNS = ("item", *EXPORTED, "judge", "labelled_by", "provenance", "signature")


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


def judgements(judge: Judge) -> QuerySet[Judgement]:
    return Judgement.objects.filter(item__judge=judge)


def scored(judge: Judge) -> QuerySet[Judgement]:
    return judgements(judge).exclude(value=None)


def criteria_of(judge: Judge) -> list[Criterion]:
    """An imported judge may have answered only some."""
    if judge.chat:
        return judge.design.criteria
    answered = set(judgements(judge).values_list("criterion", flat=True).distinct())
    return [each for each in judge.design.criteria if each.name in answered]


def item_numbers(judge: Judge) -> dict[Key, int]:
    rows = judge.study.items.values_list("article", "control", "value", "number")
    return {(article, control, value): number for article, control, value, number in rows}


def ratings_by_group(judge: Judge, criterion: Criterion) -> dict[str, list[Rating]]:
    """The judge's answers, with the study's items under their numbers. Dropped items are left out."""
    numbers = item_numbers(judge)
    gone = judge.study.items.filter(screens__role=Screen.Role.REAL, screens__unit__withdrawn=True)
    dropped = set(gone.values_list("article", "control", "value"))
    answered = scored(judge).filter(criterion=criterion.name).order_by("pk")
    found: dict[str, list[Rating]] = {}
    for article, control, value, group, turn, system, against, score, position in answered.values_list(
        "item__article",
        "item__control",
        "item__value",
        "item__group",
        "item__turn",
        "system",
        "against",
        "value",
        "position",
    ):
        if (request := (article, control, value)) in dropped:
            continue
        item = str(numbers.get(request, f"further {turn}"))
        assert score is not None
        rating = Rating(item, judge.name, system, score, position)
        found.setdefault(group, []).append(
            preference(item, judge.name, system, against, score) if against else rating
        )
    return found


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


def cautions(judge: Judge) -> list[str]:
    """What a reader must know before trusting the judge's figures."""
    given, study, found = judgements(judge), judge.study, []
    total = given.count()
    failures = Counter(dict(given.exclude(failure="").values_list("failure").annotate(Count("pk"))))
    if failures:
        ways = listed([f"{FAILED[name]} for {number:,}" for name, number in failures.most_common()])
        found.append(f"Of {count(total, 'question')}, the judge {ways}. Those have no score.")
    if short := given.filter(short_read=True).count():
        found.append(
            f"For {count(short, 'question')}, the server may have cut the screen short. Widen its context."
        )
    served = sorted(set(given.exclude(served_model="").values_list("served_model", flat=True).distinct()))
    if len(served) > 1:
        found.append(f"The endpoint answered with more than one model: {listed(served[:5])}.")
    if left := judge.items.filter(done=False).count():
        found.append(f"The judge has yet to rate {count(left, 'item')}.")
    had = set(judge.items.values_list("article", "control", "value"))
    live = study.items.exclude(screens__unit__withdrawn=True).values_list("article", "control", "value")
    if missing := len(set(live) - had):
        found.append(f"The judge was not given {count(missing, 'item')} of the study.")
    how = draw_of(study)
    found += failures_left_out(how)
    if judge.chat and how:
        own = [name for name, mark in how.signatures.items() if f"|model:{judge.settings.model}|" in mark]
        if own:
            found.append(f"The same model wrote {listed(own)}, and judges tend to favour their own text.")
    if judge.chat and study.is_imported:
        found.append("Its questions were typed for it, and may differ from those that the people were asked.")
    if not judge.chat and had - set(item_numbers(judge)):
        found.append(
            "The corrected figures hold only if the study's items are a random sample of the file's."
        )
    return found


def method(judge: Judge, compared: Sequence[Comparison]) -> str:
    """A paragraph for a paper. It names only the items that got a score, and the analyses that could run."""
    items, own = judge.items.filter(pk__in=scored(judge).values("item")), item_numbers(judge)
    shared = sum(request in own for request in items.values_list("article", "control", "value"))
    further = items.count() - shared
    if not shared and not further:
        return " ".join([f"{judge.name} has given no score.", *cautions(judge)])
    asked = listed([in_sentence(each.name) for each in criteria_of(judge)])
    if judge.chat:
        settings, given = judge.settings, judgements(judge)
        served = (
            given.exclude(served_model="").values_list("served_model", flat=True).first() or settings.model
        )
        temperature = (
            "its own temperature" if settings.temperature is None else f"temperature {settings.temperature:g}"
        )
        rubric = (
            "from a rubric written for it"
            if judge.study.is_imported
            else "on the same screens and rubric as our raters"
        )
        sentences = [
            f"{served}, at {temperature}, rated {asked} blind, {rubric}, without their practice round."
        ]
        if any(each.kind.shown_at_once for each in judge.design.criteria):
            sentences.append(
                "Each pair was shown in both orders, and an answer that flipped counted as a tie."
            )
        if again := given.filter(asked_again=True).count():
            sentences.append(
                f"Of {count(given.count(), 'question')}, {again:,} had to be put again on their own."
            )
    else:
        sentences = [f"{judge.name} rated {asked} outside sumlab."]
    sentences.append(f"It rated {shared:,} of the study's items")
    sentences[-1] += (
        f", and {further:,} more{' drawn in the same way' if judge.chat else ''}." if further else "."
    )
    sentences.append("Its ratings are model-labelled, and enter none of the human figures.")
    if not compared:
        sentences.append("It has not been checked against people.")
    if tests := [each.test for each in compared if each.test.people]:
        sentences.append(
            "We compared it with the raters by the alternative annotator test (Calderon et al., 2025), with "
            f"epsilon {tests[0].epsilon:g}."
        )
    if any(found.has_other_items for each in compared for found in each.corrections.values()):
        sentences.append(
            "We corrected its means and differences by the human ratings with PPI++ (Angelopoulos et al., "
            "2023), taking items as the units. The intervals hold for these raters on other items."
        )
    return " ".join([*sentences, *cautions(judge)])


def exported(judge: Judge) -> Iterator[dict[str, Any]]:
    """A row for each answer, with `EXPORT_COLUMNS`. `item` is empty for one that the study does not have."""
    numbers = item_numbers(judge)
    rows = judgements(judge).order_by("item__turn", "pk").values_list("item__article", *EXPORTED.values())
    about = {
        "judge": judge.name,
        "labelled_by": "model",
        "provenance": judge.provenance,
        "signature": judge.signature,
    }
    for article, *cells in rows.iterator(2000):
        row = dict(zip(EXPORTED, cells, strict=True))
        if row["score"] is not None and row["score"].is_integer():
            row["score"] = int(row["score"])
        yield {"item": numbers.get((article, row["control"], row["value"]))} | row | about


def report_json(judge: Judge, epsilon: float) -> dict[str, Any]:
    found = all_comparisons(judge, epsilon)
    return {
        "id": judge.pk,
        "name": judge.name,
        "provenance": judge.provenance,
        "signature": judge.signature,
        "job_id": judge.job_id,
        "stale": is_stale(judge),
        "epsilon": epsilon,
        "cautions": cautions(judge),
        "method": method(judge, found),
        "results": [each.to_json() for each in found],
    }


def in_words(judgement: Judgement, criterion: Criterion) -> str:
    if judgement.value is None:
        return f"None: it {FAILED[judgement.failure]}"
    if judgement.against:
        winner = judgement.system if judgement.value > 0 else judgement.against
        return (
            f"{winner} is {'much ' if abs(judgement.value) > 1 else ''}better" if judgement.value else "Tie"
        )
    if criterion.kind.scale == "binary" and judgement.value in (0, 1):
        return "Yes" if judgement.value else "No"
    return f"{judgement.value:g}"
