"""The jobs that call Prolific. A job that gets no answer is run again, so each must be safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from annotate.actions import pay, prolific_orders
from annotate.actions.crowd import reconcile, take_in, update_visit
from annotate.errors import Refused
from annotate.formats.prolific import Declined, Prolific, Unanswered
from annotate.models import Bonus, Recruitment
from annotate.queries.ledger import ledger
from modelsvc.runner import JobError, Run

BATCH = 200
State = Bonus.State


@contextmanager
def _connected(pk: int) -> Iterator[tuple[Recruitment, Prolific]]:
    recruitment = Recruitment.objects.get(pk=pk)
    try:
        with Prolific(recruitment.pool.project.prolific_token) as prolific:
            yield recruitment, prolific
    except Unanswered:
        raise
    except Refused as error:
        raise JobError(str(error)) from error


def sync(run: Run, pk: int) -> None:
    with _connected(pk) as (recruitment, prolific):
        records = list(prolific.submissions(recruitment.prolific_study))
        # Only a submission's own page has its bonuses.
        for line in ledger(recruitment).lines:
            was_sent = any(bonus.batch for bonus in line.payments)
            unconfirmed = was_sent and line.visit.their_bonuses != line.bonuses
            if unconfirmed and (found := prolific.submission(line.visit.submission)):
                records.append(found)
        reconcile(recruitment, records, live=True)


def decide(run: Run, pk: int) -> None:
    with _connected(pk) as (recruitment, prolific):
        mine = recruitment.visits.filter(decision_job=run.job)
        waiting = list(mine.order_by("pk"))
        for done, visit in enumerate(waiting):
            run.progress(done, len(waiting))
            # An approval would hide that the person has returned the study since the last poll.
            if found := prolific.submission(visit.submission):
                take_in(recruitment, found)
            with run.step():  # A cancelled job stops here.
                body = mine.filter(pk=visit.pk).values_list("decision", flat=True).first()
            if not body:
                continue
            try:
                prolific.transition(visit.submission, body)
                outcome = {"status": "APPROVED" if body["action"] == "APPROVE" else "REJECTED"}
            except Declined as error:
                outcome = {"error": str(error)}
            # Outside a step, because what Prolific has done stays done if the job is cancelled now.
            update_visit(recruitment, visit.submission, outcome)
            prolific_orders.clear_decision(visit, run.job)


def pay_bonuses(run: Run, pk: int) -> None:
    """Send this job's queued bonuses. Each is committed as "sending" first, so none is ever sent twice."""
    with _connected(pk) as (recruitment, prolific):
        with run.step():
            pay.queue_refused_again(recruitment, run.job)
        queued = Bonus.objects.filter(job=run.job, state=State.QUEUED).order_by("pk")
        try:
            _require_currency(recruitment, prolific)
            _drop_outdated(recruitment, prolific, queued)
            while waiting := list(queued.select_related("visit")[:BATCH]):
                _send(run, recruitment, prolific, {bonus.visit.submission: bonus for bonus in waiting})
        except Declined as error:
            prolific_orders.mark_refused(queued, str(error))
            raise


def _require_currency(recruitment: Recruitment, prolific: Prolific) -> None:
    """Refuse if the currencies differ. A request to pay names none, so Prolific would use its own."""
    study = prolific.study(recruitment.prolific_study)
    if study and study.currency and study.currency != recruitment.currency:
        raise Declined(
            f"Prolific pays this study in {study.currency}, and the terms say {recruitment.currency}. "
            "Correct the currency under Terms."
        )


def _drop_outdated(recruitment: Recruitment, prolific: Prolific, queued: QuerySet[Bonus]) -> None:
    """Send nothing to someone who has had another bonus, or a rejection, since the researcher looked."""
    reasons = {}
    for visit in recruitment.visits.filter(bonuses__in=queued).distinct():
        if found := prolific.submission(visit.submission):
            take_in(recruitment, found)
        else:
            reasons[visit.pk] = "Prolific has no such submission."
    for line in ledger(recruitment).lines:
        mine = [bonus for bonus in line.payments if bonus.state == State.QUEUED]
        if mine and line.refused:
            reasons[line.visit.pk] = "the submission is rejected."
        elif mine and line.bonuses > line.task_pay + line.granted_top_up:
            reasons[line.visit.pk] = "Prolific shows another bonus, so less is owed."
    for visit_id, reason in reasons.items():
        prolific_orders.drop(queued.filter(visit=visit_id), reason)


def _send(run: Run, recruitment: Recruitment, prolific: Prolific, bonuses: dict[str, Bonus]) -> None:
    """Pay one batch of bonuses. `bonuses` is keyed by Prolific's submission id."""
    amounts = {submission: bonus.amount for submission, bonus in bonuses.items()}
    batch = prolific.prepare_bonuses(recruitment.prolific_study, amounts)
    rows = Bonus.objects.filter(pk__in=[bonus.pk for bonus in bonuses.values()])
    with run.step():
        if prolific_orders.mark_sending(recruitment, rows, run.job, batch) != len(bonuses):
            raise JobError("These bonuses were withdrawn, or another job is paying them.")
    try:
        prolific.pay(batch)
    except Declined as error:
        prolific_orders.mark_refused(rows, str(error))
        raise
    except Unanswered as error:
        raise JobError(
            f"{error} The bonuses may have been paid: look at Prolific, and say so below."
        ) from error
    prolific_orders.mark_paid(rows)
