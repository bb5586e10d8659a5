"""Admitting participants, and keeping their visits in step with the recruiter's records."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone
from django.utils.translation import gettext

from annotate.actions import counting, shares, work
from annotate.actions.finishing import finish as finish
from annotate.actions.projects import log
from annotate.actions.terms import recruit as recruit
from annotate.errors import Refused
from annotate.formats.prolific import GONE, LEFT, PRESENT, Prolific
from annotate.formats.prolific import Submission as ProlificSubmission
from annotate.models import Bonus, Enrolment, Participant, Pool, Recruitment, Visit
from annotate.queries.access import digest
from modelsvc import jobs
from modelsvc.models import Job

POLL_SECONDS = 60


class NoSubmission(Refused):
    """Prolific knows no such submission, as when a researcher previews the study."""


def verify(recruitment: Recruitment, person: str, study: str, submission: str) -> Visit:
    """Return the visit of someone who arrives from Prolific.

    The link's parameters can be forged, so a new arrival is checked against Prolific's submission.
    """
    reason = gettext("This link is not from your place in this study. Open the study from Prolific again.")
    if not person or not submission:
        raise NoSubmission(reason)
    known = recruitment.visits.filter(submission=submission, person=person).exclude(enrolment=None).first()
    if known and study == recruitment.prolific_study:
        return known
    with Prolific(recruitment.pool.project.prolific_token) as prolific:
        found = prolific.submission(submission)
    if not found:
        raise NoSubmission(reason)
    if found.person != person or not {study, recruitment.prolific_study} <= set(found.studies):
        raise Refused(reason)
    if known:
        return known
    if recruitment.visits.filter(Q(erased=digest(submission)) | Q(person=person, enrolment__isnull=False)):
        raise Refused(
            gettext("You have had a place in this study before. Please return this submission on Prolific.")
        )
    if found.status not in PRESENT:
        raise Refused(
            gettext("Prolific says that your place in this study has ended, so there is nothing to do here.")
        )
    return Visit(recruitment=recruitment, submission=submission, person=person, status=found.status)


@transaction.atomic
def enter(
    pool: Pool, participant: Participant | None = None, visit: Visit | None = None, qualified: bool = True
) -> Enrolment:
    """Return the person's enrolment in the pool, creating it if they are new.

    A `visit` records their consent. Someone new who is not `qualified` gets no work unless they pass
    `try_again`.
    """
    work.lock_pool(pool.pk)
    # Their Prolific id identifies them more reliably than a cookie.
    if visit and visit.person:
        earlier = {"project": pool.project_id, "enrolments__visit__person": visit.person}
        participant = Participant.objects.filter(**earlier).first()
    participant = participant or Participant.objects.create(project_id=pool.project_id)
    details = {"sequence": pool.enrolments.count(), "ended": "" if qualified else Enrolment.Ended.UNQUALIFIED}
    details["panel"] = pool.crowd_panel
    enrolment, new = pool.enrolments.get_or_create(participant=participant, defaults=details)
    # Invited raters' shares would leave nothing for a crowd that draws on the same slots.
    in_shares = pool.slots.filter(free=True, reserved_for__share=Enrolment.Share.HELD)
    if new and in_shares.filter(panel=enrolment.slot_panel).exists():
        shares.divide(pool.pk)
    if visit and new:
        listed = visit.recruitment.visits.exclude(submission="").filter(submission=visit.submission).first()
        visit = listed or visit
        visit.enrolment, visit.consented_at = enrolment, timezone.now()
        visit.second_chance = not qualified
        visit.save()
    return enrolment


@transaction.atomic
def try_again(enrolment: Enrolment, qualified: bool) -> None:
    """Record the result of a person's second and last try at the qualification task."""
    work.lock(enrolment)
    had_a_chance = Visit.objects.filter(enrolment=enrolment, second_chance=True).update(second_chance=False)
    still_there = not Visit.objects.filter(enrolment=enrolment, status__in=GONE).exists()
    if had_a_chance and qualified and still_there:
        Enrolment.objects.filter(pk=enrolment.pk, ended=Enrolment.Ended.UNQUALIFIED).update(ended="")


@transaction.atomic
def consent(recruitment: Recruitment, enrolment: Enrolment) -> None:
    """Record the consent of someone who joined before the terms were set.

    Their earlier tasks are paid too.
    """
    work.lock_pool(recruitment.pool_id)
    recruitment.visits.get_or_create(enrolment=enrolment, defaults={"consented_at": timezone.now()})


def reconcile(recruitment: Recruitment, theirs: Iterable[ProlificSubmission], *, live: bool) -> int:
    """Update the visits from the recruiter's records, and return how many records were used.

    `live` records come from the API, so they are complete and current. The others come from a file, which may
    be out of date or belong to another study.
    """
    ours = {visit.submission: visit for visit in recruitment.visits.exclude(submission="")}
    erased = set(recruitment.visits.values_list("erased", flat=True))
    records = {each.id: each for each in theirs if digest(each.id) not in erased}
    if live:
        strays = [visit.pk for id, visit in ours.items() if id not in records]
        recruitment.visits.filter(pk__in=strays, consented_at=None).delete()
    elif records and ours and records.keys().isdisjoint(ours):
        raise Refused("None of these submissions is in this study. Is it another study's file?")
    for id, record in records.items():
        if live or id not in ours or ours[id].status not in ("APPROVED", "REJECTED"):
            take_in(recruitment, record, ours.get(id))
    Recruitment.objects.filter(pk=recruitment.pk).update(synced_at=timezone.now())
    return len(records)


def take_in(recruitment: Recruitment, record: ProlificSubmission, known: Visit | None = None) -> None:
    """Store one of Prolific's records, unless the `known` visit already agrees with it."""
    fields: dict[str, Any] = {"person": record.person, "status": record.status, "entered_code": record.code}
    if record.seconds is not None:
        fields["seconds"] = record.seconds
    if record.bonuses is not None:
        fields["their_bonuses"] = record.bonuses
    if not known or any(getattr(known, name) != value for name, value in fields.items()):
        update_visit(recruitment, record.id, fields)


@transaction.atomic
def update_visit(recruitment: Recruitment, submission: str, fields: dict[str, Any]) -> None:
    """Store what Prolific says. Only the person's own leaving changes whether their answers count."""
    work.lock_pool(recruitment.pool_id)
    visit, _ = recruitment.visits.get_or_create(submission=submission)
    if enrolment := visit.enrolment:
        work.lock(enrolment)
    if "their_bonuses" in fields:
        sent = visit.bonuses.filter(state__in=[Bonus.State.SENDING, Bonus.State.PAID])
        outside = fields["their_bonuses"] - sent.aggregate(total=Sum("amount", default=0))["total"]
        fields = fields | {"outside_bonuses": max(visit.outside_bonuses, outside)}
    status = fields.get("status")
    if status and status != visit.status:  # A refusal of the last decision was about the old status.
        fields = fields | {"error": ""}
    recruitment.visits.filter(pk=visit.pk).update(**fields)
    if enrolment and status in LEFT:
        counting.leave(enrolment)
    elif enrolment and status == "REJECTED":
        counting.stop(enrolment)


@transaction.atomic
def count_work(enrolment: Enrolment, user: User) -> None:
    """Make the answers of someone who left count again. This does not change their pay."""
    work.lock(enrolment)
    if not Enrolment.objects.filter(pk=enrolment.pk, ended=Enrolment.Ended.LEFT).exists():
        raise Refused("This person is not marked as having left, so nothing was changed.")
    counting.count_after_all(enrolment)
    log(enrolment.pool.project_id, user, "counted the work of", "They had left the study.", enrolment)


@transaction.atomic
def start_sync(recruitment: Recruitment) -> None:
    earlier = Job.objects.filter(kind="sync", scope=recruitment.scope)
    if not earlier.filter(state__in=Job.ACTIVE).exists():
        earlier.delete()
        jobs.enqueue("sync", title="Ask Prolific for its records", scope=recruitment.scope, pk=recruitment.pk)


def poll() -> None:
    """Start a sync for each study that is open or has undecided submissions. The sweeper calls this."""
    undecided = Q(visits__status__in=[*PRESENT, "AWAITING REVIEW"], visits__erased="")
    live = Q(pool__state=Pool.State.OPEN) | undecided
    recent = Job.objects.filter(kind="sync", created_at__gt=timezone.now() - timedelta(seconds=POLL_SECONDS))
    for recruitment in Recruitment.objects.exclude(prolific_study="").filter(live).distinct():
        if not recent.filter(scope=recruitment.scope).exists():
            start_sync(recruitment)
