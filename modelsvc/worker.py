"""A worker process: one queue, one job at a time."""

import logging
import os
import socket
import warnings

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.utils import timezone
from django.utils.module_loading import import_string

from ctrlsum.machine import what_jobs_use
from modelsvc import runner
from modelsvc.celery import TASK, app
from modelsvc.faults import explain
from modelsvc.models import Worker

logger = logging.getLogger(__name__)


@app.task(name=TASK)
def run_job(job_id: int) -> None:
    close_old_connections()
    try:
        runner.execute(job_id)
    except DatabaseError as error:
        logger.warning("Job %s waits for the sweeper: %s", job_id, explain(error))


def serve(queue: str) -> None:
    """Run one queue's jobs until the process is stopped."""
    niceness, warm_up = settings.JOB_QUEUES[queue]
    os.nice(niceness)
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"

    about = {"queue": queue, "devices": "It needs no model."}
    if queue not in settings.QUEUES_WITHOUT_MODELS:
        about["devices"] = what_jobs_use()[:500]

    def report() -> None:
        Worker.objects.update_or_create(name=name, defaults=about | {"seen_at": timezone.now()})

    report()
    runner.heartbeat(report)
    if warm_up:
        try:
            import_string(warm_up)()
        except (OSError, runner.JobError) as error:
            logger.warning("The %s worker will load its models at the first job: %s", queue, error)
    # Under root, as in most containers, Celery prints a page about it. Our messages are never pickles.
    warnings.simplefilter("ignore", SecurityWarning)
    # The solo pool runs jobs in this process, so models stay loaded and nothing forks under torch.
    app.Worker(
        hostname=name,
        queues=[queue],
        pool_cls="solo",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
