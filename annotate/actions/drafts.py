"""Storing a participant's unsent work. `designs.draft` decides what a save does to it."""

from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from annotate.actions import work
from annotate.designs.draft import Draft, Save
from annotate.errors import Refused
from annotate.models import Lease, sql_writes
from annotate.queries import sql


@dataclass(frozen=True)
class SaveReceipt:
    # Whether the save is now in the draft, or kept beside it as a conflict.
    saved: bool
    # Whether the answer that it was for has been sent already.
    already_sent: bool
    draft: Draft


def of(lease: Lease) -> Draft:
    return Draft.from_stored(lease.draft, lease.draft_revision, lease.draft_versions)


@transaction.atomic
def save(lease: Lease, number: int, changes: Save) -> SaveReceipt:
    """Apply one window's changes to the draft of answer `number`. With no changes, only read the draft."""
    _lock(lease)
    draft, revision = of(lease), lease.draft_revision
    already_sent = number <= lease.answer_count
    saved = False
    if changes.edits or changes.discards or changes.notes:
        if already_sent:
            draft.keep_only(_beyond_the_report(lease, number, changes))
        else:
            saved = draft.apply(changes)
    if draft.revision != revision:
        _store(lease, draft, expires_at=work.extended_deadline(lease))
    return SaveReceipt(saved, already_sent, draft)


def _beyond_the_report(lease: Lease, number: int, changes: Save) -> Save:
    """A screen that is handed back starts afresh, so what was typed for its report is no other version."""
    report = lease.answers.filter(number=number).first() if lease.handed_back is not None else None
    if not report or report.payload["answers"]:
        return changes
    comment = changes.edits.get("comment")
    is_new = comment and comment.text.strip() != report.payload["comment"].strip()
    return replace(changes, edits={"comment": comment} if comment and is_new else {})


@transaction.atomic
def hold_back(lease: Lease, number: int, form: Save) -> bool:
    """Store a submitted form as the draft. True if the person must first see another window's text.

    Call it in the transaction that goes on to store the answer, so that no save comes in between.
    """
    _lock(lease)
    if number <= lease.answer_count:
        return False
    draft = of(lease)
    conflict = bool(draft.unseen(form))
    draft.take_over(form)
    _store(lease, draft)
    return conflict


def restart(lease: Lease, form: Save) -> None:
    """After a form was stored as an answer, ignore any of its window's saves that are still on their way."""
    draft = of(lease)
    draft.sequences[form.window] = form.sequence
    _store(lease, draft)


def _lock(lease: Lease) -> None:
    work.lock(lease.enrolment)
    if not (stored := sql.first(Lease, "id = %s", lease.pk)):
        raise Refused(gettext("This task no longer exists."))
    for name in ("answer_count", "draft", "draft_revision", "draft_versions"):
        setattr(lease, name, getattr(stored, name))


def _store(lease: Lease, draft: Draft, **more: Any) -> None:
    fields = {"draft": draft.fields, "draft_revision": draft.revision, "draft_versions": draft.versions}
    sql_writes.update(Lease, {"id": lease.pk}, **fields, **more)
    for name, value in fields.items():
        setattr(lease, name, value)
