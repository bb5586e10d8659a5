"""The work engine: handing out slots, and taking answers back.

Whatever changes a participant's leases locks their enrolment first, so one person's requests run in
turn. Between people, a slot goes to whoever's conditional UPDATE finds it still free, and the
`one_holder_a_slot` index stands behind that. SQLite ignores the locks: its transactions run in turn.
"""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotate.errors import Refused
from annotate.models import Answer, Enrolment, Lease, Pool, Slot, Unit
from annotate.queries import sql
from annotate.queries.work import free_slots, lease_of, room, unanswered_leases

State = Lease.State
BATCH = 1000
LOCK = "FOR NO KEY UPDATE"


def add_units(pool: Pool, count: int) -> list[Unit]:
    """Units are handed out in the order in which they are added."""
    units = Unit.objects.bulk_create([Unit(pool=pool) for _ in range(count)], BATCH)
    slots = [Slot(pool=pool, unit=unit) for unit in units for _ in range(pool.answers_per_unit)]
    Slot.objects.bulk_create(slots, BATCH)
    return units


@transaction.atomic
def set_open(pool: Pool, is_open: bool) -> None:
    """Closing stops new leases; those under way may still be answered. Opening seats waiting answers."""
    Pool.objects.filter(pk=pool.pk).update(state=Pool.State.OPEN if is_open else Pool.State.CLOSED)
    _promote(Lease.objects.filter(slot__pool=pool))


def lock(enrolment: Enrolment) -> bool:
    """Take the participant's lock for this transaction, and say whether they may be given work."""
    own = "SELECT excluded, revoked, ended FROM annotate_enrolment WHERE id = %s"
    found = sql.rows(own, enrolment.pk, lock=LOCK)
    # A statement of its own: one that waited for the lock would see a joined row as it was before.
    found += sql.rows("SELECT banned FROM annotate_participant WHERE id = %s", enrolment.participant_id)
    return len(found) == 2 and not any(map(any, found))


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
            if _within_cap(lease) and (
                slot := _take_slot(Slot.objects.filter(unit=lease.unit_id, free=True))
            ):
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
        if sql.update(Slot, {"id": slot, "free": True}, free=False):
            fields = {
                "unit_id": unit,
                "slot_id": slot,
                "layout": lay_out(unit),
                "expires_at": _deadline(pool),
            }
            return Lease.objects.create(enrolment=enrolment, **fields)
    return None


def take_private(enrolment: Enrolment) -> Lease:
    """A lease on a new unit that only this participant sees and no quota counts. Hold `lock`."""
    unit = Unit.objects.create(pool=enrolment.pool, private=True)
    return enrolment.leases.create(unit=unit, expires_at=_deadline(enrolment.pool))


def save_draft(lease: Lease, number: int, revision: int, fields: Mapping[str, Any]) -> bool:
    """Keep a draft of answer `number`, unless a later revision or the answer itself is already here."""
    this = Lease.objects.filter(pk=lease.pk, answer_count=number - 1)
    deadline = max(lease.expires_at, _deadline(lease.enrolment.pool))
    if this.filter(draft_revision__lt=revision).update(
        draft=fields, draft_revision=revision, expires_at=deadline
    ):
        return True
    # A retry of a save whose reply was lost.
    return this.values_list("draft_revision", "draft").first() == (revision, fields)


def submit(lease: Lease, number: int, payload: Mapping[str, Any], *, seat: bool = True) -> bool:
    """Store answer `number`, whatever has become of the lease. False for a repeat: the first one stands.

    Call it inside the transaction that stores what the answer means. Afterwards the lease is done or, when
    it may have no slot, surplus. Without `seat` the answer is only kept, and the lease stays as it is.
    """
    welcome = lock(lease.enrolment)
    reload(lease)
    if 0 < number <= lease.answer_count:
        return False
    if number != lease.answer_count + 1:
        raise Refused("This page is out of date. Reload it and try again.")
    answered = {"answer_count": number, "draft": payload}
    if not seat:
        _move(lease, lease.state, **answered)
    elif lease.state in Lease.HOLDING:
        _move(lease, State.DONE, usable=True, **answered)
    else:
        _move(lease, State.SURPLUS, usable=_within_cap(lease), **answered)
        if welcome and lease.usable and lease.enrolment.pool.state == Pool.State.OPEN:
            _seat(lease)
    Answer.objects.create(lease=lease, number=number, payload=payload)
    return True


def reload(lease: Lease) -> None:
    """Lock the lease, and read where it stands now. Hold `lock`."""
    statement = "SELECT state, slot_id, answer_count FROM annotate_lease WHERE id = %s"
    if not (found := sql.rows(statement, lease.pk, lock=LOCK)):
        raise Refused("This task no longer exists.")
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
            Slot.objects.filter(pk=held).update(free=True)
            _promote(Lease.objects.filter(unit=lease.unit_id))


@transaction.atomic
def restore(leases: QuerySet[Lease]) -> None:
    """Let these leases' answers count again. Each keeps or takes a slot or, failing that, is surplus."""
    answered = leases.filter(usable=True, answer_count__gt=0).exclude(state=State.DONE)
    for lease in answered.select_for_update(of=["self"], no_key=True).order_by("pk"):
        _seat(lease)


def expire() -> None:
    overdue = Lease.objects.filter(state=State.OPEN, expires_at__lt=timezone.now())
    for pk in list(overdue.values_list("pk", flat=True)):
        release(overdue.filter(pk=pk), State.EXPIRED)


def _seat(lease: Lease) -> None:
    if lease.slot_id is None or lease.state in Lease.HOLDING:
        _move(lease, State.DONE)
    elif slot := _take_slot(Slot.objects.filter(unit=lease.unit_id, free=True)):
        _move(lease, State.DONE, slot_id=slot.pk)
    else:
        _move(lease, State.SURPLUS)


def _take_slot(free: QuerySet[Slot]) -> Slot | None:
    while slot := free.select_for_update(of=["self"], no_key=True, skip_locked=True).order_by("pk").first():
        if Slot.objects.filter(pk=slot.pk, free=True).update(free=False):
            return slot
    return None


def _promote(leases: QuerySet[Lease]) -> None:
    """Give free slots to the surplus answers among these, the oldest first."""
    waiting = leases.filter(
        state=State.SURPLUS,
        usable=True,
        enrolment__excluded=False,
        enrolment__participant__banned=False,
        enrolment__pool__state=Pool.State.OPEN,
    ).exclude(enrolment__ended=Enrolment.Ended.LEFT)
    for lease in waiting.select_for_update(of=["self"], no_key=True, skip_locked=True).order_by("pk"):
        _seat(lease)


def _within_cap(lease: Lease) -> bool:
    """Whether a lease that holds no slot may take one. An answered one is in its holder's count already."""
    return bool(lease.answer_count) or lease.slot_id is None or room(lease.enrolment) != 0


def _move(lease: Lease, state: str, **fields: Any) -> None:
    if not sql.update(Lease, {"id": lease.pk, "state": lease.state}, state=state, **fields):
        raise Refused("This task changed a moment ago. Reload the page and try again.")
    for name, value in {"state": state, **fields}.items():
        setattr(lease, name, value)


def _deadline(pool: Pool) -> datetime:
    return timezone.now() + timedelta(minutes=pool.lease_minutes)
