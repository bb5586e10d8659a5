"""Recording what became of the decisions and bonuses that a job sends to Prolific."""

from django.db.models import QuerySet

from annotate.actions import accounting
from annotate.models import Bonus, Recruitment, Visit
from modelsvc.models import Job

State = Bonus.State


def clear_decision(visit: Visit, job: Job) -> None:
    """The job has sent this decision. A newer decision belongs to another job, and stays."""
    Visit.objects.filter(pk=visit.pk, decision_job=job).update(decision=None, decision_job=None)


def mark_sending(recruitment: Recruitment, bonuses: QuerySet[Bonus], job: Job, batch: str) -> int:
    """Returns how many of them were still queued for this job. Call it in one of the job's steps."""
    accounting.lock(recruitment)
    return bonuses.filter(job=job, state=State.QUEUED).update(state=State.SENDING, batch=batch)


def mark_paid(bonuses: QuerySet[Bonus]) -> None:
    bonuses.update(state=State.PAID)


def mark_refused(bonuses: QuerySet[Bonus], reason: str) -> None:
    """Prolific refused them. They stay with their job, so that "Try again" sends them."""
    bonuses.update(state=State.FAILED, batch="", error=f"No bonus was sent: {reason}")


def drop(bonuses: QuerySet[Bonus], reason: str) -> None:
    """They are no longer due, so "Try again" must not send them."""
    bonuses.update(state=State.FAILED, job=None, error=f"No bonus was sent: {reason}")
