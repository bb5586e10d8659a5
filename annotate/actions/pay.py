"""Researchers' decisions on pay through Prolific. No filter makes one, and none changes what counts.

Each decision or bonus belongs to the job that was started for it, and no other job sends it.
"""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import batches, work
from annotate.actions.accounting import lock, log_payments, payments_as_shown
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Bonus, Participant, Recruitment, Visit
from annotate.queries.access import digest
from annotate.queries.ledger import Line, in_currency, ledger
from annotate.queries.payments import total_of, unsent_bonuses, unsent_decisions
from modelsvc import jobs
from modelsvc.models import Job

State = Bonus.State


@transaction.atomic
def decide(recruitment: Recruitment, visits: Collection[int], body: Mapping[str, str], user: User) -> int:
    """Queue Prolific's "APPROVE" or "REJECT" for these visits. Returns how many did not have it already."""
    lock(recruitment)
    ticked = list(
        recruitment.visits.exclude(submission="").filter(pk__in=visits).select_related("decision_job")
    )
    if not ticked:
        raise Refused("Tick at least one submission.")
    verb = body["action"].lower()
    outcome = "APPROVED" if verb == "approve" else "REJECTED"
    for visit in ticked:
        if visit.action_under_way not in ("", body["action"]):
            raise Refused(f"The opposite decision on {visit.person} is being sent, so nothing was changed.")
        if visit.status == "APPROVED" and verb == "reject":
            raise Refused(f"{visit.person} has been approved, which is final, so nobody was rejected.")
    new = [visit.pk for visit in ticked if visit.status != outcome and not visit.action_under_way]
    if not new:
        return 0
    which = f"{len(new)} submission{'' if len(new) == 1 else 's'}"
    title = f"{verb.capitalize()} {which} on Prolific"
    job = jobs.enqueue("decide", title=title, scope=recruitment.scope, pk=recruitment.pk)
    recruitment.visits.filter(pk__in=new).update(decision=body, decision_job=job, error="")
    log(recruitment.pool.project_id, user, f"asked Prolific to {verb} {which}", recruitment.pool.owner.name)
    return len(new)


@transaction.atomic
def withdraw_decisions(recruitment: Recruitment, user: User) -> None:
    """Drop the approvals and rejections whose job stopped before it sent them."""
    lock(recruitment)
    if not unsent_decisions(recruitment).update(decision=None, decision_job=None):
        raise Refused("No decision is waiting any more, so none was withdrawn.")
    log(recruitment.pool.project_id, user, "withdrew unsent decisions", recruitment.pool.owner.name)


@transaction.atomic
def pay_owed(recruitment: Recruitment, shown: int, user: User, *, top_up: bool) -> None:
    """Pay all that is owed, if that is the sum that the researcher saw. For a plain link, record it."""
    recruitment = lock(recruitment)
    if not recruitment.prolific_study:
        batches.record(recruitment, batches.make(recruitment, shown, user, top_up=top_up).number, user)
        return
    bonuses = payments_as_shown(recruitment, shown, on_prolific=True, top_up=top_up)
    # This order takes the place of any that Prolific refused, so trying those again must send nothing.
    Bonus.objects.filter(visit__recruitment=recruitment, state=State.FAILED).update(job=None)
    job = _bonus_job(recruitment)
    for bonus in bonuses:
        bonus.job = job
    Bonus.objects.bulk_create(bonuses)
    log_payments(recruitment, user, "ordered bonuses", bonuses)


@transaction.atomic
def send_queued(recruitment: Recruitment, shown: int = 0) -> None:
    """Send the bonuses whose job stopped before it sent them. `shown` is their sum, if a page gave one."""
    lock(recruitment)
    waiting = total_of(list(unsent_bonuses(recruitment)))
    if shown and waiting != shown:
        raise Refused("The unsent bonuses have changed since the page was loaded. Reload it, and look again.")
    if waiting:
        unsent_bonuses(recruitment).update(job=_bonus_job(recruitment))


@transaction.atomic
def withdraw_bonuses(recruitment: Recruitment, user: User) -> None:
    """Withdraw the bonuses whose job stopped before it sent them, so that they are owed again."""
    lock(recruitment)
    bonuses = list(unsent_bonuses(recruitment))
    if not bonuses:
        raise Refused("No bonus is waiting any more, so none was withdrawn.")
    Bonus.objects.filter(pk__in=[bonus.pk for bonus in bonuses]).update(state=State.FAILED, job=None)
    log_payments(recruitment, user, "withdrew unsent bonuses", bonuses)


def queue_refused_again(recruitment: Recruitment, job: Job) -> None:
    """For "Try again": queue those of the job's refused bonuses that are still owed. Call it in a `step`."""
    recruitment = lock(recruitment)
    refused = list(Bonus.objects.filter(job=job, state=State.FAILED))
    if not refused:
        return
    owed = {line.visit.pk: line.bonus_owed() for line in ledger(recruitment).lines}
    for bonus in refused:
        if bonus.amount <= owed[bonus.visit_id]:
            owed[bonus.visit_id] -= bonus.amount
            bonus.state, bonus.error = State.QUEUED, ""
        else:
            bonus.job, bonus.error = None, "No bonus was sent: less is owed now than was ordered."
    Bonus.objects.bulk_update(refused, ["state", "error", "job"], work.BATCH)


@transaction.atomic
def settle(recruitment: Recruitment, batch: str, paid: bool, user: User) -> None:
    """Record whether Prolific paid a bonus request that it never answered. Unpaid bonuses are owed again."""
    lock(recruitment)
    if Job.objects.filter(kind="bonuses", scope=recruitment.scope, state=Job.State.RUNNING).exists():
        raise Refused("Bonuses are being sent now. Wait for that to end.")
    unsure = Bonus.objects.filter(
        visit__recruitment=recruitment, batch=batch, state=State.SENDING, payment_batch=None
    )
    bonuses = list(unsure)
    if not bonuses:
        raise Refused("These bonuses have been settled since the page was loaded, so nothing was changed.")
    # The next poll looks at these submissions again, in case the researcher is mistaken.
    recruitment.visits.filter(pk__in=[bonus.visit_id for bonus in bonuses]).update(their_bonuses=None)
    unsure.update(state=State.PAID if paid else State.FAILED, job=None)
    log_payments(recruitment, user, f"marked a bonus batch as {'paid' if paid else 'not paid'}", bonuses)


@transaction.atomic
def forget(participant: Participant) -> None:
    """Take a person's names off their pay before they are erased, or refuse while any is unsettled.

    Call it before their leases are deleted. Their line stays in the ledger, with the same amounts.
    """
    visits = Visit.objects.filter(enrolment__participant=participant, erased="")
    for visit in visits.order_by("recruitment"):
        recruitment = lock(visit.recruitment)
        assert visit.enrolment
        work.lock(visit.enrolment)
        (line,) = (each for each in ledger(recruitment).lines if each.visit == visit)
        _require_settled(line)
        blank = dict.fromkeys(("submission", "person", "code", "entered_code", "error"), "")
        Visit.objects.filter(pk=visit.pk).update(
            erased=digest(visit.submission),
            erased_tasks=line.tasks,
            decision=None,
            decision_job=None,
            **blank,
        )
        visit.bonuses.update(error="", job=None)  # Prolific's refusals may quote their id.


def _require_settled(line: Line) -> None:
    name, currency = line.recruitment.pool.owner.name, line.recruitment.currency
    if line.promised:
        reason = f"{in_currency(line.owed, currency)} is owed. Pay it first."
    elif line.owed:
        reason = f"a top-up of {in_currency(line.owed, currency)} is owed. Pay it, or lower the floor, first."
    elif line.on_its_way:
        reason = f"{in_currency(line.on_its_way, currency)} is not yet recorded as paid. Settle it first."
    elif line.visit.action_under_way or line.visit.status == "AWAITING REVIEW":
        reason = "their submission is not yet approved or rejected on Prolific. Do that first."
    else:
        return
    raise Refused(f"They are still to be paid for “{name}”: {reason}")


def _bonus_job(recruitment: Recruitment) -> Job:
    return jobs.enqueue("bonuses", title="Pay bonuses", scope=recruitment.scope, pk=recruitment.pk)
