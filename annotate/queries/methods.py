"""The facts that a paper must state about a study."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from annotate.models import Lease, Study
from annotate.queries.ratings import counted
from annotate.queries.results import Slice
from ctrlsum.stats import wording


@dataclass(frozen=True)
class Facts:
    items: int
    rated_items: int
    groups: dict[str, int]
    references_shown: int
    # Raters whose ratings count, by panel.
    panels: dict[str, int]
    excluded: int
    ratings: int
    complete: bool
    practice: bool
    hidden_checks: int
    reported: int
    parts: Sequence[Slice]

    @property
    def raters(self) -> int:
        return sum(self.panels.values())

    @property
    def method(self) -> str:
        return wording.method({part.name: part.analysis for part in self.parts})


def facts(study: Study, parts: Sequence[Slice]) -> Facts:
    ratings = counted(study)
    leases = Lease.objects.filter(enrolment__pool=study.pool_id, state=Lease.State.DONE)
    return Facts(
        items=study.items.count(),
        rated_items=len({rating.item for part in parts for rating in part.ratings}),
        groups=dict(
            study.items.exclude(group="").values_list("group").annotate(Count("pk")).order_by("group")
        ),
        references_shown=study.items.filter(use_reference=True).count(),
        panels=dict(
            ratings.values_list("lease__enrolment__panel").annotate(Count("lease__enrolment", distinct=True))
        ),
        excluded=study.pool.enrolments.filter(excluded=True).count(),
        ratings=sum(len(part.ratings) for part in parts),
        complete=leases.exclude(slot=None).count() == study.pool.slots.count(),
        practice=any(page.practice for page in study.design.pages),
        hidden_checks=leases.filter(slot=None).count(),
        reported=Lease.objects.filter(enrolment__pool=study.pool_id, answers__payload__answers=None).count(),
        parts=parts,
    )
