"""Erasing a participant who withdraws."""

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import work
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Ask, Bonus, Candidate, Lease, Participant, Release, Summary, Visit
from annotate.queries.access import digest
from annotate.queries.crowd import ledger
from modelsvc.models import Job

ERASED = "[Erased at its writer's request.]"


@transaction.atomic
def erase(participant: Participant, user: User) -> list[Release]:
    """Delete all that they gave, and offer their slots to others. Returns the releases that may hold some.

    The amounts paid stay, with no name.
    """
    visits = Visit.objects.filter(enrolment__participant=participant)
    if Bonus.objects.filter(visit__in=visits, state__in=[Bonus.State.QUEUED, Bonus.State.SENDING]).exists():
        raise Refused("A bonus for this person is not settled. Settle it first.")
    for visit in visits:
        (line,) = (each for each in ledger(visit.recruitment).lines if each.visit == visit)
        if line.promised or visit.decision or visit.status == "AWAITING REVIEW":
            raise Refused(
                f"They are still to be paid for “{visit.recruitment.pool.owner.name}”. Do that first."
            )
    enrolments = list(participant.enrolments.order_by("pk"))
    for enrolment in enrolments:
        work.lock(enrolment)
        enrolment.leases.update(usable=False)
        work.release(enrolment.leases.filter(state__in=Lease.HOLDING))
    written = Summary.objects.filter(submission__lease__enrolment__participant=participant)
    Candidate.objects.filter(summary__in=written).update(text=ERASED)
    texts = set(written.values_list("text", flat=True))
    for ask in Ask.objects.filter(article__in=written.values("submission__task__article"), control="topic"):
        ask.references = [text for text in ask.references if text not in texts]
        ask.other_references = [text for text in ask.other_references if text not in texts]
        ask.save(update_fields=["references", "other_references"])
    submissions = list(written.values_list("submission", flat=True).distinct())
    Job.objects.filter(kind="check", params__submission_id__in=submissions).delete()
    for pk, submission in visits.values_list("pk", "submission"):
        blank = dict.fromkeys(("submission", "person", "code", "entered_code", "error"), "")
        Visit.objects.filter(pk=pk).update(erased=digest(submission), **blank)
    releases = {
        release.pk: release
        for enrolment in enrolments
        for release in enrolment.pool.owner.corpus.releases.filter(created_at__gt=enrolment.created_at)
        if release.artifact_id or (release.job and release.job.active)
    }
    log(participant.project_id, user, "erased a participant", participant.pseudonym)
    participant.delete()
    return list(releases.values())
