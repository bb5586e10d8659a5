"""Talking to Prolific. A job that gets no answer is run again, so each does only what is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q

from annotate.actions.crowd import reconcile, take_in, update_visit
from annotate.errors import Refused
from annotate.formats.prolific import Declined, Prolific, Unanswered
from annotate.models import Bonus, Recruitment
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
        unconfirmed = recruitment.visits.filter(Q(bonuses__state__in=[State.SENDING, State.PAID])).distinct()
        for visit in unconfirmed.exclude(submission="").prefetch_related("bonuses"):
            if visit.their_bonuses != visit.outside_bonuses + sum(
                b.amount for b in visit.bonuses.all() if b.state != State.FAILED
            ):
                records += filter(None, [prolific.submission(visit.submission)])
        reconcile(recruitment, records, live=True)


def decide(run: Run, pk: int) -> None:
    with _connected(pk) as (recruitment, prolific):
        waiting = list(recruitment.visits.exclude(decision=None).order_by("pk"))
        for done, visit in enumerate(waiting):
            run.progress(done, len(waiting))
            body = visit.decision or {}
            try:
                prolific.transition(visit.submission, body)
                outcome = {"status": "APPROVED" if body["action"] == "APPROVE" else "REJECTED"}
            except Declined as error:
                outcome = {"error": str(error)}
            with run.step():
                update_visit(recruitment, visit.submission, outcome)
                recruitment.visits.filter(pk=visit.pk, decision__action=body["action"]).update(decision=None)


def pay_bonuses(run: Run, pk: int) -> None:
    """Only a queued bonus is sent, and "sending" is committed first. Nothing ever queues it again."""
    with _connected(pk) as (recruitment, prolific):
        queued = Bonus.objects.filter(visit__recruitment=recruitment, state=State.QUEUED).order_by("pk")
        for bonus in queued.select_related("visit"):
            if found := prolific.submission(bonus.visit.submission):
                take_in(recruitment, found)
            now = recruitment.visits.get(pk=bonus.visit_id)
            # What is owed has changed since the researcher saw it.
            if not found or found.status == "REJECTED" or now.outside_bonuses != bonus.visit.outside_bonuses:
                why = "No bonus was sent: Prolific shows another, or a rejection."
                queued.filter(pk=bonus.pk).update(state=State.FAILED, error=why)
                recruitment.visits.filter(pk=now.pk).update(error=why)
        while bonuses := {b.visit.submission: b for b in queued.select_related("visit")[:BATCH]}:
            rows = Bonus.objects.filter(pk__in=[bonus.pk for bonus in bonuses.values()])
            try:
                batch = prolific.prepare_bonuses(
                    recruitment.prolific_study, {id: b.amount for id, b in bonuses.items()}
                )
            except Declined as error:
                rows.filter(state=State.QUEUED).update(state=State.FAILED, error=str(error))
                raise
            with run.step():
                if rows.filter(state=State.QUEUED).update(state=State.SENDING, batch=batch) != len(bonuses):
                    raise JobError("Another job is paying these bonuses.")
            try:
                prolific.pay(batch)
            except Declined as error:
                rows.update(state=State.FAILED, error=str(error))
                raise
            except Unanswered as error:
                raise JobError(
                    f"{error} The bonuses may have been paid: look at Prolific, and say so below."
                ) from error
            rows.update(state=State.PAID)
