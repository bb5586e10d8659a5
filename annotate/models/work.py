"""The tables of the work engine, which writing and rating share.

A pool has units of work, a unit has a slot for each answer wanted, and a lease gives a slot to one
participant.
"""

import secrets
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotate.models.projects import Project

if TYPE_CHECKING:
    from annotate.models import Campaign, Study


def new_key() -> str:
    return secrets.token_hex(8)


def new_pseudonym() -> str:
    return "P-" + "".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(8))


class Participant(models.Model):
    """A writer or a rater. Exports know them by pseudonym only."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=12, unique=True, default=new_pseudonym)
    banned = models.BooleanField(default=False)


class Pool(models.Model):
    """The work of one campaign or study."""

    class Kind(models.TextChoices):
        WRITING = "writing"
        RATING = "rating"

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="pools")
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=16, unique=True, default=new_key)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    answers_per_unit = models.PositiveSmallIntegerField()
    # Put away: it is listed apart, and cannot be opened. Its answers count as before.
    archived = models.BooleanField(default=False, db_default=False)
    lease_minutes = models.PositiveIntegerField(default=60)
    units_per_person = models.PositiveIntegerField(null=True)
    # The panels that were added with slots of their own, each with the answers that it gives to a unit.
    own_panels = models.JSONField(default=dict, db_default={})
    # The panel of those who come by the shared link.
    crowd_panel = models.CharField(max_length=50, blank=True, db_default="")

    @property
    def owner(self) -> "Campaign | Study":
        return self.campaign if self.kind == Pool.Kind.WRITING else self.study


class Enrolment(models.Model):
    """A participant's place in a pool. Its key, signed, is their personal link."""

    class Ended(models.TextChoices):
        FINISHED = "finished"
        UNQUALIFIED = "unqualified", "Did not qualify"
        LEFT = "left"
        # Given no more tasks although they did not finish. Their answers count.
        STOPPED = "stopped"

    class Share(models.TextChoices):
        HELD = "held"
        # They stayed away, so their share went to whoever wants it.
        PASSED_ON = "passed_on"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="enrolments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="enrolments")
    key = models.CharField(max_length=16, unique=True, default=new_key)
    # The researcher's name for the person, never exported.
    label = models.CharField(max_length=200, blank=True)
    # Results are reported for each panel, such as "expert" or "crowd".
    panel = models.CharField(max_length=50, blank=True)
    # Counts from 0 in each study, and staggers the order in which raters see systems.
    sequence = models.PositiveIntegerField(default=0)
    # The writer whose browser opened this link. Their summaries are not dealt to this rater.
    alias = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    # For each practice screen that they have tried, [right, asked] at the first try.
    practice = models.JSONField(default=list)
    # How many screens they have been dealt: for each page of the design, by its number, and of "checks".
    # `designs.gold` adds a count of each page's gold items.
    dealt = models.JSONField(default=dict)
    revoked = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    # Why a recruited person gets no more work.
    ended = models.CharField(max_length=12, choices=Ended, blank=True)
    # Empty for someone who takes whatever work is free, and has no even share of it.
    share = models.CharField(max_length=10, choices=Share, blank=True, db_default="")
    # When the slots that are reserved for them go to others, unless they have come back.
    reserved_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pool", "participant"], name="one_enrolment_a_pool")]

    def get_absolute_url(self) -> str:
        return reverse("write" if self.pool.kind == Pool.Kind.WRITING else "rate", args=[self.key])

    @property
    def slot_panel(self) -> str:
        """The `Slot.panel` of the slots that they may fill."""
        return self.panel if self.panel in self.pool.own_panels else ""


class Unit(models.Model):
    """One article to write about, or one screen to rate."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="units")
    # Made for one participant, outside the pool's quota.
    private = models.BooleanField(default=False)
    # Taken out of the pool, because its item was dropped or shows the text of a writer who has been erased.
    withdrawn = models.BooleanField(default=False, db_default=False)
    barred = models.ManyToManyField(Participant, related_name="+")


class Slot(models.Model):
    """A place for one answer to a unit."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="slots")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="slots")
    # This repeats what the leases imply, and changes in the same transaction as they do. It makes finding a
    # free slot one index look-up.
    free = models.BooleanField(default=True)
    # One of the pool's `own_panels`, or empty for a slot that all other participants share.
    panel = models.CharField(max_length=50, blank=True, db_default="")
    # Only an enrolment with a higher id may fill it. This keeps a slot for the raters who were added with it.
    after_enrolment = models.PositiveBigIntegerField(default=0, db_default=0)
    # Nobody else is dealt it. It is in this rater's share, or waits for them while they practise.
    reserved_for = models.ForeignKey(
        Enrolment, models.SET_NULL, null=True, db_index=False, related_name="reserved_slots"
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["pool", "unit"], condition=Q(free=True, reserved_for=None), name="unreserved_slots"
            ),
            models.Index(
                fields=["reserved_for", "unit"],
                condition=Q(free=True, reserved_for__isnull=False),
                name="reserved_slots",
            ),
        ]


class Lease(models.Model):
    """One participant's hold on one unit, with their draft."""

    class State(models.TextChoices):
        OPEN = "open"  # Holds a slot until it expires.
        DONE = "done"  # Answered, and holds its slot for good.
        EXPIRED = "expired"
        RELEASED = "released"  # Skipped, rejected, reported as broken, or ended by a ban.
        SURPLUS = "surplus"  # Answered, and holds no slot. `queries.counting` says why.

    HOLDING = (State.OPEN, State.DONE)

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="leases")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="leases")
    # Empty for a private unit.
    slot = models.ForeignKey(Slot, models.CASCADE, null=True, related_name="leases")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    expires_at = models.DateTimeField()
    # For rating: at each position on the screen, the ids of the candidates that share that text.
    layout: Any = models.JSONField(null=True)
    answer_count = models.PositiveSmallIntegerField(default=0)
    # False for an answer that must not fill a slot: a rejected one, or a report of a broken item.
    usable = models.BooleanField(default=True)
    # Answered after its holder had done all the tasks that one person may. It is kept, and earns nothing.
    over_cap = models.BooleanField(default=False, db_default=False)
    # Answered when it was no longer held and the pool had closed. It is kept and paid, and never counts.
    after_close = models.BooleanField(default=False, db_default=False)
    # When the rater first saw their own answers again. A repeat that follows could be copied from them.
    reopened_at = models.DateTimeField(null=True)
    # What the researcher wrote when handing a reported screen back. None if it was never handed back.
    handed_back = models.TextField(null=True)  # noqa: DJ001
    draft = models.JSONField(default=dict)
    draft_revision = models.PositiveIntegerField(default=0)
    # Which window wrote each field of the draft, and the texts that conflict with it: see `designs.draft`.
    draft_versions: Any = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["slot"], condition=Q(state__in=["open", "done"]), name="one_holder_a_slot"
            ),
            models.UniqueConstraint(fields=["enrolment", "unit"], name="one_lease_a_unit_and_person"),
        ]
        indexes = [models.Index(fields=["state", "expires_at"]), models.Index(fields=["enrolment", "state"])]


class Answer(models.Model):
    """What a participant submitted. Rows are added, never changed."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="answers")
    # 1, then 2 and up for a writer's revisions and a rater's corrections.
    number = models.PositiveSmallIntegerField()
    payload = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lease", "number"], name="one_answer_a_number")]
