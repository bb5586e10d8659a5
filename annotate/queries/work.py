"""What work is left, for a participant and for a pool."""

from dataclasses import dataclass
from typing import Literal, cast

from django.db.models import Count, Exists, Expression, OuterRef, Q, QuerySet

from annotate.models import Enrolment, Lease, Pool, Slot, Unit

Idle = Literal["excluded", "draft", "closed", "busy", "done", "full", "unqualified", "left"]


@dataclass(frozen=True)
class Progress:
    done: int
    wanted: int
    leased: int
    surplus: int


def free_slots(enrolment: Enrolment) -> QuerySet[Slot]:
    return Slot.objects.filter(*_new_to(enrolment), pool=enrolment.pool_id, free=True)


def why_idle(enrolment: Enrolment) -> Idle:
    """Why there is no lease for this participant now."""
    pool = enrolment.pool
    if enrolment.ended:
        return "done" if enrolment.ended == Enrolment.Ended.FINISHED else cast(Idle, enrolment.ended)
    if enrolment.excluded or enrolment.participant.banned:
        return "excluded"
    if pool.state == Pool.State.DRAFT:
        return "draft"
    done = answered(enrolment)
    if pool.state == Pool.State.CLOSED:
        return "done" if done else "closed"
    held = Lease.objects.filter(slot__pool=pool, state=Lease.State.OPEN)
    theirs = Exists(enrolment.leases.filter(unit=OuterRef("unit"), state=Lease.State.EXPIRED))
    if room(enrolment) != 0 and (held.filter(*_new_to(enrolment)).exists() or held.filter(theirs).exists()):
        return "busy"
    return "done" if done else "full"


def answered(enrolment: Enrolment) -> int:
    return enrolment.leases.filter(answer_count__gt=0).count()


def room(enrolment: Enrolment) -> int | None:
    """How many more units the pool's cap lets them take, or None without a cap. Rejected work counts."""
    if not (cap := enrolment.pool.units_per_person):
        return None
    had = enrolment.leases.filter(Q(state=Lease.State.OPEN) | Q(answer_count__gt=0), slot__isnull=False)
    return max(0, cap - had.count())


def units_left(enrolment: Enrolment, limit: int) -> int:
    """How many more units they could take as things stand, counted up to `limit`."""
    pool = enrolment.pool
    if (allowed := room(enrolment)) is not None:
        limit = min(limit, allowed)
    slots = free_slots(enrolment).order_by("pk")[: limit * pool.answers_per_unit]
    return min(limit, len(set(slots.values_list("unit", flat=True))))


def progress(pool: Pool) -> Progress:
    states = dict(Lease.objects.filter(slot__pool=pool).values_list("state").annotate(Count("pk")))
    return Progress(
        states.get("done", 0), pool.slots.count(), states.get("open", 0), states.get("surplus", 0)
    )


def _new_to(enrolment: Enrolment) -> list[Expression]:
    """Conditions on a row's unit: this participant has not had it, and did not write what is in it."""
    people = [pk for pk in (enrolment.participant_id, enrolment.alias_id) if pk]
    return [
        ~Exists(Lease.objects.filter(enrolment=enrolment, unit=OuterRef("unit"))),
        ~Exists(Unit.barred.through.objects.filter(unit=OuterRef("unit"), participant__in=people)),
    ]
