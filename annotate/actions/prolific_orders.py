"""Recording what became of the decisions and bonuses that a job sends to Prolific."""

from django.db.models import QuerySet

from annotate.actions import accounting
from annotate.models import Bonus, Recruitment, Visit
from modelsvc.models import Job

State = Bonus.State


def clear_decision(visit: Visit, job: Job) -> None:
    """Clear a decision that this job has sent. A newer decision belongs to another job, and is kept."""
    Visit.objects.filter(pk=visit.pk, decision_job=job).update(decision=None, decision_job=None)


def mark_sending(recruitment: Recruitment, bonuses: QuerySet[Bonus], job: Job, batch: str) -> int:
    """Mark the bonuses still queued for this job as being sent, and count them. Call it in a job's step."""
    accounting.lock(recruitment)
    return bonuses.filter(job=job, state=State.QUEUED).update(state=State.SENDING, batch=batch)


def mark_paid(bonuses: QuerySet[Bonus]) -> None:
    bonuses.update(state=State.PAID)


def mark_refused(bonuses: QuerySet[Bonus], reason: str) -> None:
    """Record Prolific's refusal. The bonuses stay with their job, so that "Try again" sends them."""
    bonuses.update(state=State.FAILED, batch="", error=f"No bonus was sent: {reason}")


def drop(bonuses: QuerySet[Bonus], reason: str) -> None:
    """Detach bonuses that are no longer due from their job, so that "Try again" does not send them."""
    bonuses.update(state=State.FAILED, job=None, error=f"No bonus was sent: {reason}")
