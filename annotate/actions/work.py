"""The work engine, which hands out slots and takes answers back.

Any change to a participant's leases first locks their enrolment, so one person's requests run one at a time.
A docstring that says "Hold `lock`" means that the caller must have called `lock` in the same transaction.

When two people want one slot, it goes to the one whose conditional UPDATE finds it still free. The
`one_holder_a_slot` index enforces this too. SQLite ignores row locks, because it runs one transaction at a
time.
"""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext

from annotate.actions import shares
from annotate.errors import Refused
from annotate.models import Answer, Enrolment, Lease, Pool, Slot, Unit, sql_writes
from annotate.queries import counting, sql
from annotate.queries.work import (
    cap_reached,
    free_slots,
    lease_of,
    room,
    slots_for,
    slots_to_deal,
    unanswered_leases,
)

State = Lease.State
BATCH = 1000
LOCK = "FOR NO KEY UPDATE"


def add_units(pool: Pool, count: int) -> list[Unit]:
    """Create units and their slots. Units are handed out in the order in which they are added."""
    units = Unit.objects.bulk_create([Unit(pool=pool) for _ in range(count)], BATCH)
    panels = {"": pool.answers_per_unit, **pool.own_panels}
    slots = [
        Slot(pool=pool, unit=unit, panel=panel)
        for unit in units
        for panel, answers in panels.items()
        for _ in range(answers)
    ]
    Slot.objects.bulk_create(slots, BATCH)
    return units


@transaction.atomic
def set_open(pool: Pool, is_open: bool) -> None:
    """Open or close a pool. Closing stops new leases, but those under way may still be answered."""
    Pool.objects.filter(pk=pool.pk).update(state=Pool.State.OPEN if is_open else Pool.State.CLOSED)
    if is_open and Pool.objects.filter(pk=pool.pk, archived=True).exists():
        raise Refused(f"“{pool.owner.name}” is archived. Bring it back first, under Manage.")
    if is_open:
        shares.start(pool.pk)


def lock_pool(pool_id: int) -> None:
    """Lock the pool until this transaction ends, so that arrivals and changes of terms run one at a time."""
    Pool.objects.select_for_update(no_key=True).values("pk").get(pk=pool_id)


def lock(enrolment: Enrolment) -> bool:
    """Take the participant's lock for this transaction, and say whether they may be given work."""
    statement = "SELECT excluded, revoked, ended FROM annotate_enrolment WHERE id = %s"
    enrolments = sql.rows(statement, enrolment.pk, lock=LOCK)
    # The ban is read separately. A join that had waited for the lock would return its earlier value.
    participants = sql.rows("SELECT banned FROM annotate_participant WHERE id = %s", enrolment.participant_id)
    if not enrolments or not participants:
        return False
    excluded, revoked, ended = enrolments[0]
    (banned,) = participants[0]
    return not (excluded or revoked or ended or banned)


@transaction.atomic
def claim(enrolment: Enrolment) -> Lease | None:
    """The participant's open lease or, failing that, a new one."""
    if not lock(enrolment):
        return None
    return resume(enrolment) or take(enrolment)


def resume(enrolment: Enrolment) -> Lease | None:
    """Their open lease, or failing that a revived one. Hold `lock`."""
    if not (unanswered := unanswered_leases(enrolment)):
        return None
    held = [pk for pk, state in unanswered if state == State.OPEN]
    return lease_of(enrolment, min(held)) if held else revive(enrolment)


def revive(enrolment: Enrolment) -> Lease | None:
    """Reopen an expired lease of theirs whose unit still wants an answer. Hold `lock`."""
    if enrolment.pool.state == Pool.State.OPEN:
        for lease in enrolment.leases.filter(state=State.EXPIRED, unit__slots__free=True).order_by("pk"):
            if _within_cap(lease) and (slot := _take_slot(lease, slots_to_deal(lease))):
                _move(lease, State.OPEN, slot_id=slot.pk, expires_at=_deadline(enrolment.pool))
                return lease
    return None


def take(enrolment: Enrolment, lay_out: Callable[[int], Any] = lambda unit_id: None) -> Lease | None:
    """A lease on the next unit that they have not had. Hold `lock`."""
    pool = enrolment.pool
    if pool.state != Pool.State.OPEN or room(enrolment) == 0:
        return None
    while found := free_slots(enrolment, 1, f"{LOCK} SKIP LOCKED"):
        ((slot, unit),) = found
        # A slot in a share stays in it if the lease expires. One that was kept during a practice does not.
        changes = {} if enrolment.share == Enrolment.Share.HELD else {"reserved_for": None}
        if sql_writes.update(Slot, {"id": slot, "free": True}, free=False, **changes):
            fields = {
                "unit_id": unit,
                "slot_id": slot,
                "layout": lay_out(unit),
                "expires_at": _deadline(pool),
            }
            lease = Lease(enrolment=enrolment, **fields)
            sql_writes.create(lease)
            return lease
    return None


def take_private(enrolment: Enrolment) -> Lease:
    """A lease on a new unit that only this participant sees and no quota counts. Hold `lock`."""
    unit = Unit.objects.create(pool=enrolment.pool, private=True)
    return enrolment.leases.create(unit=unit, expires_at=_deadline(enrolment.pool))


def save_draft(lease: Lease, number: int, revision: int, fields: Mapping[str, Any]) -> bool:
    """Replace the whole draft of answer `number`, unless a later revision or the answer is already here.

    This serves programs that number their own revisions. The site's pages use `drafts.save`.
    """
    this = Lease.objects.filter(pk=lease.pk, answer_count=number - 1)
    # Once a page has saved here, the caller's numbers say nothing about which text is newer.
    replaceable = this.filter(draft_revision__lt=revision, draft_versions__isnull=True)
    if replaceable.update(draft=fields, draft_revision=revision, expires_at=extended_deadline(lease)):
        return True
    # A retry of a save whose reply was lost.
    return this.values_list("draft_revision", "draft").first() == (revision, fields)


def extended_deadline(lease: Lease) -> datetime:
    """When the lease expires, now that its holder has shown that they are working on it."""
    return max(lease.expires_at, _deadline(lease.enrolment.pool))


def submit(lease: Lease, number: int, payload: Mapping[str, Any], *, seat: bool = True) -> bool:
    """Store answer `number`, whatever state the lease is in. Return False if it was already stored.

    Call this inside the transaction that stores the answer's summaries or ratings. Afterwards the lease is
    done, or surplus if it can have no slot. With `seat=False` the answer is stored but the lease keeps its
    state.
    """
    lock(lease.enrolment)
    reload(lease)
    if 0 < number <= lease.answer_count:
        return False
    if number != lease.answer_count + 1:
        raise Refused(gettext("This page is out of date. Reload it and try again."))
    answered = {"answer_count": number, "draft": payload, "draft_versions": None}
    if not seat:
        _move(lease, lease.state, **answered)
    elif lease.state in Lease.HOLDING:
        _move(lease, State.DONE, usable=True, **answered)
    else:
        _submit_late(lease, answered)
    sql_writes.create(Answer(lease=lease, number=number, payload=payload))
    return True


def _submit_late(lease: Lease, answered: Mapping[str, Any]) -> None:
    """Store an answer to a lease that expired or was given up, and give it a slot if it may count."""
    enrolment = lease.enrolment
    facts = {"usable": True}
    if lease.slot_id and not lease.answer_count and cap_reached(enrolment):
        facts["over_cap"] = True
    if Pool.objects.filter(pk=enrolment.pool_id, state=Pool.State.CLOSED).exists():
        facts["after_close"] = True
    _move(lease, State.SURPLUS, **facts, **answered)
    _promote(Lease.objects.filter(pk=lease.pk))
    reload(lease)
    # This answer has used a place under the cap that may have been set aside for a task dealt since.
    if cap := enrolment.pool.units_per_person:
        real = enrolment.leases.filter(slot__isnull=False)
        places = max(0, cap - real.filter(answer_count__gt=0).count())
        dealt = real.filter(state=State.OPEN, answer_count=0).order_by("pk").values_list("pk", flat=True)
        release(Lease.objects.filter(pk__in=list(dealt)[places:]), State.EXPIRED)


def reload(lease: Lease) -> None:
    """Lock the lease, and read where it stands now. Hold `lock`."""
    statement = "SELECT state, slot_id, answer_count FROM annotate_lease WHERE id = %s"
    if not (found := sql.rows(statement, lease.pk, lock=LOCK)):
        raise Refused(gettext("This task no longer exists."))
    lease.state, lease.slot_id, lease.answer_count = found[0]


def reopen(lease: Lease) -> None:
    """Give a done lease back to its holder, with fresh time to revise. Hold `lock`."""
    done = Lease.objects.filter(pk=lease.pk, state=State.DONE)
    done.update(state=State.OPEN, expires_at=_deadline(lease.enrolment.pool))


@transaction.atomic
def release(leases: QuerySet[Lease], state: str = State.RELEASED) -> None:
    """End these leases. A slot that one held goes to a surplus answer, or else back to the pool."""
    for lease in leases.select_for_update(of=["self"], no_key=True).order_by("pk"):
        held = lease.slot_id if lease.state in Lease.HOLDING else None
        _move(lease, state)
        if held:
            changes = {} if state == State.EXPIRED else {"reserved_for": None}
            Slot.objects.filter(pk=held, unit__withdrawn=False).update(free=True, **changes)
            _promote(Lease.objects.filter(unit=lease.unit_id))


def pause(enrolment: Enrolment) -> None:
    """End their open leases as expired, so that they can take them up again later. Hold `lock`."""
    release(enrolment.leases.filter(state=State.OPEN), State.EXPIRED)


@transaction.atomic
def recount(leases: QuerySet[Lease]) -> None:
    """Bring these leases' slots into line with `queries.counting`, after one of its facts has changed."""
    release(leases.filter(counting.barred(), state=State.DONE), State.SURPLUS)
    _promote(leases)


@transaction.atomic
def restore(leases: QuerySet[Lease]) -> None:
    """Give these leases' answers their slots back if they may count. Without a free slot they are surplus."""
    answered = leases.filter(usable=True, answer_count__gt=0).exclude(state=State.DONE)
    allowed = answered.exclude(counting.barred())
    for lease in allowed.select_for_update(of=["self"], no_key=True).order_by("pk"):
        _seat(lease)


def expire() -> None:
    overdue = Lease.objects.filter(state=State.OPEN, expires_at__lt=timezone.now())
    for pk in list(overdue.values_list("pk", flat=True)):
        release(overdue.filter(pk=pk), State.EXPIRED)
    shares.expire()


def _seat(lease: Lease) -> None:
    """Mark an answered lease as done if it has or can get a slot, and as surplus otherwise."""
    if lease.slot_id is None or lease.state in Lease.HOLDING:
        _move(lease, State.DONE)
    # An answer that is already here goes before a reservation.
    elif slot := _take_slot(lease, slots_for(lease)):
        _move(lease, State.DONE, slot_id=slot.pk)
    else:
        _move(lease, State.SURPLUS)


def _take_slot(lease: Lease, free: QuerySet[Slot]) -> Slot | None:
    """Take one of these slots for a lease: one reserved for its holder, or else one reserved for nobody."""
    theirs_first = Case(
        When(reserved_for=lease.enrolment_id, then=0), When(reserved_for=None, then=1), default=2
    )
    free = free.select_for_update(of=["self"], no_key=True, skip_locked=True).order_by(theirs_first, "pk")
    while slot := free.first():
        reserved_for = slot.reserved_for_id if slot.reserved_for_id == lease.enrolment_id else None
        if Slot.objects.filter(pk=slot.pk, free=True).update(free=False, reserved_for=reserved_for):
            return slot
    return None


def _promote(leases: QuerySet[Lease]) -> None:
    """Give free slots to the surplus answers among these, the oldest first."""
    # What a banned writer has had accepted stays until it is recalled, but nothing more of theirs comes in.
    waiting = leases.filter(state=State.SURPLUS, usable=True, enrolment__participant__banned=False)
    waiting = waiting.exclude(counting.barred())
    for lease in waiting.select_for_update(of=["self"], no_key=True, skip_locked=True).order_by("pk"):
        _seat(lease)


def _within_cap(lease: Lease) -> bool:
    """Whether a lease that holds no slot may take one. An answered one is in its holder's count already."""
    return bool(lease.answer_count) or lease.slot_id is None or room(lease.enrolment) != 0


def _move(lease: Lease, state: str, **fields: Any) -> None:
    """Change a lease's state, and refuse if someone else has changed it first."""
    if not sql_writes.update(Lease, {"id": lease.pk, "state": lease.state}, state=state, **fields):
        raise Refused(gettext("This task changed a moment ago. Reload the page and try again."))
    for name, value in {"state": state, **fields}.items():
        setattr(lease, name, value)


def _deadline(pool: Pool) -> datetime:
    return timezone.now() + timedelta(minutes=pool.lease_minutes)
