"""The items that raters have reported as broken."""

from dataclasses import dataclass, field

from django.db.models import F, QuerySet

from annotate.models import Answer, Item, Lease, Screen, Study


@dataclass
class ReportedItem:
    item: Item
    # Whether any of its screens still has a free slot.
    lacks_answers: bool
    reports: list[Answer] = field(default_factory=list)

    @property
    def can_go_back(self) -> bool:
        return self.lacks_answers and any(each.lease.state == Lease.State.RELEASED for each in self.reports)


def standing_reports(study: Study) -> QuerySet[Answer]:
    """Reports that have not been withdrawn. A hidden check is left out, since it may be ruined on purpose."""
    return Answer.objects.filter(
        lease__enrolment__pool=study.pool_id,
        lease__unit__screen__role=Screen.Role.REAL,
        lease__unit__withdrawn=False,
        number=F("lease__answer_count"),
        payload__answers=None,
    )


def reported_items(study: Study) -> list[ReportedItem]:
    """Those that hold up the study come first."""
    reports = standing_reports(study)
    free = study.pool.slots.filter(free=True, unit__in=reports.values("lease__unit"))
    lacking = set(free.values_list("unit__screen__item", flat=True))
    found: dict[int, ReportedItem] = {}
    related = "lease__enrolment__participant", "lease__unit__screen__item"
    for report in reports.select_related(*related).order_by("pk"):
        item = report.lease.unit.screen.item
        found.setdefault(item.pk, ReportedItem(item, item.pk in lacking)).reports.append(report)
    return sorted(found.values(), key=lambda each: (not each.lacks_answers, each.item.number))
