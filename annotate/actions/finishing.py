"""Ending a recruited person's part, and giving them their completion code."""

import secrets

from django.db import transaction
from django.utils import timezone

from annotate.actions import work
from annotate.models import Enrolment, Lease, Visit
from annotate.queries import sql
from annotate.queries.crowd import working_seconds
from annotate.queries.work import has_work_ahead


@transaction.atomic
def finish(enrolment: Enrolment) -> None:
    """End a person's part and give them a completion code. A second call changes nothing.

    They must have sent at least one answer, whether or not it was accepted. A writer may still revise
    afterwards.
    """
    work.lock(enrolment)
    visit = Visit.objects.filter(enrolment=enrolment, finished_at=None).first()
    if visit and enrolment.leases.filter(answer_count__gt=0).exists():
        visit.code = visit.code or _new_code(visit)
        visit.finished_at = timezone.now()
        visit.seconds = visit.seconds or working_seconds(enrolment, visit.finished_at)
        visit.save(update_fields=["code", "finished_at", "seconds"])
        Enrolment.objects.filter(pk=enrolment.pk, ended="").update(ended=Enrolment.Ended.FINISHED)
        work.release(enrolment.leases.filter(state=Lease.State.OPEN, answer_count=0), Lease.State.EXPIRED)


@transaction.atomic
def give_code(enrolment: Enrolment) -> None:
    """Give someone who was banned or excluded a code for the work that they sent. They have not finished."""
    work.lock(enrolment)
    visit = Visit.objects.filter(enrolment=enrolment, code="").first()
    if visit and enrolment.leases.filter(answer_count__gt=0).exists():
        visit.code = _new_code(visit)
        visit.save(update_fields=["code"])


def _new_code(visit: Visit) -> str:
    # Someone who did not come through Prolific must not get the study's code.
    if visit.submission:
        return visit.recruitment.prolific_code
    return secrets.token_hex(5).upper()


def finish_if_done(enrolment: Enrolment) -> None:
    """Finish with the last answer, so that the reward never depends on opening one more page.

    Call it in the transaction that stores the answer.
    """
    unfinished = "SELECT 1 FROM annotate_visit WHERE enrolment_id = %s AND finished_at IS NULL"
    if sql.rows(unfinished, enrolment.pk) and work.lock(enrolment) and not has_work_ahead(enrolment):
        finish(enrolment)


def add_revising_time(enrolment: Enrolment) -> None:
    """Count a revision made after finishing as time worked, except on Prolific, which keeps its own time."""
    finished = Visit.objects.filter(enrolment=enrolment, submission="", finished_at__isnull=False)
    if finished.exists():
        finished.update(seconds=working_seconds(enrolment, timezone.now()))
