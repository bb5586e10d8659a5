"""Erasing a participant who withdraws."""

from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from annotate.actions import counting, pay, work
from annotate.actions.judges import erase_items
from annotate.actions.projects import log
from annotate.models import (
    Ask,
    Candidate,
    Enrolment,
    Erasure,
    Event,
    Item,
    JudgedItem,
    Lease,
    Participant,
    Release,
    Screen,
    Summary,
    Unit,
)
from annotate.queries.erasures import releases_holding
from modelsvc.models import Job

ERASED = "[Erased at its writer's request.]"


@transaction.atomic
def erase(participant: Participant, user: User) -> list[Release]:
    """Delete all that a participant submitted, and return the releases that still contain some of it.

    Their slots are offered to others. The amounts paid to them stay in the ledger, without a name.
    """
    pay.forget(participant)
    enrolments = list(participant.enrolments.order_by("pk"))
    for enrolment in enrolments:
        work.lock(enrolment)
        enrolment.leases.update(usable=False)
        work.release(enrolment.leases.filter(state__in=Lease.HOLDING))
    written = Summary.objects.filter(submission__lease__enrolment__participant=participant)
    holding = releases_holding(participant)
    _take_out_of_studies(Candidate.objects.filter(summary__in=written))
    texts = set(written.filter(declined=False).values_list("text", flat=True))
    erase_items(JudgedItem.objects.filter(article__in=written.values("submission__task__article")), texts)
    asks = Ask.objects.filter(article__in=written.values("submission__task__article"))
    for ask in asks.filter(control__in=["topic", "none"]):
        ask.references = [text for text in ask.references if text not in texts]
        ask.other_references = [text for text in ask.other_references if text not in texts]
        ask.save(update_fields=["references", "other_references"])
    submissions = list(written.values_list("submission", flat=True).distinct())
    Job.objects.filter(kind="check", params__submission_id__in=submissions).delete()
    erasure = _note(participant, enrolments, holding)
    # Cached analyses name raters by their pseudonyms.
    transaction.on_commit(caches["results"].clear)
    # The log keeps what researchers decided about them, under the pseudonym alone.
    Event.objects.filter(enrolment__participant=participant).update(
        enrolment=None, action=Concat("action", Value(f" {participant.pseudonym}"))
    )
    log(participant.project_id, user, "erased a participant", participant.pseudonym)
    participant.delete()
    return list(erasure.releases.select_related("corpus").order_by("pk"))


def _note(participant: Participant, enrolments: list[Enrolment], holding: dict[Release, bool]) -> Erasure:
    joined_at = min((enrolment.created_at for enrolment in enrolments), default=timezone.now())
    erasure = participant.project.erasures.create(pseudonym=participant.pseudonym, joined_at=joined_at)
    erasure.releases.set(holding)
    erasure.trainable.set(release for release, has_text in holding.items() if has_text)
    return erasure


def _take_out_of_studies(copies: QuerySet[Candidate]) -> None:
    """Blank these copies of a writer's text, and withdraw every screen that shows one.

    The whole item goes, so that all systems are still compared on the same items.
    """
    copies.update(text=ERASED)
    items = Item.objects.filter(pk__in=copies.exclude(system="").values("item"))
    # An item that a researcher had dropped can no longer be put back.
    items.update(dropped_because="")
    counting.withdraw(Unit.objects.filter(screen__item__in=items))
    # A degraded control made from their words stands on another item's screen, for one rater.
    for control in copies.filter(system=""):
        checks = Lease.objects.filter(
            unit__screen__item=control.item_id, unit__screen__role=Screen.Role.DEGRADED
        )
        showing = [lease.unit_id for lease in checks if [control.pk] in lease.layout]
        counting.withdraw(Unit.objects.filter(pk__in=showing))
