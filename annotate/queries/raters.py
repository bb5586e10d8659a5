"""Each rater's record: work done, practice, and the hidden checks."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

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
        "lease",
        "lease__enrolment",
        "lease__unit__screen__item",
        "criterion",
        "candidate__system",
        "value",
    )
    # For each role, the scores by system that were given on one screen for one criterion.
    scores: dict[str, dict[tuple, dict[str, float]]] = {role: defaultdict(dict) for role in Screen.Role}
    for role, lease, rater, item, name, system, value in rows:
        if criteria[name].kind.scored:
            scores[role][lease, rater, item, name][criteria[name].kind.analysed_as(system)] = value
    # An item may have several screens, each with other systems.
    originals = {(*key[1:], frozenset(values)): values for key, values in scores[Screen.Role.REAL].items()}
    for (_, rater, item, name), again in scores[Screen.Role.REPEAT].items():
        first = originals.get((rater, item, name, frozenset(again)), {})
        for system in first.keys() & again.keys():
            found[rater].repeats.add(criteria[name].kind.alike(first[system], again[system]))
    marked_down = defaultdict(list)
    for (lease, rater, _, name), values in scores[Screen.Role.DEGRADED].items():
        marked_down[lease, rater].append(_caught(criteria[name], values))
    for (_, rater), by_criterion in marked_down.items():
        found[rater].degraded.add(all(by_criterion))
    return list(found.values())


def comments(study: Study) -> QuerySet[Answer]:
    answers = Answer.objects.filter(lease__enrolment__pool=study.pool_id).exclude(payload__comment="")
    # A report that is later scored in a spreadsheet comes again with the same comment.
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
