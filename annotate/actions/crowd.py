"""A participant's way in and out, and the recruiter's view of it."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from annotate.actions import work
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.formats.prolific import GONE, PRESENT, Prolific, Submission, seal
from annotate.models import Bonus, Enrolment, Lease, Participant, Pool, Project, Recruitment, Visit
from annotate.queries.access import digest
from annotate.queries.crowd import FROZEN, SUBMITTED, started, working_seconds
from modelsvc import jobs
from modelsvc.models import Job

POLL_SECONDS = 60


@transaction.atomic
def recruit(pool: Pool, user: User, cap: int, token: str, terms: Mapping[str, Any]) -> None:
    """Once someone has consented, what they were told and promised stays as it is."""
    pool = Pool.objects.select_for_update(no_key=True).get(pk=pool.pk)
    if token:
        Project.objects.filter(pk=pool.project_id).update(prolific_token=seal(token))
    elif terms["prolific_study"] and not pool.project.prolific_token:
        raise Refused("Prolific needs an API token, to check who arrives.")
    if started(pool):
        terms = {name: value for name, value in terms.items() if name not in FROZEN}
    else:
        Pool.objects.filter(pk=pool.pk).update(units_per_person=cap)
    Recruitment.objects.update_or_create(pool=pool, defaults=terms)
    log(pool.project_id, user, "set the terms of recruitment", pool.owner.name)


def verify(recruitment: Recruitment, person: str, study: str, submission: str) -> Visit:
    """An arrival from Prolific. Its link can be forged, so a new one is checked against the submission."""
    wrong = Refused("This link is not from your place in this study. Open the study from Prolific again.")
    if not person or not submission:
        raise wrong
    known = recruitment.visits.filter(submission=submission, person=person).exclude(enrolment=None).first()
    if known and study == recruitment.prolific_study:
        return known
    with Prolific(recruitment.pool.project.prolific_token) as prolific:
        found = prolific.submission(submission)
    if not found or found.person != person or not {study, recruitment.prolific_study} <= set(found.studies):
        raise wrong
    if known:
        return known
    if recruitment.visits.filter(Q(erased=digest(submission)) | Q(person=person, enrolment__isnull=False)):
        raise Refused("You have had a place in this study before. Please return this submission on Prolific.")
    if found.status not in PRESENT:
        raise Refused(
            "Prolific says that your place in this study has ended, so there is nothing to do here."
        )
    return Visit(recruitment=recruitment, submission=submission, person=person, status=found.status)


@transaction.atomic
def enter(
    pool: Pool, participant: Participant | None = None, visit: Visit | None = None, qualified: bool = True
) -> Enrolment:
    """Their place in the pool, new or not. A `visit` records their consent. Only a first try qualifies."""
    Pool.objects.select_for_update(no_key=True).values("pk").get(pk=pool.pk)
    if visit and visit.person:  # Prolific knows them better than a cookie does.
        earlier = {"project": pool.project_id, "enrolments__visit__person": visit.person}
        participant = Participant.objects.filter(**earlier).first()
    participant = participant or Participant.objects.create(project_id=pool.project_id)
    details = {"sequence": pool.enrolments.count(), "ended": "" if qualified else Enrolment.Ended.UNQUALIFIED}
    enrolment, new = pool.enrolments.get_or_create(participant=participant, defaults=details)
    if visit and new:
        listed = visit.recruitment.visits.exclude(submission="").filter(submission=visit.submission).first()
        visit = listed or visit
        visit.enrolment, visit.consented_at = enrolment, timezone.now()
        visit.save()
    return enrolment


@transaction.atomic
def finish(enrolment: Enrolment) -> None:
    """End their part and give them a code, once. It needs a stored answer, whatever became of that."""
    work.lock(enrolment)
    visit = Visit.objects.filter(enrolment=enrolment, finished_at=None).first()
    if visit and enrolment.leases.filter(answer_count__gt=0).exists():
        visit.code = visit.recruitment.prolific_code or secrets.token_hex(5).upper()
        visit.finished_at = timezone.now()
        visit.seconds = visit.seconds or working_seconds(enrolment, visit.finished_at)
        visit.save(update_fields=["code", "finished_at", "seconds"])
        Enrolment.objects.filter(pk=enrolment.pk, ended="").update(ended=Enrolment.Ended.FINISHED)
        work.release(enrolment.leases.filter(state=Lease.State.OPEN), Lease.State.EXPIRED)


def reconcile(recruitment: Recruitment, theirs: Iterable[Submission], *, live: bool) -> int:
    """Take in the recruiter's records. `live` ones are whole and current; a file may be old, or another's."""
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


def take_in(recruitment: Recruitment, record: Submission, known: Visit | None = None) -> None:
    fields: dict[str, Any] = {"person": record.person, "status": record.status, "entered_code": record.code}
    fields |= {
        n: v for n, v in (("seconds", record.seconds), ("their_bonuses", record.bonuses)) if v is not None
    }
    if not known or any(getattr(known, name) != value for name, value in fields.items()):
        update_visit(recruitment, record.id, fields)


@transaction.atomic
def update_visit(recruitment: Recruitment, submission: str, fields: dict[str, Any]) -> None:
    """Whoever left without finishing gives back every slot. If they are paid after all, their work counts."""
    Pool.objects.select_for_update(no_key=True).values("pk").get(pk=recruitment.pool_id)  # As `enter` does.
    visit, _ = recruitment.visits.get_or_create(submission=submission)
    if enrolment := visit.enrolment:
        work.lock(enrolment)
    if "their_bonuses" in fields:
        sent = visit.bonuses.filter(state__in=[Bonus.State.SENDING, Bonus.State.PAID])
        outside = fields["their_bonuses"] - sent.aggregate(total=Sum("amount", default=0))["total"]
        fields = fields | {"outside_bonuses": max(visit.outside_bonuses, outside)}
    recruitment.visits.filter(pk=visit.pk).update(**fields)
    if not enrolment:
        return
    row, status, ended = Enrolment.objects.filter(pk=enrolment.pk), fields.get("status"), Enrolment.Ended
    if status in GONE and row.filter(ended="").update(ended=ended.LEFT):
        work.release(enrolment.leases.filter(answer_count__gt=0, usable=True), Lease.State.SURPLUS)
        work.release(enrolment.leases.filter(state__in=[Lease.State.OPEN, Lease.State.EXPIRED]))
    elif status in SUBMITTED and row.filter(ended=ended.LEFT).update(ended=ended.FINISHED):
        work.restore(enrolment.leases.all())


@transaction.atomic
def start_sync(recruitment: Recruitment) -> None:
    earlier = Job.objects.filter(kind="sync", scope=recruitment.scope)
    if not earlier.filter(state__in=Job.ACTIVE).exists():
        earlier.delete()
        jobs.enqueue("sync", title="Ask Prolific for its records", scope=recruitment.scope, pk=recruitment.pk)


def poll() -> None:
    """For the sweeper: ask about every study that is open, or that someone may still be in."""
    live = Q(pool__state=Pool.State.OPEN) | Q(visits__status__in=PRESENT)
    recent = Job.objects.filter(kind="sync", created_at__gt=timezone.now() - timedelta(seconds=POLL_SECONDS))
    for recruitment in Recruitment.objects.exclude(prolific_study="").filter(live).distinct():
        if not recent.filter(scope=recruitment.scope).exists():
            start_sync(recruitment)
