"""Recruiting and paying participants. Money is in cents or pence."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.work import Enrolment, Pool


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
    """One person's part, as we and the recruiter each have it. Without an enrolment, only they do."""

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="visits")
    enrolment = models.OneToOneField(Enrolment, models.SET_NULL, null=True, related_name="visit")
    consented_at = models.DateTimeField(null=True)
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
    # Of those, what was not paid from here.
    outside_bonuses = models.PositiveIntegerField(default=0)
    # In place of an erased person's submission: its hash, so that no poll brings them back.
    erased = models.CharField(max_length=64, blank=True)
    # A researcher's approval or rejection, as the body to send, until it has been sent.
    decision = models.JSONField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["recruitment", "submission"],
                condition=~models.Q(submission=""),
                name="one_visit_a_submission",
            )
        ]


class Bonus(models.Model):
    """Prolific pays again if it is asked again, so a bonus leaves "queued" once and never returns."""

    class State(models.TextChoices):
        QUEUED = "queued"
        # Recorded before the request. One that stays so may or may not be paid: a person must look.
        SENDING = "sending"
        PAID = "paid"
        FAILED = "failed"

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="bonuses")
    amount = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    batch = models.CharField(max_length=64, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
