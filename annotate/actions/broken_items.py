"""What a researcher can do about an item that raters report as broken, so that the study can finish."""

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import counting, shares, work
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Item, Lease, Pool, Screen, Study, Unit
from annotate.queries.broken_items import standing_reports
from annotate.queries.counting import withdrawn_items
from annotate.queries.work import slots_to_deal


@transaction.atomic
def drop(study: Study, number: int, reason: str, user: User | None) -> None:
    """Take an item out of the study, with the answers that it has. Those are still paid."""
    item = _item(study, number)
    if not reason.strip():
        raise Refused("Say why the item is dropped. The methods text gives your reason.")
    if item.dropped_because:
        raise Refused(f"Item {number} has been dropped already, because of “{item.dropped_because}”.")
    Item.objects.filter(pk=item.pk).update(dropped_because=reason.strip())
    # Hidden checks on it go too, or they could be told from the other screens.
    counting.withdraw(Unit.objects.filter(screen__item=item))
    log(study.pool.project_id, user, "dropped an item", f"{study.name}, item {number}: {reason}")


@transaction.atomic
def put_back(study: Study, number: int, user: User | None) -> None:
    item = _item(study, number)
    if not item.dropped_because:
        raise Refused(f"Item {number} is in the study already.")
    Item.objects.filter(pk=item.pk).update(dropped_because="")
    # A degraded control stays out, because its words may be those of a writer who has since been erased.
    counting.put_back(Unit.objects.filter(screen__item=item).exclude(screen__role=Screen.Role.DEGRADED))
    shares.divide(study.pool_id)
    log(study.pool.project_id, user, "put an item back", f"{study.name}, item {number}")


@transaction.atomic
def hand_back(study: Study, number: int, note: str, user: User | None) -> int:
    """Ask those who reported an item to rate it after all, and return how many screens went back.

    It is their next screen. It does not go back if others have taken its slots, or its rater's part is over.
    """
    item = _item(study, number)
    if not Pool.objects.filter(pk=study.pool_id, state=Pool.State.OPEN).exists():
        raise Refused("Open the study first, so that its raters can answer.")
    handed_back = 0
    reports = standing_reports(study).filter(lease__unit__screen__item=item)
    for lease in Lease.objects.filter(pk__in=reports.values("lease")).order_by("enrolment", "pk"):
        may_work = work.lock(lease.enrolment)
        if may_work and slots_to_deal(lease).exists():
            # As an expired lease it is taken up again when they next come, and holds up nobody until then.
            reported = Lease.objects.filter(pk=lease.pk, state=Lease.State.RELEASED)
            handed_back += reported.update(state=Lease.State.EXPIRED, handed_back=note, draft={})
    if not handed_back:
        raise Refused(
            f"Item {number} cannot go back: nobody who reported it can still take it, or it is with them "
            "already. If it lacks answers, invite another rater or drop it."
        )
    log(study.pool.project_id, user, "handed back an item", f"{study.name}, item {number}: {note}")
    return handed_back


def _item(study: Study, number: int) -> Item:
    work.lock_pool(study.pool_id)
    if study.provenance:
        raise Refused("These ratings were not collected here, so the study's items cannot be changed.")
    if not (item := study.items.filter(number=number).first()):
        raise Refused(f"This study has no item {number}.")
    if withdrawn_items(study).filter(pk=item.pk).exists():
        raise Refused(f"Item {number} has left the study, because the writer of a summary was erased.")
    return item
