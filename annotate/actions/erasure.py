"""Erasing a participant who withdraws."""

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import pay, work
from annotate.actions.projects import log
from annotate.models import Ask, Candidate, Lease, Participant, Release, Summary
from modelsvc.models import Job

ERASED = "[Erased at its writer's request.]"


@transaction.atomic
def erase(participant: Participant, user: User) -> list[Release]:
    """Delete all that they gave, and offer their slots to others. Returns the releases that may hold some.

    The amounts paid stay, with no name.
    """
    pay.forget(participant)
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
    releases = {
        release.pk: release
        for enrolment in enrolments
        for release in enrolment.pool.owner.corpus.releases.filter(created_at__gt=enrolment.created_at)
        if release.artifact_id or (release.job and release.job.active)
    }
    log(participant.project_id, user, "erased a participant", participant.pseudonym)
    participant.delete()
    return list(releases.values())
