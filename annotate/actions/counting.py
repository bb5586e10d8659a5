"""The decisions that change whose answers count. Each records a fact, and `work.recount` applies the rule."""

from django.db import transaction
from django.db.models import QuerySet

from annotate.actions import work
from annotate.models import Enrolment, Lease, Slot, Unit

UNFINISHED = (Lease.State.OPEN, Lease.State.EXPIRED)


def set_excluded(enrolment: Enrolment, excluded: bool) -> None:
    """Take a rater's answers out, or let them back into the slots that are free. Hold `work.lock`."""
    Enrolment.objects.filter(pk=enrolment.pk).update(excluded=excluded)
    if excluded:
        work.pause(enrolment)
    work.recount(enrolment.leases.all())


def leave(enrolment: Enrolment) -> None:
    """The person gave up their place before finishing, so their tasks go to others. Hold `work.lock`."""
    if Enrolment.objects.filter(pk=enrolment.pk, ended="").update(ended=Enrolment.Ended.LEFT):
        work.release(enrolment.leases.filter(state__in=UNFINISHED))
        work.recount(enrolment.leases.all())


def stop(enrolment: Enrolment) -> None:
    """Give the person no more tasks. Their answers count as they did before. Hold `work.lock`."""
    if Enrolment.objects.filter(pk=enrolment.pk, ended="").update(ended=Enrolment.Ended.STOPPED):
        work.release(enrolment.leases.filter(state__in=UNFINISHED))


def count_after_all(enrolment: Enrolment) -> None:
    """Use the work of someone who left, because a researcher has decided so. Hold `work.lock`."""
    left = Enrolment.objects.filter(pk=enrolment.pk, ended=Enrolment.Ended.LEFT)
    if left.update(ended=Enrolment.Ended.STOPPED):
        work.recount(enrolment.leases.all())


@transaction.atomic
def put_back(units: QuerySet[Unit]) -> None:
    """Undo `withdraw`. The answers that the units have take their slots again, the oldest first."""
    ids = list(units.values_list("pk", flat=True))
    Unit.objects.filter(pk__in=ids).update(withdrawn=False)
    Slot.objects.filter(unit__in=ids).update(free=True, reserved_for=None)
    leases = Lease.objects.filter(unit__in=ids)
    # Whoever lost the screen before answering may take it up again.
    leases.filter(state=Lease.State.RELEASED, answer_count=0).update(state=Lease.State.EXPIRED)
    work.recount(leases)


@transaction.atomic
def withdraw(units: QuerySet[Unit]) -> None:
    """Take these units out of their pools. Nobody is dealt them, and no answer to them counts."""
    ids = list(units.values_list("pk", flat=True))
    Unit.objects.filter(pk__in=ids).update(withdrawn=True)
    Slot.objects.filter(unit__in=ids).update(free=False)
    leases = Lease.objects.filter(unit__in=ids)
    work.release(leases.filter(state__in=UNFINISHED))
    work.recount(leases)
