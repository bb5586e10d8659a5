"""Who may rate, and whose ratings count."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import counting, shares, work
from annotate.actions.projects import log
from annotate.models import Enrolment, Lease, Participant, Pool, Study

State = Lease.State  # Kept for programs written against release 0.1.


@transaction.atomic
def invite(
    study: Study, names: Sequence[str], panel: str = "", *, even_shares: bool = False
) -> list[Enrolment]:
    """Return an enrolment for each name, creating those that are new. A name listed twice is two people.

    A writer who is invited by pseudonym is never shown their own summaries. With `even_shares`, the work
    is divided among the raters. Without, each takes whatever is free.
    """
    pool = Pool.objects.select_for_update(no_key=True).get(pk=study.pool_id)
    people, invited = pool.project.participants, []
    for name in told_apart(names):
        if known := pool.enrolments.filter(label=name, panel=panel).first():
            invited.append(known)
            continue
        participant = people.filter(pseudonym=name.upper()).first() or people.create()
        details = {"label": name, "panel": panel, "sequence": pool.enrolments.count()}
        details["share"] = Enrolment.Share.HELD if even_shares else ""
        invited.append(pool.enrolments.get_or_create(participant=participant, defaults=details)[0])
    shares.divide(pool.pk)
    return invited


def told_apart(names: Sequence[str]) -> list[str]:
    """The names, with the second "Sam" as "Sam (2)"."""
    labels: list[str] = []
    listed, used = set(names), set()
    for name in names:
        label, copy = name, 1
        while label in used or (copy > 1 and label in listed):
            copy += 1
            label = f"{name[:190]} ({copy})"
        used.add(label)
        labels.append(label)
    return labels


def note_writer(enrolment: Enrolment, writer: Participant) -> None:
    """Record that this link was opened in a writer's browser, so that it is not dealt their summaries."""
    if enrolment.alias_id != writer.pk:
        enrolment.alias = writer
        enrolment.save(update_fields=["alias"])
        if enrolment.share:
            shares.divide(enrolment.pool_id)


@transaction.atomic
def pass_share_on(enrolment: Enrolment, user: User, note: str = "") -> None:
    """Stop waiting for a rater. Their link still works, for whatever is left when they come."""
    work.lock(enrolment)
    work.pause(enrolment)
    shares.pass_on(Enrolment.objects.filter(pk=enrolment.pk))
    log(enrolment.pool.project_id, user, "passed on the share of", note, enrolment)


@transaction.atomic
def set_revoked(enrolment: Enrolment, user: User, revoked: bool, note: str = "") -> None:
    """Revoke or restore a rater's link. The ratings already given with it still count."""
    work.lock_pool(enrolment.pool_id)
    work.lock(enrolment)
    Enrolment.objects.filter(pk=enrolment.pk).update(revoked=revoked)
    if revoked:
        work.pause(enrolment)
    shares.divide(enrolment.pool_id)
    action = "revoked the link of" if revoked else "restored the link of"
    log(enrolment.pool.project_id, user, action, note, enrolment)


@transaction.atomic
def set_excluded(enrolment: Enrolment, user: User, excluded: bool, note: str) -> None:
    """Exclude a rater and offer their slots to others, or reinstate them in the slots that are still free."""
    work.lock_pool(enrolment.pool_id)
    work.lock(enrolment)
    counting.set_excluded(enrolment, excluded)
    shares.divide(enrolment.pool_id)
    log(enrolment.pool.project_id, user, "excluded" if excluded else "reinstated", note, enrolment)
