"""Each rater's record: work done, practice, and the hidden checks.

A check is measured on the first scores that the rater sent, so correcting a screen can neither mend nor spoil
it. A repeat is set aside if they had gone back to one of its two screens before they scored the other,
because they could have copied.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from annotate.designs import Criterion
from annotate.models import Answer, Enrolment, Event, Lease, Rating, Screen, Study
from annotate.queries.gold import gold_scores


@dataclass
class Tally:
    right: int = 0
    asked: int = 0

    def add(self, right: bool) -> None:
        self.right += right
        self.asked += 1

    def __str__(self) -> str:
        return f"{self.right} of {self.asked}" if self.asked else "–"


@dataclass
class Record:
    enrolment: Enrolment
    screens: int
    practice: Tally
    repeats: Tally = field(default_factory=Tally)
    degraded: Tally = field(default_factory=Tally)
    # The ids of the leases of the repeats that are left out of `repeats`.
    set_aside: set[int] = field(default_factory=set)
    # The free slots that are reserved for them.
    reserved: int = 0
    gold: Tally = field(default_factory=Tally)


def records(study: Study) -> list[Record]:
    answered = Count("leases", filter=Q(leases__answer_count__gt=0))
    enrolments = (
        study.pool.enrolments.select_related("participant", "pool").annotate(screens=answered).order_by("pk")
    )
    found = {e.pk: Record(e, e.screens, Tally(*map(sum, zip(*e.practice, strict=True)))) for e in enrolments}
    criteria = {criterion.name: criterion for criterion in study.design.criteria}
    checked = Screen.objects.filter(item__study=study).exclude(role=Screen.Role.REAL).values("item")
    rows = (
        first_ratings()
        .filter(lease__unit__screen__item__in=checked)
        .values_list(
            "lease__unit__screen__role",
            "lease",
            "lease__enrolment",
            "lease__unit__screen__item",
            "criterion",
            "candidate__system",
            "value",
        )
    )
    # For each role, the scores by system that were given on one screen for one criterion.
    scores: dict[str, dict[tuple, dict[str, float]]] = {role: defaultdict(dict) for role in Screen.Role}
    for role, lease, rater, item, name, system, value in rows:
        if criteria[name].kind.scored:
            scores[role][lease, rater, item, name][criteria[name].kind.analysed_as(system)] = value
    # An item may have several screens, each with other systems.
    originals = {
        (*key[1:], frozenset(values)): (key[0], values) for key, values in scores[Screen.Role.REAL].items()
    }
    times = _Times(study)
    for (lease, rater, item, name), again in scores[Screen.Role.REPEAT].items():
        original, first = originals.get((rater, item, name, frozenset(again)), (0, {}))
        if first and (times.could_copy(original, lease) or times.could_copy(lease, original)):
            found[rater].set_aside.add(lease)
            continue
        for system in first.keys() & again.keys():
            found[rater].repeats.add(criteria[name].kind.alike(first[system], again[system]))
    marked_down = defaultdict(list)
    for (lease, rater, _, name), values in scores[Screen.Role.DEGRADED].items():
        marked_down[lease, rater].append(_caught(criteria[name], values))
    for (_, rater), by_criterion in marked_down.items():
        found[rater].degraded.add(all(by_criterion))
    reserved = study.pool.slots.filter(free=True, reserved_for__in=list(found))
    for rater, slots in reserved.values_list("reserved_for").annotate(Count("pk")):
        found[rater].reserved = slots
    for score in gold_scores(study):
        found[score.enrolment].gold.right += score.right
        found[score.enrolment].gold.asked += score.asked
    return list(found.values())


def first_ratings() -> QuerySet[Rating]:
    """The scores that each screen was first given, whether or not they have been corrected since."""
    earlier = Rating.objects.filter(lease=OuterRef("lease"), answer_number__lt=OuterRef("answer_number"))
    return Rating.objects.filter(Q(answer_number=1) | ~Exists(earlier))


class _Times:
    """When each screen was first scored and first gone back to, for the raters who have gone back to any."""

    def __init__(self, study: Study) -> None:
        reopened = Lease.objects.filter(enrolment__pool=study.pool_id).exclude(reopened_at=None)
        self.reopened = dict(reopened.values_list("pk", "reopened_at"))
        answers = Answer.objects.filter(lease__enrolment__in=reopened.values("enrolment"))
        scores = answers.exclude(payload__answers=None)
        self.scored: dict[int, datetime] = dict(scores.values_list("lease").annotate(Min("created_at")))

    def could_copy(self, source: int, target: int) -> bool:
        """Whether the rater saw the answers of one lease again before they scored the other."""
        seen, scored = self.reopened.get(source), self.scored.get(target)
        return bool(seen and scored and seen < scored)


def comments(study: Study) -> QuerySet[Answer]:
    answers = Answer.objects.filter(lease__enrolment__pool=study.pool_id).exclude(payload__comment="")
    # A correction, or a report that is later scored, comes again with the same comment.
    same_before = Answer.objects.filter(
        lease=OuterRef("lease"), number__lt=OuterRef("number"), payload__comment=OuterRef("payload__comment")
    )
    answers = answers.exclude(Exists(same_before))
    return answers.select_related("lease__enrolment__participant", "lease__unit__screen__item").order_by(
        "-pk"
    )


def events(study: Study) -> QuerySet[Event]:
    return (
        Event.objects.filter(enrolment__pool=study.pool_id)
        .select_related("user", "enrolment__participant")
        .order_by("-pk")
    )


def _caught(criterion: Criterion, values: dict[str, float]) -> bool:
    """Whether the degraded summary, which has no system, was marked down."""
    others = [value for system, value in values.items() if system]
    return criterion.kind.marked_down(criterion, values[""], others)
