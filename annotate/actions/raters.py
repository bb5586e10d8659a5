"""Who may rate, and whose ratings count."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import counting, work
from annotate.actions.projects import log
from annotate.models import Enrolment, Participant, Pool, Study


@transaction.atomic
def invite(study: Study, names: Sequence[str], panel: str = "") -> list[Enrolment]:
    """A personal link for each name, or the one that it has. A name listed twice is two people.

    A writer invited by pseudonym is kept from their own work.
    """
    pool = Pool.objects.select_for_update(no_key=True).get(pk=study.pool_id)
    people, invited = pool.project.participants, []
    for name in told_apart(names):
        if known := pool.enrolments.filter(label=name, panel=panel).first():
            invited.append(known)
            continue
        participant = people.filter(pseudonym=name.upper()).first() or people.create()
        details = {"label": name, "panel": panel, "sequence": pool.enrolments.count()}
        invited.append(pool.enrolments.get_or_create(participant=participant, defaults=details)[0])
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
    """The browser that is using this link is also a writer's."""
    if enrolment.alias_id != writer.pk:
        enrolment.alias = writer
        enrolment.save(update_fields=["alias"])


@transaction.atomic
def set_revoked(enrolment: Enrolment, user: User, revoked: bool, note: str = "") -> None:
    """A revoked link stops working. What was rated with it still counts."""
    work.lock(enrolment)
    Enrolment.objects.filter(pk=enrolment.pk).update(revoked=revoked)
    if revoked:
        work.pause(enrolment)
    action = "revoked the link of" if revoked else "restored the link of"
    log(enrolment.pool.project_id, user, action, note, enrolment)


@transaction.atomic
def set_excluded(enrolment: Enrolment, user: User, excluded: bool, note: str) -> None:
    """Exclusion offers the rater's slots to others. Reinstatement takes back those that are still free."""
    work.lock(enrolment)
    counting.set_excluded(enrolment, excluded)
    log(enrolment.pool.project_id, user, "excluded" if excluded else "reinstated", note, enrolment)
