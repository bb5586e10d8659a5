"""What every action that moves money does: take the ledger's lock, check the sum, and write the log."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Bonus, Recruitment
from annotate.queries.ledger import in_currency, ledger
from annotate.queries.payments import total_of


def lock(recruitment: Recruitment) -> Recruitment:
    """Lock the ledger until this transaction ends, and return the recruitment as it is now."""
    return Recruitment.objects.select_for_update(no_key=True).get(pk=recruitment.pk)


def payments_as_shown(
    recruitment: Recruitment, shown: int, *, on_prolific: bool, top_up: bool
) -> list[Bonus]:
    """Return the payments that are due, unsaved. Refuse if their sum is not the one that the page showed.

    The caller must hold `lock`.
    """
    payments = ledger(recruitment).next_payments(on_prolific=on_prolific, top_up=top_up)
    if not payments or total_of(payments) != shown:
        raise Refused("The sum owed has changed since the page was loaded. Reload it, and look again.")
    return payments


def log_payments(recruitment: Recruitment, user: User, action: str, payments: Sequence[Bonus]) -> None:
    total = in_currency(total_of(payments), recruitment.currency)
    people = len({payment.visit_id for payment in payments})
    note = f"{total} to {people} in {recruitment.pool.owner.name}"
    log(recruitment.pool.project_id, user, action, note, private=True)
