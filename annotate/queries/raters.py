"""Each rater's record: work done, practice, and the hidden checks."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Q, QuerySet

from annotate.designs import Criterion
from annotate.models import Answer, Enrolment, Event, Rating, Screen, Study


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


def records(study: Study) -> list[Record]:
    answered = Count("leases", filter=Q(leases__answer_count__gt=0))
    enrolments = (
        study.pool.enrolments.select_related("participant", "pool").annotate(screens=answered).order_by("pk")
    )
    found = {e.pk: Record(e, e.screens, Tally(*map(sum, zip(*e.practice, strict=True)))) for e in enrolments}
    criteria = {criterion.name: criterion for criterion in study.design.criteria}
    checked = Screen.objects.filter(item__study=study).exclude(role=Screen.Role.REAL).values("item")
    rows = Rating.objects.filter(lease__unit__screen__item__in=checked).values_list(
        "lease__unit__screen__role",
        "lease__enrolment",
        "lease__unit__screen__item",
        "criterion",
        "candidate__system",
        "value",
    )
    screens: dict[str, dict[tuple, dict[str, float]]] = {role: defaultdict(dict) for role in Screen.Role}
    for role, rater, item, name, system, value in rows:
        screens[role][rater, item, name]["pick" if criteria[name].scale == "sentence" else system] = value
    for (rater, item, name), again in screens[Screen.Role.REPEAT].items():
        first = screens[Screen.Role.REAL].get((rater, item, name), {})
        slack = 1 if criteria[name].scale == "ordinal" else 0
        for system in first.keys() & again.keys():
            found[rater].repeats.add(abs(first[system] - again[system]) <= slack)
    for (rater, _, name), values in screens[Screen.Role.DEGRADED].items():
        found[rater].degraded.add(_caught(criteria[name], values))
    return list(found.values())


def comments(study: Study) -> QuerySet[Answer]:
    answers = Answer.objects.filter(lease__enrolment__pool=study.pool_id).exclude(payload__comment="")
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
    if criterion.scale == "rank":
        return values[""] == max(values.values())
    return values[""] < (len(criterion.anchors) + 1) / 2 if criterion.scale == "ordinal" else values[""] == 0
