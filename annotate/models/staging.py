"""Rows that an import has stored, but that nobody else may see until the whole import is in.

A long import cannot be one transaction, since on SQLite that would keep every participant waiting. Its rows
carry the id of its `Staging` row instead, and the models' managers hide them for as long as that row exists.
Deleting it publishes all of them at once. `actions/staging.py` does the work.
"""

import secrets
from contextvars import ContextVar
from typing import Any

from django.db import models
from django.db.models.expressions import RawSQL
from django.utils import timezone

from annotate.models.projects import Project

# The id of the staging that this thread is filling. It sees those rows, and the rows that it makes join them.
filling: ContextVar[int | None] = ContextVar("filling", default=None)


def new_staging_id() -> int:
    """Published rows keep their id, so it must never be used again, not even after a restore."""
    return secrets.randbits(62)


def staging_being_filled() -> int | None:
    return filling.get()


class Staging(models.Model):
    """An import that is under way, or one that was interrupted and whose rows have yet to be cleared away."""

    id = models.BigIntegerField(primary_key=True, default=new_staging_id)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    corpus_name = models.CharField(max_length=100)
    # Its last heartbeat.
    touched_at = models.DateTimeField(default=timezone.now)
    abandoned = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "corpus_name"], name="one_import_a_corpus")]


class PublishedManager(models.Manager):
    def get_queryset(self) -> Any:
        # Nearly every query starts here, and plain SQL is far quicker to build than a queryset.
        others = RawSQL("SELECT id FROM annotate_staging WHERE id <> %s", [filling.get() or 0])
        return super().get_queryset().exclude(staged_by__in=others)


class Stageable(models.Model):
    staged_by = models.BigIntegerField(null=True, default=staging_being_filled, editable=False)

    objects = PublishedManager()

    class Meta:
        abstract = True
