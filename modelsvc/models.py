"""The tables of jobs, workers and artifacts."""

import uuid

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """Work for a worker. Its state is kept in this row alone, and a broker message carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=50)
    queue = models.CharField(max_length=20)
    title = models.CharField(max_length=300)
    # What the job belongs to, in the caller's own terms, such as "corpus:3".
    scope = models.CharField(max_length=50, db_index=True)
    params = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # It rises with every claim, so a worker can tell when another has taken the job over.
    attempt = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    # The job's answer, if that is stored nowhere else.
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    # When it was last sent to the broker or, while it runs, its last heartbeat.
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "touched_at"])]

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE


class Worker(models.Model):
    """A worker process that has reported in."""

    name = models.CharField(max_length=200, unique=True)
    queue = models.CharField(max_length=20)
    devices = models.CharField(max_length=500, blank=True)
    seen_at = models.DateTimeField()


class Artifact(models.Model):
    """An immutable folder of files, with a manifest that says how it was made."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=50)
    manifest = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
