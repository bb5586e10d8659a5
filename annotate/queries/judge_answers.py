"""A judge's stored answers: as ratings, as rows to export, and in words."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from annotate.designs import Criterion
from annotate.models import Judge, Judgement, Screen
from annotate.queries.judges import Key
from ctrlsum.stats import Rating
from ctrlsum.stats.judges.answers import preference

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
