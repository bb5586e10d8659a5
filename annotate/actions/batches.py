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
    """The researcher has paid everyone in this batch."""
    batch = _still(recruitment, number, State.OPEN)
    _move(batch, State.PAID, Bonus.State.PAID)
    log_payments(recruitment, user, f"recorded payment batch {number} as paid", list(batch.payments.all()))


@transaction.atomic
def undo(recruitment: Recruitment, number: int, user: User, *, was_paid: bool) -> None:
    """Nobody in this batch was paid, so it is all owed again. `was_paid` is how the page showed it."""
    batch = _still(recruitment, number, State.PAID if was_paid else State.OPEN)
    _move(batch, State.UNDONE, Bonus.State.FAILED)
    log_payments(recruitment, user, f"undid payment batch {number}", list(batch.payments.all()))


@transaction.atomic
def record_earlier_rewards(recruitment: Recruitment, number: int, paid: Collection[int], user: User) -> None:
    """Of the rewards that release 0.1 kept no record of, these visits' were paid. The others are owed."""
    batch = _still(recruitment, number, State.OPEN)
    if not batch.from_upgrade:
        raise Refused("A batch is recorded as paid whole, or undone.")
    if not batch.payments.filter(visit__in=paid).exists():
        raise Refused("Tick those whom you have paid, or press “None was paid”.")
    batch.payments.exclude(visit__in=paid).delete()
    record(recruitment, number, user)


def _still(recruitment: Recruitment, number: int, state: str) -> PaymentBatch:
    """The batch, unless another tab or another owner has changed it since the page was loaded."""
    batch = lock(recruitment).batches.filter(number=number).first()
    if not batch:
        raise Refused(f"There is no batch {number}.")
    if batch.state != state:
        now = batch.get_state_display().lower()
        raise Refused(f"Batch {number} is now marked “{now}”, so nothing was changed.")
    return batch


def _move(batch: PaymentBatch, state: str, payments_state: str) -> None:
    batch.state = state
    batch.save(update_fields=["state"])
    batch.payments.update(state=payments_state)
