"""The worker's side of a job: claim it, keep it alive, run its handler, commit once."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.module_loading import import_string

from ctrlsum.installation import advice_on
from modelsvc import jobs
from modelsvc.faults import explain
from modelsvc.models import Job

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 0.5


class JobError(Exception):
    """A failure that would recur if the job were tried again. Its message is shown to the researcher."""


class Superseded(Exception):
    """The job was cancelled, or handed to another worker."""


class Run:
    """One attempt at a job, as its handler sees it.

    A handler may run more than once, so it writes to the database only inside `step` and `finish`.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        # This matches the job's row only while this attempt is the current one.
        self.mine = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self._reported = 0.0

    def progress(self, done: int, total: int) -> None:
        if done == total or time.monotonic() - self._reported > PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self._update(done=done, total=total)

    def log(self, line: str) -> None:
        self._update(log=Concat("log", Value(line + "\n"), output_field=TextField()))

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction for partial results, open only to the current attempt."""
        with transaction.atomic():
            self._update()
            yield

    @contextmanager
    def finish(self) -> Iterator[None]:
        """The job's last transaction. Its writes commit together with the job's end, so they happen once."""
        with self.step():
            yield
            self.end()

    def end(self, result: Any = None) -> None:
        self.mine.update(state=Job.State.DONE, done=F("total"), error="", result=result)

    def _update(self, **fields: Any) -> None:
        if not self.mine.update(touched_at=timezone.now(), **fields):
            raise Superseded


def claim(job_id: int) -> Run | None:
    """Start a new attempt at a queued job. Returns None if the job is no longer queued."""
    with transaction.atomic():
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if not queued.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, touched_at=timezone.now()):
            return None
        return Run(Job.objects.get(pk=job_id))


def execute(job_id: int) -> None:
    """Run a job, and record how it ended. After an unexpected error it is queued again."""
    run = claim(job_id)
    if run is None:
        return
    stop = heartbeat(lambda: run.mine.update(touched_at=timezone.now()))
    try:
        _, handler = settings.JOB_KINDS[run.job.kind]
        import_string(handler)(run, **run.job.params)
        run.end()
    except Superseded:
        logger.info("Job %s was cancelled or taken over.", job_id)
    except JobError as error:
        run.mine.update(state=Job.State.FAILED, error=str(error).replace("\0", ""))
    except Exception as error:
        if what_to_install := advice_on(error):
            run.mine.update(state=Job.State.FAILED, error=what_to_install)
        else:
            logger.exception("Job %s failed.", job_id)
            jobs.requeue(run.mine, explain(error))
    finally:
        stop.set()


def heartbeat(beat: Callable[[], object]) -> threading.Event:
    """Call `beat` from a thread, often enough never to look stale, until the returned event is set."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(settings.JOB_STALE_SECONDS / 5):
            try:
                beat()
            except DatabaseError as error:
                logger.warning("Missed a heartbeat: %s", error)
                connection.close()
        connection.close()

    threading.Thread(target=loop, daemon=True).start()
    return stop
