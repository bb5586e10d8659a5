"""Starting, stopping and recovering jobs. `runner` is the worker's side."""

import logging
import threading
from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, QuerySet, Value, When
from django.utils import timezone

from modelsvc.models import Job, Worker

logger = logging.getLogger(__name__)

MAX_FAILURES = 5
RESEND_BATCH = 100
# The longest that a request waits for the broker to take a message.
PUBLISH_SECONDS = 0.5
_free_senders = threading.BoundedSemaphore(8)


def enqueue(kind: str, *, title: str, scope: str, **params: Any) -> Job:
    """Insert a job in the caller's transaction, and wake a worker once that commits."""
    queue, _ = settings.JOB_KINDS[kind]
    job = Job.objects.create(kind=kind, queue=queue, title=title[:300], scope=scope, params=params)
    transaction.on_commit(lambda: _publish(job))
    return job


def cancel(job: Job) -> None:
    """Cancel a job. If it is running, it stops at its next progress report and stores nothing more."""
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)


def retry(job: Job) -> None:
    """Queue a failed or cancelled job again, with its failures forgotten."""
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(state=Job.State.QUEUED, failures=0, error="", touched_at=timezone.now()):
        transaction.on_commit(lambda: _publish(job))


def requeue(running: QuerySet[Job], error: str) -> None:
    """Count a failure against running jobs. The sweeper sends again those that have tries left."""
    running.update(
        state=Case(
            When(failures__gte=MAX_FAILURES - 1, then=Value(Job.State.FAILED)),
            default=Value(Job.State.QUEUED),
        ),
        failures=F("failures") + 1,
        error=error,
    )


def sweep() -> None:
    """Recover jobs whose worker died, and jobs whose message was lost."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    requeue(running.filter(touched_at__lt=_stale()), "The worker stopped before the job finished.")
    Worker.objects.filter(seen_at__lt=_stale()).delete()
    # A job that waits behind a busy worker is not lost: sending it again would only pile up messages.
    idle = live_workers() - Counter(running.values_list("queue", flat=True))
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=list(idle), touched_at__lt=_stale())
    for job in waiting.order_by("pk")[:RESEND_BATCH]:
        if waiting.filter(pk=job.pk).update(touched_at=timezone.now()):
            _publish(job)


def retry_failed(kind: str) -> None:
    """Retry failed jobs of a kind that nobody watches, after a pause in which the cause may have passed."""
    rested = timezone.now() - timedelta(seconds=6 * settings.JOB_STALE_SECONDS)
    for job in Job.objects.filter(state=Job.State.FAILED, touched_at__lt=rested, kind=kind)[:RESEND_BATCH]:
        retry(job)


def alive() -> QuerySet[Worker]:
    """The workers that have reported in recently."""
    return Worker.objects.filter(seen_at__gte=_stale())


def live_workers() -> Counter[str]:
    """How many workers serve each queue."""
    return Counter(alive().values_list("queue", flat=True))


def _stale() -> datetime:
    """The time before which a heartbeat counts as missed."""
    return timezone.now() - timedelta(seconds=settings.JOB_STALE_SECONDS)


def _publish(job: Job) -> None:
    """A broker that hangs holds up only a thread of its own. The sweeper makes up for a lost message."""
    if not settings.CELERY_BROKER_URL:
        return
    from modelsvc.celery import TASK, app  # Most commands send nothing, and Celery is slow to import.

    def send() -> None:
        try:
            app.send_task(TASK, args=[job.pk], queue=job.queue, retry=False)
        except Exception as error:  # Each transport raises its own kinds, and none may fail the request.
            logger.warning("Job %s waits for the sweeper: the broker refused it (%s).", job.pk, error)
        finally:
            _free_senders.release()

    if not _free_senders.acquire(blocking=False):
        logger.warning("Job %s waits for the sweeper: the broker is not answering.", job.pk)
        return
    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    sender.join(PUBLISH_SECONDS)
