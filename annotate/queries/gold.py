"""Gold items that raters have been dealt, and how they did.

A gold item's lease is on a private unit that has no `Screen`, and its answers are never stored as ratings.
So nothing that reads a study's items or ratings can take one in. The lease's `layout` names the item.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotate.designs.gold import GoldItem
from annotate.models import Answer, Enrolment, Lease, Study
from ctrlsum.stats.wording import count


@dataclass(frozen=True)
class GoldScore:
    """One rater's first answers to one gold item."""

    enrolment: int
    item: GoldItem
    right: int
    asked: int


def seed_of(enrolment: Enrolment) -> str:
    return f"{enrolment.pool.study.seed}:{enrolment.sequence}"


def gold_of(lease: Lease) -> GoldItem | None:
    return GoldItem(**lease.layout) if isinstance(lease.layout, dict) else None


def gold_scores(study: Study) -> Iterator[GoldScore]:
    """Later answers are passed over, because the feedback may have given the right ones away."""
    if not study.design.has_gold:
        return
    answers = Answer.objects.filter(
        lease__enrolment__pool=study.pool_id, lease__slot=None, lease__unit__screen=None
    )
    scored = set()
    rows = answers.order_by("number").values_list("lease", "lease__enrolment", "lease__layout", "payload")
    for lease, enrolment, layout, payload in rows:
        if payload["answers"] and lease not in scored:
            scored.add(lease)
            item = GoldItem(**layout)
            sheet = item.sheet(study.design)
            asked = len(sheet.known_questions)
            yield GoldScore(enrolment, item, asked - len(sheet.corrections(payload["answers"])), asked)


def about_gold(study: Study, raters: QuerySet[Enrolment]) -> str:
    """Sentences for the methods paragraph, about these raters."""
    ids = set(raters.values_list("pk", flat=True)) if study.design.has_gold else set()
    scores = [score for score in gold_scores(study) if score.enrolment in ids]
    if not scores:
        return ""
    items = {score.item for score in scores}
    right, asked = sum(score.right for score in scores), sum(score.asked for score in scores)
    text = (
        f"The researchers hid {count(len(items), 'gold item')} with known answers among the screens; "
        f"raters gave the expected answer to {right:,} of {count(asked, 'question')} on them, "
        "and those answers are not in the results."
    )
    if any(study.design.pages[item.page].gold[item.number].lesson for item in items):
        text += " A missed gold item could be followed by feedback."
    return text
