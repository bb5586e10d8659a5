"""Recruiting and paying participants. Money is in cents or pence."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.work import Enrolment, Pool
from modelsvc.models import Job


class Recruitment(models.Model):
    """How strangers enter a campaign or a study, and what they are promised."""

    pool = models.OneToOneField(Pool, models.CASCADE, related_name="recruitment")
    # Both are empty for a plain link.
    prolific_study = models.CharField(max_length=64, blank=True)
    prolific_code = models.CharField(max_length=64, blank=True)
    consent = models.TextField()
    good_example = models.TextField(blank=True)
    bad_example = models.TextField(blank=True)
    # Questions, as `annotate.designs.quiz` reads them.
    qualification = models.TextField(blank=True)
    currency = models.CharField(max_length=3, default="USD")
    reward = models.PositiveIntegerField(default=0)
    per_task = models.PositiveIntegerField(default=0)
    floor = models.PositiveIntegerField(default=1200)
    synced_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("crowd", args=[self.pool_id])

    @property
    def scope(self) -> str:
        return f"pool:{self.pool_id}"


class Visit(models.Model):
    """One person's part in a recruitment, as we and the recruiter each record it.

    A visit without an enrolment is known only to the recruiter, or belongs to someone who was erased.
    """

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="visits")
    enrolment = models.OneToOneField(Enrolment, models.SET_NULL, null=True, related_name="visit")
    consented_at = models.DateTimeField(null=True)
    # They failed the qualification task once, and may try once more.
    second_chance = models.BooleanField(default=False, db_default=False)
    finished_at = models.DateTimeField(null=True)
    # Given on finishing: personal for a plain link, and the study's for Prolific.
    code = models.CharField(max_length=64, blank=True)
    # Prolific's side. None of it is exported.
    submission = models.CharField(max_length=64, blank=True)
    person = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=30, blank=True)
    entered_code = models.CharField(max_length=200, blank=True)
    seconds = models.PositiveIntegerField(null=True)
    their_bonuses = models.PositiveIntegerField(null=True)
    # The part of `their_bonuses` that was not paid from here.
    outside_bonuses = models.PositiveIntegerField(default=0)
    # The hash of an erased person's submission id, kept so that a poll does not add them again.
    erased = models.CharField(max_length=64, blank=True)
    # How many tasks an erased person was paid for, since their leases are gone.
    erased_tasks = models.PositiveIntegerField(default=0, db_default=0)
    # A researcher's approval or rejection, as the body to send, until it has been sent.
    decision = models.JSONField(null=True)
    # Only this job sends the decision, so cancelling the job stops it.
    decision_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Why Prolific refused the last decision.
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["recruitment", "submission"],
                condition=~models.Q(submission=""),
                name="one_visit_a_submission",
            )
        ]

    @property
    def on_prolific(self) -> bool:
        """Whether they came through Prolific. After an erasure, only the status shows that."""
        return bool(self.submission or self.status)

    @property
    def action_under_way(self) -> str:
        """The decision that is being sent to Prolific now: "APPROVE", "REJECT" or none."""
        if self.decision and self.decision_job and self.decision_job.active:
            return self.decision["action"]
        return ""


class PaymentBatch(models.Model):
    """One payments file. Its rows are fixed when it is made, and it is recorded as paid whole, or undone."""

    class State(models.TextChoices):
        OPEN = "open", "Not yet recorded as paid"
        PAID = "paid"
        UNDONE = "undone"

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="batches")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # Made by the upgrade from release 0.1. An open one holds rewards that may or may not have been paid.
    from_upgrade = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recruitment", "number"], name="one_batch_a_number")]


class Bonus(models.Model):
    """One payment to one person: a bonus through Prolific, or a row of a payments file.

    Prolific pays again if it is asked again, so a bonus is queued anew only after a clear refusal.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        # Recorded before the request is made or the file is handed out. A person must say how it ended.
        SENDING = "sending"
        PAID = "paid"
        # Refused, withdrawn or undone. No money moved.
        FAILED = "failed"

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="bonuses")
    # The pay for tasks and any top-up.
    amount = models.PositiveIntegerField()
    # The reward for finishing, beside `amount`. Only a file holds one: Prolific pays it on approval.
    reward = models.PositiveIntegerField(default=0, db_default=0)
    # The whole top-up that the person has been granted once this payment stands.
    top_up = models.PositiveIntegerField(default=0, db_default=0)
    # How many tasks they had done when it was ordered. Release 0.1 did not record that.
    tasks = models.PositiveIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    payment_batch = models.ForeignKey(PaymentBatch, models.CASCADE, null=True, related_name="payments")
    # Only this job sends it to Prolific.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Prolific's id for the request that held it.
    batch = models.CharField(max_length=64, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def total(self) -> int:
        return self.reward + self.amount
