"""Reserving a study's slots: even shares for invited raters, and a screen for whoever is practising.

A reservation only says who may be dealt a free slot. It has no part in whether an answer counts.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotate.designs.shares import Place, Sharer, allot
from annotate.models import Enrolment, Lease, Pool, Slot, Unit
from annotate.queries.work import free_slots

Share = Enrolment.Share
# A share is kept for this long after its rater was last dealt a screen.
SHARE_DAYS = 7
BATCH = 1000
MAY_WORK = Q(excluded=False, revoked=False, ended="", participant__banned=False)


def share_deadline() -> datetime:
    return timezone.now() + timedelta(days=SHARE_DAYS)


@transaction.atomic
def divide(pool_id: int) -> None:
    """Divide the free slots afresh, counting what each rater has done. It locks the pool, and then raters.

    Slots that a crowd also draws on are not divided, since nobody knows how many people will come.
    """
    pool = Pool.objects.select_for_update(no_key=True).get(pk=pool_id)
    invited = pool.enrolments.exclude(share="")
    if not list(invited.select_for_update(no_key=True).order_by("pk").values_list("pk")):
        return
    reserved = pool.slots.filter(free=True, reserved_for__in=invited)
    had_share = set(reserved.values_list("reserved_for", flat=True))
    reserved.update(reserved_for=None)
    by_panel = defaultdict(list)
    for rater in (
        pool.enrolments.filter(MAY_WORK | Q(visit__second_chance=True))
        .exclude(share=Share.PASSED_ON)
        .order_by("pk")
    ):
        by_panel[rater.slot_panel].append(rater)
    for panel, raters in by_panel.items():
        newest_without_share = max((rater.pk for rater in raters if not rater.share), default=0)
        theirs_alone = pool.slots.filter(panel=panel, after_enrolment__gte=newest_without_share)
        _divide_among(pool, theirs_alone, [rater for rater in raters if rater.share], had_share)


def _divide_among(
    pool: Pool, slots: QuerySet[Slot], raters: Sequence[Enrolment], had_share: set[int]
) -> None:
    sharers = {
        rater.pk: Sharer(rater.pk, cap=pool.units_per_person, had_share=rater.pk in had_share)
        for rater in raters
    }
    # An expired lease can be taken up again, so its unit is still open to its rater.
    had = Lease.objects.filter(enrolment__in=raters, slot__isnull=False).exclude(state=Lease.State.EXPIRED)
    for rater_id, unit, state, answers in had.values_list("enrolment", "unit", "state", "answer_count"):
        sharers[rater_id].units.add(unit)
        if answers or state == Lease.State.OPEN:
            sharers[rater_id].load += 1
    written: dict[int | None, set[int]] = defaultdict(set)
    for unit, writer in Unit.barred.through.objects.filter(unit__pool=pool).values_list(
        "unit", "participant"
    ):
        written[writer].add(unit)
    for rater in raters:
        sharers[rater.pk].units |= written[rater.participant_id] | written[rater.alias_id]

    free = slots.filter(free=True, reserved_for=None)
    items = defaultdict(list)
    for item, *place in free.order_by("pk").values_list(
        "unit__screen__item", "pk", "unit", "after_enrolment"
    ):
        items[item].append(Place(*place))
    for rater_id, share in allot(items.values(), sharers.values(), pool.study.seed).items():
        for start in range(0, len(share), BATCH):
            free.filter(pk__in=share[start : start + BATCH]).update(reserved_for=rater_id)
        if share and rater_id not in had_share:
            Enrolment.objects.filter(pk=rater_id).update(reserved_until=share_deadline())


@transaction.atomic
def start(pool_id: int) -> None:
    """Divide the work of a pool that has just opened, and give each rater their full time for it."""
    divide(pool_id)
    Enrolment.objects.filter(pool=pool_id, share=Share.HELD).update(reserved_until=share_deadline())


def keep_a_screen(enrolment: Enrolment) -> bool:
    """Keep a screen for a rater who is about to practise, and say whether there is one. Hold `work.lock`."""
    while found := free_slots(enrolment, 1, "FOR NO KEY UPDATE SKIP LOCKED"):
        ((slot, _),) = found
        theirs_or_open = Q(reserved_for=None) | Q(reserved_for=enrolment)
        if Slot.objects.filter(theirs_or_open, pk=slot, free=True).update(reserved_for=enrolment):
            until = timezone.now() + timedelta(minutes=enrolment.pool.lease_minutes)
            rater = Enrolment.objects.filter(pk=enrolment.pk)
            if enrolment.share:
                rater.update(share=Share.HELD, reserved_until=share_deadline())
            else:
                rater.update(reserved_until=until)
            return True
    return False


@transaction.atomic
def pass_on(raters: QuerySet[Enrolment]) -> None:
    """Open what is reserved for these raters to everyone. They too can still take it, until it is gone."""
    ids = list(raters.select_for_update(of=["self"], no_key=True).order_by("pk").values_list("pk", flat=True))
    reserved = Slot.objects.filter(free=True, reserved_for__in=ids)
    with_work_left = Enrolment.objects.filter(share=Share.HELD, pk__in=reserved.values("reserved_for"))
    with_work_left.update(share=Share.PASSED_ON)
    # A place that waited for a new rater who has stayed away must not hold up the study either.
    reserved.filter(reserved_for__share=Share.PASSED_ON).update(after_enrolment=0)
    reserved.update(reserved_for=None)


def expire() -> None:
    """Pass on the reservations of those who have stayed away, or can no longer work."""
    reserved = Slot.objects.filter(free=True, reserved_for__isnull=False)
    holders = Enrolment.objects.filter(pool__state=Pool.State.OPEN, pk__in=reserved.values("reserved_for"))
    overdue = holders.filter(Q(reserved_until__lt=timezone.now()) | ~MAY_WORK)
    if overdue.exists():
        pass_on(overdue)
