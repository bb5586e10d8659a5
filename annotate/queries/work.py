"""What work is left, for a participant and for a pool."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

from django.db.models import Count, Q, QuerySet

from annotate.models import Enrolment, Lease, Pool, Slot, Study
from annotate.queries import counting, sql
from annotate.queries.languages import pool_with_language

Idle = Literal["excluded", "draft", "closed", "busy", "done", "full", "unqualified", "left", "stopped"]
# This participant has not had the unit of the row `mine`, and did not write what is in it.
_NEW = """NOT EXISTS (SELECT 1 FROM annotate_lease WHERE enrolment_id = %s AND unit_id = mine.unit_id)
    AND NOT EXISTS (SELECT 1 FROM annotate_unit_barred WHERE unit_id = mine.unit_id
    AND participant_id IN (%s, %s))"""
# The slot is one for this participant's panel, and not one that was added for raters who came after them.
_FOR_THEM = "panel = %s AND after_enrolment < %s"


@dataclass(frozen=True)
class PoolProgress:
    done: int
    wanted: int
    leased: int
    surplus: int


Progress = PoolProgress  # Its name in release 0.1.


@dataclass(frozen=True)
class TaskPosition:
    number: int
    # Known only where each person has a cap.
    total: int | None

    @property
    def is_last(self) -> bool:
        return self.number == self.total


def personal_place(key: str, kind: str) -> Enrolment | None:
    """The enrolment behind a link, with its pool and, for a rater, the study."""
    enrolment = sql.first(Enrolment, '"key" = %s', key)
    if not enrolment or not (pool := pool_with_language(enrolment.pool_id)) or pool.kind != kind:
        return None
    enrolment.pool = pool
    if kind == Pool.Kind.RATING:
        pool.study = copy(_study(pool.key))
    return enrolment


@lru_cache(100)
def _study(pool_key: str) -> Study:
    """Load a study and parse its design. A study never changes, so each process does this once."""
    study = Study.objects.select_related("corpus").get(pool__key=pool_key)
    assert study.design  # Reading the property parses the design and caches it.
    return study


def lease_of(enrolment: Enrolment, pk: int) -> Lease | None:
    if lease := sql.first(Lease, "id = %s AND enrolment_id = %s", pk, enrolment.pk):
        lease.enrolment = enrolment
    return lease


def unanswered_leases(enrolment: Enrolment) -> list[tuple[int, str]]:
    """The ids and states of a participant's open and expired leases."""
    statement = (
        "SELECT id, state FROM annotate_lease WHERE enrolment_id = %s AND state IN ('open', 'expired')"
    )
    return sql.rows(statement, enrolment.pk)


def free_slots(enrolment: Enrolment, limit: int, lock: str = "") -> list[tuple[int, int]]:
    """The ids of the next slots that they could take, and of their units. Their own come first."""
    return _free(enrolment, "id, unit_id", limit, lock)


def _free(enrolment: Enrolment, columns: str, limit: int, lock: str = "") -> list[tuple]:
    """Each of the two statements has an index to itself, so nobody's search passes over another's share."""
    sources = [
        ("reserved_for_id = %s AND reserved_for_id IS NOT NULL", enrolment.pk),
        ("pool_id = %s AND reserved_for_id IS NULL", enrolment.pool_id),
    ]
    found: list[tuple] = []
    for source, owner in sources:
        if len(found) < limit:
            statement = f"""SELECT {columns} FROM annotate_slot mine
                WHERE {source} AND free AND {_FOR_THEM} AND {_NEW} ORDER BY unit_id LIMIT %s"""
            values = (owner, enrolment.slot_panel, enrolment.pk, *_new_parameters(enrolment))
            found += sql.rows(statement, *values, limit - len(found), lock=lock)
    return found


def slots_for(lease: Lease) -> QuerySet[Slot]:
    """The free slots that an answer to this lease could fill."""
    rater = lease.enrolment
    return Slot.objects.filter(
        unit=lease.unit_id, free=True, panel=rater.slot_panel, after_enrolment__lt=rater.pk
    )


def slots_to_deal(lease: Lease) -> QuerySet[Slot]:
    """Those of `slots_for` that are not reserved for someone else."""
    return slots_for(lease).filter(Q(reserved_for=None) | Q(reserved_for=lease.enrolment_id))


def why_idle(enrolment: Enrolment) -> Idle:
    """Why there is no lease for this participant now."""
    pool = enrolment.pool
    if enrolment.ended in (Enrolment.Ended.LEFT, Enrolment.Ended.UNQUALIFIED):
        return cast(Idle, enrolment.ended)
    if enrolment.excluded or enrolment.participant.banned:
        return "excluded"
    if enrolment.ended:
        return "done" if enrolment.ended == Enrolment.Ended.FINISHED else "stopped"
    if pool.state == Pool.State.DRAFT:
        return "draft"
    done = answered(enrolment)
    if pool.state == Pool.State.CLOSED:
        return "done" if done else "closed"
    expired = """SELECT 1 FROM annotate_lease
        WHERE enrolment_id = %s AND unit_id = mine.unit_id AND state = 'expired' """
    wanted = f"pool_id = %s AND {_FOR_THEM} AND ({_NEW} OR EXISTS ({expired}))"
    values = (pool.pk, enrolment.slot_panel, enrolment.pk, *_new_parameters(enrolment), enrolment.pk)
    held = f"""SELECT 1 FROM annotate_lease mine JOIN annotate_slot slot ON slot.id = mine.slot_id
        WHERE mine.state = 'open' AND {wanted}"""
    # Someone who has done their part does not wait for what is in another's share.
    if done:
        statements = [f"{held} AND reserved_for_id IS NULL"]
    else:
        reserved = f"SELECT 1 FROM annotate_slot mine WHERE free AND reserved_for_id IS NOT NULL AND {wanted}"
        statements = [held, reserved]
    if room(enrolment) != 0 and any(sql.rows(f"{statement} LIMIT 1", *values) for statement in statements):
        return "busy"
    return "done" if done else "full"


def has_work_ahead(enrolment: Enrolment) -> bool:
    """Whether they hold an unanswered task, could take one, or could once somebody else lets it go."""
    unanswered = enrolment.leases.filter(answer_count=0)
    if unanswered.filter(state=Lease.State.OPEN).exists():
        return True
    if enrolment.pool.state != Pool.State.OPEN or room(enrolment) == 0:
        return False
    expired = unanswered.filter(state=Lease.State.EXPIRED, unit__slots__free=True)
    if free_slots(enrolment, 1) or any(slots_to_deal(lease).exists() for lease in expired):
        return True
    return why_idle(enrolment) == "busy"


def cap_reached(enrolment: Enrolment) -> bool:
    """Whether they have answered as many units as one person may."""
    cap = enrolment.pool.units_per_person
    if not cap:
        return False
    return enrolment.leases.filter(answer_count__gt=0, slot__isnull=False).count() >= cap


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
    if (allowed := room(enrolment)) is not None:
        limit = min(limit, allowed)
    return len(set(_free(enrolment, "DISTINCT unit_id", limit)))


def task_position(lease: Lease) -> TaskPosition | None:
    """Which of its holder's tasks this is, and of how many. None for one that they have given up."""
    enrolment = lease.enrolment
    theirs = enrolment.leases.filter(Q(state=Lease.State.OPEN) | Q(answer_count__gt=0), over_cap=False)
    ids = list(theirs.order_by("pk").values_list("pk", flat=True))
    if lease.pk not in ids:
        return None
    total = None
    if cap := enrolment.pool.units_per_person:
        total = len(ids) if enrolment.ended else len(ids) + units_left(enrolment, cap)
    return TaskPosition(ids.index(lease.pk) + 1, total)


def progress(pool: Pool) -> PoolProgress:
    leases = Lease.objects.filter(slot__pool=pool).exclude(counting.barred())
    states = dict(leases.values_list("state").annotate(Count("pk")))
    wanted = pool.slots.filter(unit__withdrawn=False).count()
    return PoolProgress(states.get("done", 0), wanted, states.get("open", 0), states.get("surplus", 0))


def _new_parameters(enrolment: Enrolment) -> tuple[int, int, int]:
    """The values for `_NEW`."""
    return enrolment.pk, enrolment.participant_id, enrolment.alias_id or enrolment.participant_id


def drafts_left_behind(enrolment: Enrolment) -> list[Lease]:
    """A writer's tasks that ran out of time with text in them."""
    expired = enrolment.leases.filter(state=Lease.State.EXPIRED, answer_count=0).order_by("pk")
    return [
        lease
        for lease in expired
        if any(text.strip() for name, text in lease.draft.items() if name.startswith("summary"))
    ]


def has_skipped(enrolment: Enrolment) -> bool:
    return enrolment.leases.filter(state=Lease.State.RELEASED, answer_count=0).exists()
