"""The decisions that change whose answers count."""

from annotate.actions import work
from annotate.models import Enrolment, Lease


def leave(enrolment: Enrolment) -> None:
    """The person gave up their place before finishing, so their tasks go to others. Hold `work.lock`."""
    if Enrolment.objects.filter(pk=enrolment.pk, ended="").update(ended=Enrolment.Ended.LEFT):
        work.release(enrolment.leases.filter(answer_count__gt=0, usable=True), Lease.State.SURPLUS)
        work.release(enrolment.leases.filter(state__in=[Lease.State.OPEN, Lease.State.EXPIRED]))


def count_after_all(enrolment: Enrolment) -> None:
    """Use the work of someone who left, because a researcher has decided so. Hold `work.lock`."""
    left = Enrolment.objects.filter(pk=enrolment.pk, ended=Enrolment.Ended.LEFT)
    if left.update(ended=Enrolment.Ended.FINISHED):
        work.restore(enrolment.leases.all())
