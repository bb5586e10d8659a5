"""Paying by a file: a batch is made, and then recorded as paid whole, or undone."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotate.actions.accounting import lock, log_payments, payments_as_shown
from annotate.errors import Refused
from annotate.models import Bonus, PaymentBatch, Recruitment

State = PaymentBatch.State


@transaction.atomic
def make(recruitment: Recruitment, shown: int, user: User, *, top_up: bool) -> PaymentBatch:
    """Put all that is owed into a new batch, if that is the sum that the researcher saw."""
    recruitment = lock(recruitment)
    payments = payments_as_shown(recruitment, shown, on_prolific=False, top_up=top_up)
    last = recruitment.batches.aggregate(last=Max("number", default=0))["last"]
    batch = recruitment.batches.create(number=last + 1)
    for payment in payments:
        payment.payment_batch, payment.state = batch, Bonus.State.SENDING
    Bonus.objects.bulk_create(payments)
    log_payments(recruitment, user, f"made payment batch {batch.number}", payments)
    return batch


@transaction.atomic
def record(recruitment: Recruitment, number: int, user: User) -> None:
    """Record that the researcher has paid everyone in this batch."""
    batch = _batch_in_state(recruitment, number, State.OPEN)
    _set_state(batch, State.PAID, Bonus.State.PAID)
    log_payments(recruitment, user, f"recorded payment batch {number} as paid", list(batch.payments.all()))


@transaction.atomic
def undo(recruitment: Recruitment, number: int, user: User, *, was_paid: bool) -> None:
    """Record that nobody in this batch was paid, so that it is all owed again.

    `was_paid` is the state that the page showed.
    """
    batch = _batch_in_state(recruitment, number, State.PAID if was_paid else State.OPEN)
    _set_state(batch, State.UNDONE, Bonus.State.FAILED)
    log_payments(recruitment, user, f"undid payment batch {number}", list(batch.payments.all()))


@transaction.atomic
def record_earlier_rewards(recruitment: Recruitment, number: int, paid: Collection[int], user: User) -> None:
    """Record which of the rewards earned under release 0.1 were paid, since it kept no record of that.

    `paid` has the ids of those visits. The other rewards become owed.
    """
    batch = _batch_in_state(recruitment, number, State.OPEN)
    if not batch.from_upgrade:
        raise Refused("A batch is recorded as paid whole, or undone.")
    if not batch.payments.filter(visit__in=paid).exists():
        raise Refused("Tick those whom you have paid, or press “None was paid”.")
    batch.payments.exclude(visit__in=paid).delete()
    record(recruitment, number, user)


def _batch_in_state(recruitment: Recruitment, number: int, state: str) -> PaymentBatch:
    """Lock and return the batch. Refuse if its state has changed since the page was loaded."""
    batch = lock(recruitment).batches.filter(number=number).first()
    if not batch:
        raise Refused(f"There is no batch {number}.")
    if batch.state != state:
        now = batch.get_state_display().lower()
        raise Refused(f"Batch {number} is now marked “{now}”, so nothing was changed.")
    return batch


def _set_state(batch: PaymentBatch, state: str, payments_state: str) -> None:
    batch.state = state
    batch.save(update_fields=["state"])
    batch.payments.update(state=payments_state)
