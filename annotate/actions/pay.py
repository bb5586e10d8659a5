"""Researchers' decisions on pay. No filter makes one."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Bonus, Participant, Recruitment, Visit
from annotate.queries.access import digest
from annotate.queries.crowd import ledger
from modelsvc import jobs
from modelsvc.models import Job


@transaction.atomic
def decide(recruitment: Recruitment, visits: Collection[int], body: Mapping[str, str], user: User) -> int:
    """Queue Prolific's "APPROVE" or "REJECT" for these visits."""
    if not (
        count := recruitment.visits.exclude(submission="")
        .filter(pk__in=visits)
        .update(decision=body, error="")
    ):
        raise Refused("Tick at least one submission.")
    jobs.enqueue("decide", title="Send decisions to Prolific", scope=recruitment.scope, pk=recruitment.pk)
    action = "approved" if body["action"] == "APPROVE" else "refused pay for"
    log(recruitment.pool.project_id, user, f"{action} {count} submission(s)", recruitment.pool.owner.name)
    return count


@transaction.atomic
def pay_owed(recruitment: Recruitment, shown: int, user: User, *, top_up: bool) -> None:
    """Pay all that is owed, if that is the sum that the researcher saw. For a plain link, record it."""
    recruitment = Recruitment.objects.select_for_update(no_key=True).get(pk=recruitment.pk)
    owed = {x.visit: sum_ for x in ledger(recruitment).lines if (sum_ := x.owed if top_up else x.promised)}
    if not owed or sum(owed.values()) != shown:
        raise Refused("The sum owed has changed since the page was loaded. Reload it, and look again.")
    state = Bonus.State.QUEUED if recruitment.prolific_study else Bonus.State.PAID
    Bonus.objects.bulk_create(
        Bonus(visit=visit, amount=amount, state=state) for visit, amount in owed.items()
    )
    if recruitment.prolific_study:
        send_queued(recruitment)
    note = f"{recruitment.currency} {shown / 100:.2f} to {len(owed)} in {recruitment.pool.owner.name}"
    log(recruitment.pool.project_id, user, "ordered bonuses", note)


def send_queued(recruitment: Recruitment) -> None:
    jobs.enqueue("bonuses", title="Pay bonuses", scope=recruitment.scope, pk=recruitment.pk)


@transaction.atomic
def settle(recruitment: Recruitment, batch: str, paid: bool, user: User) -> None:
    """A person's word on a batch whose reply never came. One that was not paid is owed again."""
    if Job.objects.filter(kind="bonuses", scope=recruitment.scope, state=Job.State.RUNNING).exists():
        raise Refused("Bonuses are being sent now. Wait for that to end.")
    unsure = Bonus.objects.filter(visit__recruitment=recruitment, batch=batch, state=Bonus.State.SENDING)
    if unsure.update(state=Bonus.State.PAID if paid else Bonus.State.FAILED):
        log(
            recruitment.pool.project_id,
            user,
            f"marked a bonus batch as {'paid' if paid else 'not paid'}",
            batch,
        )


def forget(participant: Participant) -> None:
    """Take a person's names off their pay before they are erased, or refuse while any is unsettled."""
    visits = Visit.objects.filter(enrolment__participant=participant)
    if Bonus.objects.filter(visit__in=visits, state__in=[Bonus.State.QUEUED, Bonus.State.SENDING]).exists():
        raise Refused("A bonus for this person is not settled. Settle it first.")
    for visit in visits:
        (line,) = (each for each in ledger(visit.recruitment).lines if each.visit == visit)
        if line.promised or visit.decision or visit.status == "AWAITING REVIEW":
            raise Refused(
                f"They are still to be paid for “{visit.recruitment.pool.owner.name}”. Do that first."
            )
    for pk, submission in visits.values_list("pk", "submission"):
        blank = dict.fromkeys(("submission", "person", "code", "entered_code", "error"), "")
        Visit.objects.filter(pk=pk).update(erased=digest(submission), **blank)
