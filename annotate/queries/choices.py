"""A study's side-by-side choices, as a table and as pairs for preference training."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any

from annotate.models import Candidate, Item, Study
from annotate.queries.ratings import ITEM, RATER, counted
from ctrlsum.text import words

CHOICE_COLUMNS = (
    *("item", "article_id", "group", "rater", "panel", "criterion"),
    *("a", "b", "winner", "margin", "length_a", "length_b", "provenance"),
)


@dataclass(frozen=True)
class _Meeting:
    """Two summaries of one screen, in the order shown, and how far the first was scored above the second."""

    item: Item
    rater: str
    panel: str
    criterion: str
    a: Candidate
    b: Candidate
    lead: int


def words_by_candidate(study: Study) -> dict[int, int]:
    texts = Candidate.objects.filter(item__study=study).values_list("pk", "text")
    return {pk: len(words(text)) for pk, text in texts}


def choice_rows(study: Study) -> Iterator[dict[str, Any]]:
    """A row for each choice that counts, in the layout that `sumlab analyze` reads."""
    lengths = words_by_candidate(study)
    # A tie must not pass for a win by a system of that name.
    names = {name.casefold() for name in study.systems}
    tie = next(word for word in ("tie", "draw", "equal", "neither", "no winner") if word not in names)
    for meeting in _meetings(study):
        item, a, b = meeting.item, meeting.a, meeting.b
        winner = tie
        if meeting.lead:
            winner = a.system if meeting.lead > 0 else b.system
        who = item.number, item.article.key, item.group, meeting.rater, meeting.panel, meeting.criterion
        what = a.system, b.system, winner, abs(meeting.lead), lengths[a.pk], lengths[b.pk], study.provenance
        yield dict(zip(CHOICE_COLUMNS, (*who, *what), strict=True))


def preference_rows(study: Study) -> Iterator[dict[str, Any]]:
    """A row for each choice that counts and has a winner."""
    for meeting in _meetings(study):
        if not meeting.lead:
            continue
        chosen, rejected = (meeting.a, meeting.b) if meeting.lead > 0 else (meeting.b, meeting.a)
        yield {
            "prompt": _prompt(study, meeting),
            "chosen": chosen.text,
            "rejected": rejected.text,
            "chosen_system": chosen.system,
            "rejected_system": rejected.system,
            "margin": abs(meeting.lead),
            "criterion": meeting.criterion,
            "item": meeting.item.number,
            "article_id": meeting.item.article.key,
            "split": meeting.item.article.split,
            "rater": meeting.rater,
            "panel": meeting.panel,
            "provenance": study.provenance,
        }


def _prompt(study: Study, meeting: _Meeting) -> str:
    """The request is part of it only if the raters saw it, since otherwise they did not judge by it."""
    item = meeting.item
    (page,) = (page for page in study.design.pages if any(c.name == meeting.criterion for c in page.criteria))
    task = "Summarize the article."
    if page.show_control and item.control != "none":
        task += f"\n{item.control.capitalize()}: {item.value}".removesuffix(": ")
    return f"{task}\n\n{item.source}"


def _meetings(study: Study) -> Iterator[_Meeting]:
    kinds = {each.name: each.kind for each in study.design.criteria if each.kind.shown_at_once}
    ratings = counted(study).filter(criterion__in=kinds)
    rows = list(
        ratings.order_by(f"{ITEM}__number", "lease", "criterion", "position").values_list(
            "lease", RATER, "lease__enrolment__panel", "criterion", "candidate", "value"
        )
    )
    items = study.items.select_related("article").in_bulk()
    candidates = {each.pk: each for each in Candidate.objects.filter(item__study=study)}
    for (_, rater, panel, criterion), screen in groupby(rows, key=lambda row: row[:4]):
        shown = [(candidates[candidate], value) for *_, candidate, value in screen]
        for (a, score_a), (b, score_b) in combinations(shown, 2):
            # Two summaries alone on a screen have opposite scores, each of which is the whole lead.
            lead = score_a if len(shown) == 2 else score_a - score_b
            yield _Meeting(items[a.item_id], rater, panel, criterion, a, b, int(lead))
