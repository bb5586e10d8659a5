"""Storing an import in short transactions, and publishing it in one. See also `models/staging.py`."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import IntegrityError, connection, transaction
from django.db.models import Model, Q
from django.utils import timezone

from annotate import models
from annotate.errors import Refused
from annotate.models import Corpus, Project, Staging, sql_writes
from annotate.models.staging import filling
from modelsvc import runner

# An import that has not been heard from for this many of a job's stale periods has died.
STALE_PERIODS = 2
DELETED_AT_ONCE = 200
_STUDY = "pool__study__staged_by"
# What an import can store, each with its path to the staging's id. Rows come before those that they refer to.
_STAGED: list[tuple[type[Model], str]] = [
    (models.Rating, f"lease__unit__{_STUDY}"),
    (models.Unit, _STUDY),
    (models.Item, "study__staged_by"),
    (models.Participant, f"enrolments__{_STUDY}"),
    (models.Pool, "study__staged_by"),
    (models.Output, "staged_by"),
    (models.System, "staged_by"),
    (models.Task, "staged_by"),
    (models.Article, "staged_by"),
    (models.Corpus, "staged_by"),
]


class Stage:
    """One import, as the code that stores its rows sees it."""

    def __init__(self, row: Staging, atomic: Callable[[], AbstractContextManager]) -> None:
        self._mine = Staging.objects.filter(pk=row.pk, abandoned=False)
        self._atomic = atomic
        self._next_step = 0.0
        # New values for the fields of rows that everyone can see. They are stored as the import is published.
        self.changes: dict[tuple[type[Model], int], dict[str, Any]] = {}
        # What else must happen in that last transaction.
        self.at_the_end: list[Callable[[], object]] = []
        # And what must wait until everyone can see the rows, and needs no transaction.
        self.afterwards: list[Callable[[], object]] = []

    def touch(self) -> int:
        return self._mine.update(touched_at=timezone.now())

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction for a few hundred rows."""
        time.sleep(max(0, self._next_step - time.monotonic()))
        with self._atomic():
            if not self.touch():
                raise Refused("The import stood still for too long, so nothing was stored. Try it again.")
            start = time.monotonic()
            yield
        # SQLite has no queue for its lock. Those who wait only try now and then, so they need a gap.
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            self._next_step = time.monotonic() + (time.monotonic() - start) / 2

    def publish(self) -> None:
        store_changes = sql_writes.prepared_updates(self.changes)
        with self.step():
            store_changes()
            for action in self.at_the_end:
                action()
            self._mine.delete()


_current: ContextVar[Stage | None] = ContextVar("stage", default=None)


@contextmanager
def staged(
    project: Project, corpus_name: str, atomic: Callable[[], AbstractContextManager]
) -> Iterator[Stage]:
    """What the block stores is published if it ends without an error, and cleared away if it does not.

    Inside another such block, it joins that one's import.
    """
    if outer := _current.get():
        yield outer
        return
    row = _begin(project, corpus_name)
    stage = Stage(row, atomic)
    # A caller's own transaction cannot be seen by the heartbeat's thread, and needs no heartbeat.
    heartbeat = None if connection.in_atomic_block else runner.heartbeat(stage.touch)
    filling.set(row.pk)
    _current.set(stage)
    try:
        yield stage
        stage.publish()
    except BaseException:
        # If this fails too, the rows stay hidden until the sweeper or the next import clears them away.
        with suppress(DatabaseError):
            _discard(row.pk)
        raise
    finally:
        filling.set(None)
        _current.set(None)
        if heartbeat:
            heartbeat.set()
    for action in stage.afterwards:
        action()


def _begin(project: Project, corpus_name: str) -> Staging:
    """Wait for a short import into the same corpus, or until an interrupted one is known to be dead."""
    deadline = time.monotonic() + (STALE_PERIODS + 1) * settings.JOB_STALE_SECONDS
    while True:
        clear_away()
        with suppress(IntegrityError), transaction.atomic():
            return Staging.objects.create(project=project, corpus_name=corpus_name)
        if connection.in_atomic_block or time.monotonic() > deadline:
            raise Refused(_busy(corpus_name))
        time.sleep(0.2)


def _busy(corpus_name: str) -> str:
    return f"Another file is being imported into “{corpus_name}”. Try again when that has finished."


def require_no_import(corpus: Corpus) -> None:
    """For whoever adds articles without staging them, and could not see those that an import has added."""
    if Staging.objects.filter(project=corpus.project_id, corpus_name=corpus.name).exists():
        raise Refused(_busy(corpus.name))


def clear_away() -> None:
    """Delete what interrupted imports have left."""
    stale = timezone.now() - timedelta(seconds=STALE_PERIODS * settings.JOB_STALE_SECONDS)
    for pk in Staging.objects.filter(Q(touched_at__lt=stale) | Q(abandoned=True)).values_list(
        "pk", flat=True
    ):
        _discard(pk)


def _discard(staging_id: int) -> None:
    if not Staging.objects.filter(pk=staging_id).update(abandoned=True):
        return  # It was published after all.
    for model, path in _STAGED:
        ids = list(model._base_manager.filter(**{path: staging_id}).values_list("pk", flat=True))
        for first in range(0, len(ids), DELETED_AT_ONCE):
            start = time.monotonic()
            model._base_manager.filter(pk__in=ids[first : first + DELETED_AT_ONCE]).only("pk").delete()
            time.sleep((time.monotonic() - start) / 2)
    Staging.objects.filter(pk=staging_id).delete()
