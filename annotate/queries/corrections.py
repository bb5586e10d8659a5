"""What a rater has sent, for going back to it. Nothing here may tell a hidden check from another screen."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext

from annotate.designs import Sheet
from annotate.models import Answer, Enrolment, Lease, Pool, Unit

# For one screen, corrections included.
MAX_ANSWERS = 50


@dataclass(frozen=True)
class Place:
    """Which of a rater's screens this is, and the ids of the answered leases before and after it."""

    number: int
    earlier: int | None
    later: int | None


def last_answers(enrolment: Enrolment) -> QuerySet[Answer]:
    """The answer that stands on each screen that they have sent, in the order in which they were dealt."""
    return Answer.objects.filter(lease__enrolment=enrolment, number=F("lease__answer_count")).order_by(
        "lease"
    )


def place_of(lease: Lease) -> Place:
    sent = lease.enrolment.leases.filter(answer_count__gt=0).order_by("pk").values_list("pk", flat=True)
    earlier = sent.filter(pk__lt=lease.pk)
    return Place(earlier.count() + 1, earlier.last(), sent.filter(pk__gt=lease.pk).first())


def why_all_final(enrolment: Enrolment) -> str:
    """Why this rater can correct nothing now. Empty if they can."""
    now = Enrolment.objects.select_related("pool", "participant").get(pk=enrolment.pk)
    if now.excluded or now.revoked or now.participant.banned or now.ended not in ("", now.Ended.FINISHED):
        return gettext("Your part in this study has ended, so your answers can no longer be changed.")
    if now.pool.state != Pool.State.OPEN:
        return gettext("The study has closed, so your answers can no longer be changed.")
    return ""


def why_final(lease: Lease) -> str:
    """Why this screen cannot be corrected now. Empty if it can."""
    if reason := why_all_final(lease.enrolment):
        return reason
    if Unit.objects.filter(pk=lease.unit_id, withdrawn=True).exists():
        return gettext(
            "This item has been taken out of the study, so your answers to it can no longer be changed."
        )
    if lease.answer_count >= MAX_ANSWERS:
        reason = gettext("A screen takes at most %(limit)s answers, so your last one stands.")
        return reason % {"limit": MAX_ANSWERS}
    return ""


def as_fields(sheet: Sheet, answer: Answer) -> dict[str, Any]:
    """The fields of a form that would send this answer."""
    fields = {"comment": answer.payload["comment"]}
    if answers := answer.payload["answers"]:
        for question in sheet.questions:
            fields[question.name] = question.kind.as_input(question, answers[question.name])
    return fields
